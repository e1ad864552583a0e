"""A counted folder as a tree, in which each folder and file can be unticked."""

from typing import Any

from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from explorer.analysis.count.ticks import Ticks
from explorer.analysis.count.tree import Node
from explorer.base.phrases import counted
from explorer.base.report import one_line
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import isolated, tooltip
from explorer.gui.widgets.tables import LEFT, RIGHT, Index

ROWS_AT_ONCE = 500  # of a folder; a row at their end brings more
_TITLES = ("Path", "Tokens", "Share", "", "Files")
_PATH, _TOKENS, _SHARE, _BAR, _FILES = range(5)
Role, Check = Qt.ItemDataRole, Qt.CheckState


class _Row(QTreeWidgetItem):
    """Its figures are worked out when they are drawn. An unticked row shows what it would add."""

    def __init__(self, tree: "FolderTree", node: Node) -> None:
        super().__init__()
        self._tree, self.node = tree, node
        if node.children:
            self.setChildIndicatorPolicy(self.ChildIndicatorPolicy.ShowIndicator)

    def data(self, column: int, role: int) -> Any:
        node, ticks = self.node, self._tree.ticks
        if role == Role.DisplayRole:
            return self._text(column)
        if role == Role.CheckStateRole and column == _PATH:
            files = ticks.files(node)
            some = Check.PartiallyChecked if files else Check.Unchecked
            return (Check.Checked if files == node.files else some).value  # PySide6 6.9 needs the number
        if role == Role.ForegroundRole and not ticks.files(node):
            return theme.colors().muted
        if role == Role.ToolTipRole:
            part = 0 < ticks.files(node) < node.files
            whole = f"\n{counted(node.tokens, 'token')} with all its files" * part
            return tooltip((node.path or node.name) + whole)
        return (LEFT if column == _PATH else RIGHT) if role == Role.TextAlignmentRole else None

    def setData(self, column: int, role: int, value: Any) -> None:
        if role == Role.CheckStateRole:
            self._tree.tick(self.node, Check(value) != Check.Unchecked)

    def share(self) -> float:
        ticks = self._tree.ticks
        return ticks.tokens(self.node) / (ticks.tokens(ticks.tree) or 1)

    def _text(self, column: int) -> str:
        node, ticks = self.node, self._tree.ticks
        files = ticks.files(node)
        if column == _PATH:
            ending = "/" if node.file is None else " (extracted text)" * node.file.extracted
            return isolated(one_line(node.name.rstrip("/"), 200)) + ending
        if column == _TOKENS:
            return f"{ticks.tokens(node) if files else node.tokens:,}"
        if column == _SHARE:
            return f"{self.share():.1%}" if files else "left out"
        return f"{files or node.files:,}" if column == _FILES and node.file is None else ""


class _Cells(QStyledItemDelegate):
    def __init__(self, tree: "FolderTree") -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: Any, index: Index) -> Any:
        size = super().sizeHint(option, index)
        size.setHeight(option.fontMetrics.height() + 7)  # as in the tables
        return size

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        if index.column() == _BAR and isinstance(item := self._tree.itemFromIndex(index), _Row):
            bar = QRectF(option.rect).adjusted(10, 0, -4, 0)
            bar.setRect(bar.x(), bar.center().y() - 4, bar.width() * item.share(), 8)
            painter.fillRect(bar, self._tree.color())


class FolderTree(QTreeWidget):
    """A folder's rows are made when it is first opened. Enter or a double click on a file emits `opened`."""

    ticked = Signal()
    opened = Signal(object)  # FileCount

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._vocabulary = workspace, ""
        self.ticks = Ticks(Node("", "", 0, 0))
        self.setAccessibleName("Folders and files")
        self.setAccessibleDescription("Space ticks or unticks a row. Enter shows a file.")
        self.setUniformRowHeights(True)
        self.setItemDelegate(_Cells(self))
        self.setHeaderLabels(_TITLES)
        header, digit = self.header(), self.fontMetrics().horizontalAdvance("0")
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(_PATH, QHeaderView.ResizeMode.Stretch)
        for at, digits in ((_TOKENS, 13), (_SHARE, 9), (_BAR, 14), (_FILES, 9)):
            self.headerItem().setTextAlignment(at, RIGHT)
            header.resizeSection(at, digits * digit)
        self.itemExpanded.connect(lambda item: None if item.childCount() else self._add_rows(item))
        self.itemClicked.connect(self._show_more)
        self.doubleClicked.connect(self._open)

    def show_tree(self, ticks: Ticks, vocabulary: str) -> None:
        """Folders that were open stay open."""
        self.ticks, self._vocabulary = ticks, vocabulary
        opened = {"", *self._open_paths(self.invisibleRootItem())}
        self.clear()
        self.addTopLevelItem(root := _Row(self, ticks.tree))
        self._open_again(root, opened)

    def color(self) -> QColor:
        return theme.vocabulary_color(self._workspace, self._vocabulary)

    def tick(self, node: Node, ticked: bool) -> None:
        self.ticks.set(node, ticked)
        self.viewport().update()
        self.ticked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.currentItem()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and item:
            item.setExpanded(not item.isExpanded())
            self._open(self.currentIndex())
            self._show_more(item)
        elif event.key() == Qt.Key.Key_Space and isinstance(item, _Row):  # whichever cell was clicked
            self.tick(item.node, self.ticks.files(item.node) < item.node.files)
        else:
            super().keyPressEvent(event)

    def _add_rows(self, folder: _Row) -> None:
        children, end = folder.node.children, folder.childCount() + ROWS_AT_ONCE
        folder.addChildren([_Row(self, child) for child in children[folder.childCount() : end]])
        if rest := children[end:]:
            more = QTreeWidgetItem(
                folder,
                [f"Show {min(len(rest), ROWS_AT_ONCE):,} more…", f"{sum(each.tokens for each in rest):,}"],
            )
            more.setForeground(_PATH, theme.colors().accent)
            more.setTextAlignment(_TOKENS, RIGHT)

    def _show_more(self, item: QTreeWidgetItem) -> None:
        if not isinstance(item, _Row) and isinstance(folder := item.parent(), _Row):
            folder.removeChild(item)
            self._add_rows(folder)

    def _open(self, index: QModelIndex) -> None:
        if isinstance(item := self.itemFromIndex(index), _Row) and item.node.file:
            self.opened.emit(item.node.file)

    def _open_paths(self, item: QTreeWidgetItem) -> list[str]:
        opened = [each for each in _rows(item) if each.isExpanded()]
        return [path for each in opened for path in (each.node.path, *self._open_paths(each))]

    def _open_again(self, item: _Row, paths: set[str]) -> None:
        if item.node.path in paths:
            item.setExpanded(True)
            for each in _rows(item):
                self._open_again(each, paths)


def _rows(item: QTreeWidgetItem) -> list[_Row]:
    return [child for at in range(item.childCount()) if isinstance(child := item.child(at), _Row)]
