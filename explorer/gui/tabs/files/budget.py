"""Whether the files fit a context together, under vocabulary A."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.analysis.count import page
from explorer.analysis.count.budget import DEFAULT_CONTEXT
from explorer.analysis.count.counting import CountOptions, CountResult, count_files
from explorer.analysis.count.tables import files_table
from explorer.analysis.count.ticks import Ticks
from explorer.analysis.count.tree import FileCount
from explorer.base.limits import EDITOR_BYTES
from explorer.base.page import Page
from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.base.report import Table
from explorer.corpus.one_text import read_one_text
from explorer.corpus.relative_paths import relative_notes, relative_skipped
from explorer.corpus.source import Corpus
from explorer.gui.reports.list_tabs import ListTabs
from explorer.gui.reports.tables import NO_TABLE, ReportTable
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.files.files_view import FilesView
from explorer.gui.tabs.files.folder_tree import FolderTree
from explorer.gui.widgets import theme
from explorer.gui.widgets.exports import ask_csv
from explorer.gui.widgets.fields import captioned, number
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.remember import remember
from explorer.gui.widgets.veil import Veil

_HINT = "Does a repository fit in a model's context?\nChoose a folder or some files, or drop them here."
_CHOICES = "budget.choices"  # the columns and ticks, with the paths that they were chosen for


class Meter(QWidget):
    """The tokens as a bar, with a mark at the limit. What lies past the limit is in the warning colour."""

    def __init__(self) -> None:
        super().__init__()
        self._tokens, self._limit = 0, 1
        self.setFixedHeight(14)

    def set_figures(self, tokens: int, limit: int) -> None:
        self._tokens, self._limit = tokens, limit
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, scale = theme.colors(), (self.width() - 2) / max(self._tokens, self._limit)
        used, limit = self._tokens * scale, self._limit * scale
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 3, self.width(), 8), colors.border)
            painter.fillRect(QRectF(0, 3, used, 8), theme.faded(colors.error, 0.6))
            painter.fillRect(QRectF(0, 3, min(used, limit), 8), colors.good)
            painter.fillRect(QRectF(limit, 0, 2, self.height()), colors.text)


@dataclass(frozen=True)
class _Ticked:
    """A count and its ticks at one moment. What follows from them takes time with the number of files."""

    whole: CountResult
    ticks: Ticks

    def result(self) -> CountResult:
        return self.whole.without(node.path for node in self.ticks.left_out())


class BudgetView(FilesView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Budget", _HINT, "None: whole files")
        self.result: CountResult | None = None
        self._vocabulary, self._largest = "", list[FileCount]()
        self.context = number("Context", 1, 10**9, DEFAULT_CONTEXT)
        self.context.setKeyboardTracking(False)
        remember(workspace.preferences, "budget.context", self.context)
        self.extent, self.meter, self.unread = label(role="muted", wrap=True), Meter(), Message()
        self.tree = FolderTree(workspace)
        self.largest = ReportTable("Largest files", "A click or Enter shows the file under A and B")
        self.types, self.skipped = ReportTable("Types of file"), ReportTable("Skipped")
        self.lists = ListTabs("Lists", self.largest, self.types, self.skipped, self.all_notes)
        self._lay_out()
        self._listing = workspace.watch(self.results, self._list_ticked, self.tree.ticked)
        for table in (self.largest, self.types):
            Veil(table, self._listing)
        self.tree.ticked.connect(self._show_verdict)
        self.context.valueChanged.connect(self._show_verdict)
        self.tree.ticked.connect(lambda: self._keep(ticks=self.tree.ticks.choices))
        self.columns.changed.connect(lambda: self._keep(columns=list(self.columns.chosen)))
        self.tree.opened.connect(self._open)
        self.largest.chosen.connect(lambda at: self._open(self._largest[at]))
        self.add_page_export("budget", self._page)
        self.add_export("Ticked Files as CSV…", self._export_files)
        workspace.vocabulary_changed.connect(self._vocabulary_changed)

    def _lay_out(self) -> None:
        panes = splitter(self.workspace, "budget.panes", (self.tree, 720), (self.lists, 520), share=True)
        verdict = row(self.headline, (self.extent, 1), gap=2 * theme.GAP)
        self.headline.setWordWrap(False)
        self.extent.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        column(verdict, self.meter, self.unread, (panes, 1), self.notes, on=self.results)
        context = captioned("Context", self.context, "The tokens that all ticked files must fit in together")
        self.lay_out_under(row(context, self.columns_field, None, self.export_button, gap=2 * theme.GAP))

    def offer(self, names: Sequence[str], several_files: bool) -> None:
        kept = self._kept().get("columns")
        self.columns.offer(names, kept if isinstance(kept, list) else ())

    def count(self, corpus: Corpus) -> None:
        self.result = None
        if (tokenizer := self.workspace.tokenizer(Slot.A)) is None:
            return
        corpus = replace(corpus, column=self.columns.chosen, whole_files=True)
        options, kept = CountOptions(**vars(self.workspace.options)), self._kept().get("ticks")
        choices = {path: bool(on) for path, on in kept.items()} if isinstance(kept, dict) else {}

        def work(progress: Progress) -> tuple[CountResult, Ticks, Table]:
            result = count_files(corpus, tokenizer, options, progress)
            return result, Ticks(result.tree, choices), relative_skipped(result.ledger, result.root)

        self.run(work, lambda answer: self._show(tokenizer.label, *answer))

    def _vocabulary_changed(self, slot: Slot) -> None:
        if slot is Slot.A:
            self.refresher.invalidate()

    def _kept(self) -> dict[str, object]:
        """Columns and ticks belong to the files that they were chosen for."""
        kept, paths = self.workspace.preferences.get(_CHOICES, {}), list(map(str, self.source.paths))
        return kept if kept.get("paths") == paths else {"paths": paths}

    def _keep(self, **choices: object) -> None:
        self.workspace.preferences.set(_CHOICES, self._kept() | choices)

    def _show(self, vocabulary: str, result: CountResult, ticks: Ticks, skipped: Table) -> None:
        self.result, self._vocabulary, ledger = result, vocabulary, result.ledger
        self.tree.show_tree(ticks, vocabulary)
        self.skipped.show_table(skipped)
        self.lists.set_title(self.skipped, f"Skipped ({ledger.files + ledger.rows:,})" * bool(ledger.listed))
        self.unread.show_text(page.unread(result), "warning")
        self.show_notes(relative_notes(result.notes, result.root))
        self._show_verdict()
        for table in (self.largest, self.types):
            table.show_table(NO_TABLE)
        self._listing.invalidate()

    def _show_verdict(self) -> None:
        if self.result is None:
            return
        ticks, limit = self.tree.ticks, self.context.value()
        root = ticks.tree
        tokens, files = ticks.tokens(root), ticks.files(root)
        self.headline.setText(page.ticked_verdict(tokens, files, limit))
        self.meter.set_figures(tokens, limit)
        some = f"{files:,} of " * (files < root.files) + counted(root.files, "file")
        extent = (
            f"{'About ' * self.result.estimate}{counted(tokens, 'token')} in {some}, by {self._vocabulary}"
        )
        if rows := self.result.ledger.rows:
            extent += f"; {counted(rows, 'row')} skipped"
        self.extent.setText(extent + ". Untick what you can do without." * (tokens > limit and files > 1))

    def _snapshot(self) -> _Ticked:
        assert self.result is not None  # the results, and their actions, are hidden while there are none
        return _Ticked(self.result, copy(self.tree.ticks))

    def _list_ticked(self) -> None:
        """These lists take time with the number of files, so they follow the verdict."""
        if self.result is None:
            return
        snapshot = self._snapshot()

        def work(_: Progress) -> tuple[list[FileCount], Table, Table]:
            ticked = snapshot.result()
            return page.largest_files(ticked), page.largest_table(ticked), page.types_table(ticked)

        def show(answer: tuple[list[FileCount], Table, Table]) -> None:
            self._largest = answer[0]
            self.largest.show_table(answer[1])
            self.types.show_table(answer[2])

        self._listing.run(work, show)

    def _page(self) -> Callable[[], Page]:
        corpus = replace(self.source.corpus(), column=self.columns.chosen)
        vocabulary, limit = self._vocabulary, self.context.value()
        ticked = self._snapshot()
        return lambda: page.count_page(ticked.result(), corpus, vocabulary, limit, ticked.ticks.left_out())

    def _export_files(self) -> None:
        ticked = self._snapshot()
        ask_csv(self, self.workspace, "files", lambda: files_table(ticked.result()))

    def _open(self, file: FileCount) -> None:
        charset = self.source.corpus().charset

        def read(progress: Progress) -> str:
            return read_one_text(Path(file.path), charset, limit=EDITOR_BYTES, progress=progress)[0].text

        self.open(read, lambda text: self.workspace.preview(text, file.relative))
