"""The base of the views that draw a report: progress, a message, the results, and an Export menu."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from explorer.base.colors import LIGHT_SERIES
from explorer.base.errors import ExplorerError
from explorer.base.page import Page
from explorer.base.progress import Progress
from explorer.base.report import Table
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path, menu_action
from explorer.gui.widgets.exports import ask_csv, start_saving
from explorer.gui.widgets.fields import button, menu_button
from explorer.gui.widgets.labels import Paragraph
from explorer.gui.widgets.layouts import Item, column
from explorer.gui.widgets.message import Message, empty_state
from explorer.gui.widgets.progress import TaskProgress

T = TypeVar("T")


class ReportView(QWidget):
    """A subclass fills `results`, calls `lay_out_under` and `refresher.listen`, and implements `refresh`.

    The results, and with them the entries of the Export menu, are hidden while they are out of date.
    `activity` is the caption of the progress bar. `notes` is for the subclass to place under its results.
    """

    def __init__(self, workspace: Workspace, name: str, activity: str = "Counting") -> None:
        super().__init__()
        self.workspace, self._activity = workspace, activity
        self.setAccessibleName(name)
        self.refresher = workspace.watch(self, self.refresh)
        self.refresher.finishes_hidden = True  # a corpus can take minutes
        self.refresher.cancelled.connect(self._cancelled)
        self.refresher.stale_changed.connect(self._hide_stale)
        self.message, self.notes = Message(), Paragraph("muted")
        TaskProgress(self.refresher.task, activity).setParent(self)
        self._opening = workspace.worker.task(self)
        self._opening.failed.connect(lambda error: workspace.notify(str(error), "error"))
        TaskProgress(self._opening, "Opening").setParent(self)
        self.results, self.placeholder, self.pages = QWidget(), empty_state(""), QStackedWidget()
        self.pages.addWidget(self.placeholder)
        self.pages.addWidget(self.results)
        self.export_menu = QMenu(self)
        self.export_button = menu_button("Export", self.export_menu)
        self.export_button.setEnabled(False)

    def lay_out_under(self, *controls: Item) -> None:
        """The usual layout: the view's own controls, then the message and the results."""
        column(*controls, self.message, (self.pages, 1), on=self, margin=theme.MARGIN)

    def refresh(self) -> None:
        """Read the inputs, then call `run` or `show_nothing`."""
        raise NotImplementedError

    def run(self, work: Callable[[Progress], T], show: Callable[[T], None], *, hide: bool = True) -> None:
        """`show` fills `results`. Without `hide`, the old ones stay if the work is quick, as for typing."""

        def done(result: T) -> None:
            self.message.clear()
            show(result)
            self.pages.setCurrentWidget(self.results)
            self.export_button.setEnabled(True)

        if hide:
            self.show_nothing(f"{self._activity}…")
        self.refresher.run(work, done, self.fail)

    def show_nothing(self, hint: str = "") -> None:
        """Take the results away, and show `hint` in their place."""
        self.placeholder.setText(hint)
        self.pages.setCurrentWidget(self.placeholder)
        self.export_button.setEnabled(False)
        self.message.clear()

    def fail(self, error: ExplorerError) -> None:
        """Show why there are no results. A subclass turns the errors that ask for an input into a hint."""
        self.show_nothing()
        self.message.show_error(error)

    def open(self, read: Callable[[Progress], T], show: Callable[[T], object]) -> None:
        """Read a file that the user asked for, such as a document of the corpus, off the GUI thread."""
        self.workspace.notify("")
        self._opening.start(read, show)

    def add_export(self, title: str, export: Callable[[], None]) -> QAction:
        """An entry in the window's Export menu, and in that of the Export button."""
        action = menu_action(self.results, "Export", title, export)
        self.export_menu.addAction(action)
        return action

    def add_csv_export(self, title: str, name: str, shown: Callable[[], Table]) -> QAction:
        """For a table that is at hand, or whose rows are lazy. Give one that is slow to make to `ask_csv`."""

        def export() -> None:
            table = shown()
            ask_csv(self, self.workspace, name, lambda: table)

        return self.add_export(f"{title} as CSV…", export)

    def add_page_export(self, name: str, prepare: Callable[[], Callable[[], Page]]) -> None:
        """For the whole report, as one HTML page in the window's colours.

        `prepare()` reads the view, and returns what builds the page off the GUI thread.
        """

        def export() -> None:
            build, numbers = prepare(), self.workspace.colors
            colors = {t.label: numbers.number(t.label, len(LIGHT_SERIES)) for t in self.workspace.compared()}
            if path := ask_save_path(self, "Export the Report", f"{name}.html", "Web page (*.html)"):
                start_saving(self, self.workspace, path, lambda _: build().save(path, colors))

        self.add_export("Report as a Web Page…", export)

    def button(self, title: str, menu: str, entry: str, run: Callable[[], object]) -> QPushButton:
        """A button, and the menu entry that does the same."""
        return button(title, menu_action(self, menu, entry, run).trigger, name=entry.removesuffix("…"))

    def _hide_stale(self, stale: bool) -> None:
        if stale and self.pages.currentWidget() is self.results:
            self.show_nothing(f"{self._activity}…")

    def _cancelled(self) -> None:
        self.show_nothing()
        self.message.show_text("Cancelled.", action=("Start Again", self.refresher.invalidate))
