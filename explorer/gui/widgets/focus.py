"""The order in which Tab visits controls.

Qt's own is the order in which widgets were made, which is wrong for views built late, and it jumps over all
that lies between a view and its focus proxy. This one is the reading order of what is on the screen.
"""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget


def move_focus(root: QWidget, forward: bool) -> bool:
    """Give the focus to the next or the previous control within `root`. False if there is none."""
    current = root.window().focusWidget()
    stops = [each for each in _in_order(root) if each is current or _takes_tab(each)]
    if not stops:
        return False
    stops = stops if forward else stops[::-1]
    following = stops[(stops.index(current) + 1) % len(stops)] if current in stops else stops[0]
    following.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    following.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    return True


def _takes_tab(widget: QWidget) -> bool:
    return bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value) and not widget.focusProxy()


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    """The widget, then all that is usable in it, line by line and from left to right."""
    yield widget
    if isinstance(widget, QTabBar):  # the arrow keys do the work of its buttons
        return
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    usable = [child for child in children if child.isVisible() and child.isEnabled() and not child.isWindow()]
    lines: list[list[QWidget]] = []
    for child in sorted(usable, key=QWidget.y):
        if not lines or child.y() >= min(each.geometry().bottom() for each in lines[-1]):
            lines.append([])
        lines[-1].append(child)
    for line in lines:
        for child in sorted(line, key=QWidget.x):
            yield from _in_order(child)
