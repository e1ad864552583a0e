"""A tab that holds several views, each built when it is first shown."""

from collections.abc import Mapping
from functools import partial
from pkgutil import resolve_name

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import named
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.remember import remember


def build_view(location: str, workspace: Workspace) -> QWidget:
    """Import and make the view at a location such as "chat.tab:ChatTab", under `explorer.gui.tabs`."""
    view: QWidget = resolve_name(f"explorer.gui.tabs.{location}")(workspace)
    return view


class SubViews(QWidget):
    """`views` has each view's title and location. The one on show comes back after a restart."""

    def __init__(self, workspace: Workspace, tab: str, views: Mapping[str, str]) -> None:
        super().__init__()
        self._workspace, self._locations = workspace, views
        self._views: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self.titles = named(QTabBar(expanding=False), f"Views of {tab}")
        self.titles.setObjectName(f"{tab.lower()}Views")
        for title in views:
            self.titles.addTab(title)
            menu_action(self, "View", f"{tab}: {title}", partial(self.show_view, title))
        remember(workspace.preferences, f"{tab.lower()}.view", self.titles)
        self.titles.currentChanged.connect(lambda index: self.show_view(self.titles.tabText(index)))
        self.header = header = row(self.titles, None)  # a tab may add controls that its views share
        header.setContentsMargins(theme.MARGIN, 4, theme.MARGIN, 0)
        column(header, (self._stack, 1), on=self, gap=0)
        self.show_view(self.titles.tabText(self.titles.currentIndex()))

    def view(self, title: str) -> QWidget:
        if title not in self._views:
            self._views[title] = build_view(self._locations[title], self._workspace)
            self._stack.addWidget(self._views[title])
        return self._views[title]

    def show_view(self, title: str) -> QWidget:
        view = self.view(title)
        self._stack.setCurrentWidget(view)
        self.titles.setCurrentIndex(list(self._locations).index(title))
        self.setFocusProxy(view)
        return view
