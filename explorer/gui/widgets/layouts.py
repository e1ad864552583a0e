"""Rows, columns, splitters and tabs, with the window's spacing."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from explorer.gui.widgets import theme

if TYPE_CHECKING:
    from explorer.gui.state.workspace import Workspace

L = TypeVar("L", bound=QBoxLayout)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout; either with its stretch factor; or None for empty space that stretches."""


def row(*items: Item, on: QWidget | None = None, margin: int = 0, gap: int = theme.GAP) -> QHBoxLayout:
    """Items side by side; with `on`, as that widget's layout."""
    return _fill(QHBoxLayout(on) if on else QHBoxLayout(), items, margin, gap)


def column(*items: Item, on: QWidget | None = None, margin: int = 0, gap: int = theme.GAP) -> QVBoxLayout:
    return _fill(QVBoxLayout(on) if on else QVBoxLayout(), items, margin, gap)


def holding(layout: QLayout) -> QWidget:
    """A bare widget around a layout, for a splitter or a stack."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget, name: str) -> QScrollArea:
    """`content` fills the area, and scrolls where it needs more room. `name` is for a screen reader."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setWidget(content)
    return area


def splitter(
    workspace: "Workspace", key: str, *panes: tuple[QWidget, int], vertical: bool = False, share: bool = False
) -> QSplitter:
    """Panes, each with its first size in pixels. Where the user drags them is kept under `key`.

    The largest pane takes up a change of size, unless all are to `share` it.
    """
    result = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    result.setChildrenCollapsible(False)
    sizes = [size for _, size in panes]
    for index, (pane, size) in enumerate(panes):
        result.addWidget(pane)
        result.setStretchFactor(index, int(size == max(sizes) and not share))
    stored = workspace.preferences.get(key, sizes)
    usable = len(stored) == len(sizes) and all(type(size) is int and 0 < size < 1 << 20 for size in stored)
    result.setSizes(stored if usable else sizes)
    result.splitterMoved.connect(lambda: workspace.preferences.set(key, result.sizes()))
    return result


def own_viewport(area: QAbstractScrollArea) -> None:
    """Give `area` a viewport made in Python. To identify a QWidget that Qt made, PySide builds every widget
    class that it has, which takes a tenth of the launch."""
    viewport = QWidget()
    viewport.setBackgroundRole(QPalette.ColorRole.Base)
    viewport.setAutoFillBackground(True)
    viewport.setAcceptDrops(area.acceptDrops())
    viewport.setMouseTracking(True)
    area.setViewport(viewport)


def reserve_scroll_bar(area: QAbstractScrollArea) -> None:
    """Keep the scroll bar's room when it is not needed: its coming and going would wrap all again."""
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


def _fill(layout: L, items: tuple[Item, ...], margin: int, gap: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


class Tabs(QTabWidget):
    """Qt's own repaints its whole page whenever any label on it changes, which is at every keystroke."""

    _needs: object = None

    def __init__(self, name: str, titles: Iterable[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.tabBar().setAccessibleName(name)
        self.pages = {title: column() for title in titles}  # empty, for the owner to fill when needed
        for title, page in self.pages.items():
            self.addTab(holding(page), title)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            corner = self.cornerWidget()
            needs = self.minimumSizeHint(), self.tabBar().sizeHint(), corner and corner.sizeHint()
            if needs == self._needs:
                return True
            self._needs = needs
        return super().event(event)
