"""A drop-down that chooses one or more of a table's columns, and names them."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu

from explorer.base.report import one_line
from explorer.corpus.columns import folded
from explorer.gui.widgets.labels import literal

LEAST_WIDTH = 70  # of the controls in its row, so that one more of them does not widen a small window
_MOST_OFFERED = 200


class ColumnChooser(QComboBox):
    """`none` is its title while no column is chosen. `changed` comes only from the user."""

    changed = Signal()

    def __init__(self, none: str) -> None:
        super().__init__()
        self._none = none
        self.offered: Sequence[str] = ()
        self.chosen: tuple[str, ...] = ()
        self.menu = QMenu(self)  # in place of the usual list, which cannot hold several choices
        self.setMinimumContentsLength(13)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(LEAST_WIDTH)
        self.addItem(none)

    def showPopup(self) -> None:
        self._fill_menu()
        self.menu.setMinimumWidth(self.width())
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.hidePopup()  # or the arrow would stay pressed

    def offer(self, names: Sequence[str], *wishes: Sequence[object]) -> None:
        """Choose the first of `wishes` whose columns are all there."""
        self.offered, spelled = names, {folded(name): name for name in names}
        found = ([spelled.get(folded(str(name)), "") for name in wish] for wish in wishes)
        self._show(next((each for each in found if each and all(each)), ()))

    def choose(self, *names: str) -> None:
        self._show(names)
        self.changed.emit()

    def _show(self, names: Sequence[str]) -> None:
        self.chosen = tuple(names)
        self.setItemText(0, one_line(" + ".join(names)) or self._none)

    def _fill_menu(self) -> None:
        """One click changes the column, which is commoner than adding a second."""
        menu, offered = self.menu, self.offered[:_MOST_OFFERED]
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()

        def add(to: QMenu, title: str, on: bool, names: Sequence[str]) -> None:
            entry = to.addAction(literal(one_line(title, 60)), lambda: self.choose(*names))
            entry.setCheckable(True)
            entry.setChecked(on)

        add(menu, self._none, not self.chosen, ())
        menu.addSeparator()
        for name in offered:
            add(menu, name, name in self.chosen, [name])
        if len(offered) > 1:
            menu.addSeparator()
            several = menu.addMenu("Several Columns")
            for name in offered:
                toggled = [each for each in offered if (each in self.chosen) != (each == name)]
                add(several, name, name in self.chosen, toggled)
