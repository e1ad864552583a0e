"""What the Files tab's views share: they learn the files' columns first, and then count."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QWidget

from explorer.base.errors import ExplorerError
from explorer.base.report import one_line
from explorer.corpus.columns import ColumnNeeded
from explorer.corpus.documents import columns
from explorer.corpus.source import Corpus
from explorer.gui.reports.list_tabs import ListTabs
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.files.columns import ColumnChooser
from explorer.gui.tabs.files.source import FileSource
from explorer.gui.widgets.fields import button, captioned
from explorer.gui.widgets.labels import Paragraph, label, literal, named
from explorer.gui.widgets.layouts import column, holding, row

_COLUMN_BUTTONS = 8
_NOTE_CHARACTERS = 320  # about two lines


class FilesView(ReportView):
    """A subclass implements `offer` and `count`, and makes `lists`, whose last page is `all_notes`.

    `hint` is shown until there are files, and `no_column` is the title of choosing no column.
    """

    lists: ListTabs

    def __init__(self, workspace: Workspace, name: str, hint: str, no_column: str) -> None:
        super().__init__(workspace, name)
        self.source, self._hint = FileSource.of(workspace), hint
        self.columns = ColumnChooser(no_column)
        self.columns_field = captioned(
            "Column", self.columns, "The columns or fields that hold text or chats"
        )
        self.columns_field.hide()
        self._columns_known = False
        self._question: QWidget | None = None
        self.headline = Paragraph("figure")
        self.all_notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Notes")
        self.source.changed.connect(self._forget_columns)
        self.refresher.listen(self.source.changed, self.columns.changed, workspace.options_changed)

    def offer(self, names: Sequence[str], several_files: bool) -> None:
        """Fill the controls for files that have these columns."""
        raise NotImplementedError

    def count(self, corpus: Corpus) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        corpus = self.source.corpus()
        self.show_nothing("Counting…")
        if not corpus.paths:
            files, folder = (partial(ask, self) for ask in (self.source.ask_files, self.source.ask_folder))
            self._ask(self._hint, button("Choose Files…", files), button("Choose a Folder…", folder))
        elif self._columns_known:
            self.count(corpus)
        else:
            self.refresher.run(lambda _: _look_at(corpus), lambda found: self._offer(*found), self.fail)

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, ColumnNeeded) and self.columns.offered and not self.columns.chosen:
            self.show_nothing()
            names = self.columns.offered[:_COLUMN_BUTTONS]
            more = "\nThe others are under Column, above." * (len(self.columns.offered) > len(names))
            buttons = [
                button(literal(one_line(name, 20)), partial(self.columns.choose, name)) for name in names
            ]
            self._ask(f"Which column holds the text?{more}", *buttons)
        else:
            super().fail(error)

    def show_notes(self, notes: Sequence[str]) -> None:
        """Those that fit under the results. If there are more, all get a tab."""
        ends = accumulate(map(len, notes))
        shown = [note for note, end in zip(notes, ends, strict=True) if end <= _NOTE_CHARACTERS]
        rest = len(notes) - len(shown)
        self.notes.setText(" ".join(shown + [f"See Notes for {rest:,} more."] * bool(rest)))
        self.all_notes.setPlainText("\n\n".join(notes))
        self.lists.set_title(self.all_notes, f"Notes ({len(notes):,})" * bool(rest))

    def _ask(self, question: str, *buttons: QPushButton) -> None:
        """Show a question and its answers in place of the results."""
        if self._question:
            self.pages.removeWidget(self._question)
            self._question.deleteLater()
        (text := label(question, wrap=True)).setAlignment(self.placeholder.alignment())
        self._question = holding(column(None, text, row(None, *buttons, None), None, gap=14))
        self.pages.setCurrentIndex(self.pages.addWidget(self._question))

    def _forget_columns(self) -> None:
        self._columns_known = False

    def _offer(self, names: Sequence[str], several_files: bool) -> None:
        self.columns_field.setVisible(bool(names))
        self.offer(names, several_files)
        self._columns_known = True
        self.refresh()


def _look_at(corpus: Corpus) -> tuple[list[str], bool]:
    return columns(corpus), len(corpus.paths) > 1 or corpus.paths[0].is_dir()  # type: ignore[union-attr]
