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
from explorer.gui.reports.charts import ChartPlot
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path, menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.layouts import Item, column
from explorer.gui.widgets.message import Message, empty_state
from explorer.gui.widgets.progress import TaskProgress

T = TypeVar("T")


class ReportView(QWidget):
    """A subclass fills `results`, calls `lay_out_under` and `refresher.listen`, and implements `refresh`.

    The results are hidden while they are out of date.
    """

    def __init__(self, workspace: Workspace, name: str, plot: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.setAccessibleName(name)
        self.refresher = workspace.watch(self, self.refresh)
        self.refresher.finishes_hidden = True  # a corpus can take minutes
        self.refresher.cancelled.connect(self._cancelled)
        self.refresher.stale_changed.connect(self._hide_stale)
        self.task = self.refresher.task
        self.message = Message()
        self.progress = TaskProgress(self.task, "Counting")
        self._errand = workspace.worker.task(self)  # an export, or the reading of a document
        self._errand.failed.connect(lambda error: workspace.notify(str(error), "error"))
        self.errand_progress = TaskProgress(self._errand)
        self.plot = ChartPlot(workspace, plot)
        self.results, self.placeholder, self.pages = QWidget(), empty_state(""), QStackedWidget()
        self.pages.addWidget(self.placeholder)
        self.pages.addWidget(self.results)
        self.export_button = QPushButton("Export")
        self._exports = QMenu(self.export_button)
        self._exports.addAction(self.plot.export_action)
        self.export_button.setMenu(self._exports)
        self.export_button.setEnabled(False)

    def lay_out_under(self, *controls: Item) -> None:
        """The usual layout: the view's own controls, then the messages, progress and results."""
        shared = self.message, self.progress, self.errand_progress, (self.pages, 1)
        column(*controls, *shared, on=self, margin=theme.MARGIN)

    def refresh(self) -> None:
        """Read the inputs, then call `run` or `show_nothing`."""
        raise NotImplementedError

    def run(self, work: Callable[[Progress], T], show: Callable[[T], None]) -> None:
        def done(result: T) -> None:
            self.message.clear()
            show(result)
            self.pages.setCurrentWidget(self.results)
            self.export_button.setEnabled(True)

        self.refresher.run(work, done, self.fail)

    def show_nothing(self, hint: str = "") -> None:
        """Take the results away, and show `hint` in their place."""
        self.placeholder.setText(hint)
        self.pages.setCurrentWidget(self.placeholder)
        self.export_button.setEnabled(False)
        self.message.clear()

    def fail(self, error: ExplorerError) -> None:
        self.show_nothing()
        self.message.show_error(error)

    def errand(self, caption: str, work: Callable[[Progress], T], done: Callable[[T], object] | None) -> None:
        self.errand_progress.set_caption(caption)
        self.workspace.notify("")
        self._errand.start(work, done)

    def open_text(self, text: str, title: str = "") -> None:
        """Show a text in the preview, which leaves the user's own text alone."""
        self.workspace.preview(text, title)

    def add_csv_export(self, title: str, name: str, table: Callable[[], Table]) -> QAction:
        """An entry in the Export menu, there while the results are."""

        def export() -> None:
            chosen = table()
            if path := ask_save_path(self, f"Export {title.lower()}", f"{name}.csv", "CSV (*.csv)"):
                self.errand("Exporting", lambda progress: chosen.save_csv(path, progress), None)

        return self._add_export(f"{title} as CSV…", export)

    def add_page_export(self, name: str, page: Callable[[], Callable[[], Page]]) -> QAction:
        """The same for the whole report, as one HTML page in the window's colours.

        `page()` reads the view, and returns what builds the page on the worker.
        """

        def export() -> None:
            build, numbers = page(), self.workspace.colors
            colors = {t.label: numbers.number(t.label, len(LIGHT_SERIES)) for t in self.workspace.compared()}
            if path := ask_save_path(self, "Export the report", f"{name}.html", "Web page (*.html)"):
                saved = f"Saved {path}"
                self.errand(
                    "Exporting", lambda _: build().save(path, colors), lambda _: self.workspace.notify(saved)
                )

        return self._add_export("Report as a web page…", export)

    def _add_export(self, title: str, export: Callable[[], None]) -> QAction:
        action = menu_action(self.results, "Export", title, export)
        self._exports.insertAction(self.plot.export_action, action)
        return action

    def button(self, title: str, menu: str, entry: str, run: Callable[[], object]) -> QPushButton:
        """A button, and the menu entry that does the same."""
        return button(title, menu_action(self, menu, entry, run).trigger, name=entry.removesuffix("…"))

    def _hide_stale(self, stale: bool) -> None:
        if stale and self.pages.currentWidget() is self.results:
            self.show_nothing()

    def _cancelled(self) -> None:
        self.show_nothing()
        self.message.show_text("Cancelled.", action=("Count again", self.refresh))
