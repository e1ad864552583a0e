"""The fields for a chunk size and overlap, and the lines that show where `Tokenizer.chunks` would cut."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QPainter
from PySide6.QtWidgets import QWidget

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.gui.editor.budget import MOST_TOKENS
from explorer.gui.editor.cut_lines import paint_cut
from explorer.gui.editor.editor import Editor
from explorer.gui.editor.found_spans import FoundSpans
from explorer.gui.editor.rows import Row, areas_of
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import captioned, number
from explorer.gui.widgets.labels import PENDING, ElidedLabel
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.remember import remember

_BYTES_PER_PAUSE_MS = 2_000  # a longer text waits for a longer pause in typing
_LONGEST_PAUSE_MS = 1_000


class ChunkEdges(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._workspace = editor, (workspace := editor.workspace)
        self.chunks: FoundSpans | None = None
        self._tokens: Sequence[int] = ()
        self.chunk_size = number("Chunk size", 0, MOST_TOKENS, 0, "None")
        self.overlap = number("Chunk overlap", 0, MOST_TOKENS, 0)
        self.status = ElidedLabel(role="muted")
        for field, key in ((self.chunk_size, "editor.chunk_size"), (self.overlap, "editor.chunk_overlap")):
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("10,000") + 40)
            remember(workspace.preferences, key, field)
            field.valueChanged.connect(self._forget)
        self.refresher = workspace.watch(self, self._refresh, workspace.text_changing)
        self.refresher.delay = lambda: workspace.until_typing_pauses(
            min(_LONGEST_PAUSE_MS, workspace.text.size // _BYTES_PER_PAUSE_MS)
        )
        self.refresher.stale_changed.connect(lambda: editor.viewport().update())
        row(
            captioned("Chunk size", self.chunk_size, "Draw where chunks of at most this many tokens end."),
            captioned("Overlap", self.overlap, "About how many tokens a chunk repeats from the one before."),
            (self.status, 1),
            TaskProgress(self.refresher.task, "Finding chunks", cancellable=False),
            on=self,
        )
        menu_action(self, "Tools", "Set a Chunk Size", self.chunk_size.setFocus)
        menu_action(self, "Tools", "Select the Next Chunk", lambda: self.step(1), "F8")
        menu_action(self, "Tools", "Select the Previous Chunk", lambda: self.step(-1), "Shift+F8")
        editor.overlays.append(self._paint)
        workspace.vocabulary_changed.connect(self._forget)
        workspace.options_changed.connect(self._forget)
        workspace.selection_changed.connect(self._describe)
        self._forget()

    def step(self, by: int) -> None:
        if self.chunks and self.chunks.text is self._workspace.text:
            self._workspace.show_stretch(*self.chunks[self.chunks.stepped(self._workspace.selection, by)])

    def _forget(self) -> None:
        self.chunks = None
        self.overlap.setEnabled(self.chunk_size.value() > 0)
        self.status.say(PENDING * bool(self.chunk_size.value()))
        self.refresher.invalidate()
        self._editor.viewport().update()

    def _refresh(self) -> None:
        workspace, size, overlap = self._workspace, self.chunk_size.value(), self.overlap.value()
        tokenizer, text, options = workspace.tokenizer(self._editor.slot), workspace.text, workspace.options
        if tokenizer is None or not size:
            return

        def work(progress: Progress) -> tuple[FoundSpans, Sequence[int]]:
            from explorer.core.chunks import chunk_spans

            rows = array("i")
            for span in chunk_spans(tokenizer, text.read(), size, overlap, **vars(options)):
                progress(span[1], text.size)
                rows.extend(span)
            return FoundSpans(text, rows[0::3], rows[1::3]), rows[2::3]

        self.refresher.run(work, self._show, self._fail)

    def _show(self, result: tuple[FoundSpans, Sequence[int]]) -> None:
        self.chunks, self._tokens = result
        self._describe()
        self._editor.viewport().update()

    def _fail(self, error: ExplorerError) -> None:
        self.chunks = None
        self.status.say(str(error), "error", str(error))
        self._editor.viewport().update()

    def _describe(self) -> None:
        """The chunk that is selected, or else the first that holds the caret."""
        chunks, selection = self.chunks, self._workspace.selection
        if chunks is None:
            return
        if not chunks or chunks.text is not self._workspace.text:
            self.status.say(PENDING * bool(self._workspace.text.size))
            return
        if (index := chunks.selected(selection)) is None:
            index = min(bisect_right(chunks.ends, selection.caret), len(chunks) - 1)
        words = f"Chunk {index + 1:,} of {len(chunks):,}: {counted(self._tokens[index], 'token')}"
        self.status.say(words, hint="The chunk at the caret, encoded by itself. F8 selects the next.")

    def _paint(self, painter: QPainter, rows: list[Row]) -> None:
        """A line ends a chunk. What the next chunk repeats is hatched."""
        chunks, color = self.chunks, theme.colors().accent
        if not chunks or self.refresher.stale:
            return
        for index, start, end in chunks.near(self._workspace.text, rows[0].start, rows[-1].end):
            shared = chunks.ends[index - 1] - chunks.starts[index] if index else 0
            for area in areas_of(rows, start, start + shared):
                painter.fillRect(area, QBrush(theme.faded(color, 0.5), Qt.BrushStyle.FDiagPattern))
            if index < len(chunks) - 1:
                paint_cut(painter, rows, end, color)
