"""The base of Contents, Problems and Usage: groups of tokens as bars, beside the chosen group's tokens."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QWidget

from explorer.analysis.vocabulary.audit.groups import Breakdown, TokenGroup, side_by_side
from explorer.analysis.vocabulary.table import Counts, VocabularyTable
from explorer.base.progress import Progress
from explorer.base.report import Cell, Table, distinct
from explorer.core.tokenizer import Tokenizer
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.group_bars import Bars, GroupBars
from explorer.gui.tabs.vocabulary.token_pane import ShownGroup, TokenPane
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.layouts import splitter
from explorer.native.boundary import ints

T = TypeVar("T")


class GroupsView(ReportView, Generic[T]):
    """Shows every vocabulary in the bar. `T` is what a subclass works out for each of them."""

    def __init__(self, workspace: Workspace, name: str, activity: str, *, filtered: bool = False) -> None:
        super().__init__(workspace, name, activity)
        self.names: list[str] = []
        self.tables: list[VocabularyTable] = []
        self.found: list[T] = []
        # Kept, so that adding a vocabulary measures only that one.
        self._known: dict[Tokenizer, tuple[VocabularyTable, T]] = {}
        self._breakdowns: Sequence[Breakdown] = ()
        self._counts = Table(name, (), ())
        self.bars, self.pane = GroupBars(f"{name}, by group"), TokenPane(workspace, filtered=filtered)
        self.bars.chosen.connect(self.show_chosen)
        self.bars.enter_pressed.connect(self.pane.table.setFocus)
        self.setFocusProxy(self.bars)
        self.add_csv_export("Counts", name.lower(), lambda: self._counts)
        self.add_csv_export("Tokens Shown", "tokens", self.pane.table.merges.report)
        search = self.pane.filters.search
        menu_action(self.results, "Edit", "Find a Token", search.setFocus, QKeySequence.StandardKey.Find)
        self.refresher.listen(workspace.vocabulary_changed, workspace.extras_changed)

    def panes(self, left: QWidget) -> QWidget:
        """The tokens, beside a widget that holds the bars."""
        key = f"{self.accessibleName().lower()}.panes"
        return splitter(self.workspace, key, (left, 680), (self.pane, 560), share=True)

    def forget(self) -> None:
        """Say that an input other than the vocabularies has changed."""
        self._known = {}
        self.refresher.invalidate()

    def measure(self, work: Callable[[VocabularyTable, Progress], T]) -> None:
        """From `refresh`. `show_found` follows."""
        compared, known = self.workspace.compared(), self._known

        def measure_each(progress: Progress) -> dict[Tokenizer, tuple[VocabularyTable, T]]:
            found = {tokenizer: known[tokenizer] for tokenizer in compared if tokenizer in known}
            for tokenizer in compared:
                if tokenizer not in found:
                    table = VocabularyTable.of(tokenizer)
                    found[tokenizer] = table, work(table, progress)
            return found

        def done(found: dict[Tokenizer, tuple[VocabularyTable, T]]) -> None:
            self._known, self.names = found, distinct([tokenizer.label for tokenizer in compared])
            self.tables = [found[tokenizer][0] for tokenizer in compared]
            self.found = [found[tokenizer][1] for tokenizer in compared]
            self.show_found()

        if compared:
            self.run(measure_each, done)
        else:
            self.show_nothing("Choose a vocabulary.")

    def show_found(self) -> None:
        """Draw `found`, through `show_breakdowns`."""
        raise NotImplementedError

    def show_breakdowns(self, breakdowns: Sequence[Breakdown], order: Sequence[str] = ()) -> None:
        """One for each vocabulary. `order` is as `side_by_side` takes it."""
        self._breakdowns, self._counts = breakdowns, side_by_side(self.names, breakdowns, order)
        self.bars.show_bars(
            Bars(self._counts, [len(table) for table in self.tables], self._color, self._label)
        )

    def group(self, title: str, vocabulary: int) -> TokenGroup:
        groups = self._breakdowns[vocabulary].groups
        return next(
            (each for each in groups if each.title == title), TokenGroup(title, ints([]), "It has none.")
        )

    def uses(self, vocabulary: int) -> Counts | None:
        """By row, for the list of tokens."""
        return None

    def show_chosen(self) -> None:
        if (current := self.bars.current) is None:
            self.pane.show_group(None)
        else:
            at = current[1]
            self.pane.show_group(
                ShownGroup(self.names[at], self.tables[at], self.group(*current), self.uses(at))
            )

    def _label(self, row: Sequence[Cell]) -> str:
        return str(row[0])

    def _color(self, row: int, vocabulary: int) -> QColor:
        return theme.vocabulary_color(self.workspace, self.tables[vocabulary].tokenizer.label)
