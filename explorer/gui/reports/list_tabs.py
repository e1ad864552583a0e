"""Tabs for the lists of a report, of which only those that have something to show are offered."""

from PySide6.QtWidgets import QTabWidget, QWidget

from explorer.gui.widgets.labels import literal


class ListTabs(QTabWidget):
    """A page's first title is its accessible name."""

    def __init__(self, name: str, *pages: QWidget) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(name)
        for page in pages:
            self.addTab(page, page.accessibleName())

    def has_tab(self, page: QWidget) -> bool:
        return self.isTabVisible(self.indexOf(page))

    def set_title(self, page: QWidget, title: str) -> None:
        """With no title, the page has no tab."""
        # Qt forgets that its tabs need laying out when it is told to change nothing.
        if self.has_tab(page) != bool(title):
            self.setTabVisible(self.indexOf(page), bool(title))
        self.setTabText(self.indexOf(page), literal(title))
