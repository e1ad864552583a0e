"""Values that come back after a restart, such as the zoom, a limit or a chat."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

ZOOM = "editor.zoom"
PRESENTING = "window.presenting"
_ZOOM_STEPS = range(-4, 15)
_PRESENTING_FACTOR = 2


class Preferences(QObject):
    """JSON values under keys such as "merges.sort". `Session` stores and restores `values`.

    A workspace has two. What the user wrote goes in its `drafts`, which are stored only while "Keep the Text
    After Closing" is on; everything else goes in its `preferences`. Never change a stored value in place.
    """

    changed = Signal()
    zoomed = Signal(float)  # the new `zoom_factor`

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.values: dict[str, Any] = {}

    def get(self, key: str, default: Any) -> Any:
        """The stored value, or `default` if there is none of the same type."""
        value = self.values.get(key)
        return value if type(value) is type(default) else default

    def set(self, key: str, value: Any) -> None:
        if self.values.get(key) != value:
            self.values[key] = value
            self.changed.emit()
            if key in (ZOOM, PRESENTING):
                self.zoomed.emit(self.zoom_factor)

    def zoom(self, steps: int) -> None:
        """Draw the editors, the steps and the trees larger or, with negative `steps`, smaller."""
        self.set(ZOOM, self._zoom_step(steps))

    def follow_zoom(self, method: Callable[[float], object]) -> None:
        """Call this bound method of a QObject with `zoom_factor`, now and whenever that changes."""
        self.zoomed.connect(method)
        method(self.zoom_factor)

    @property
    def presenting(self) -> bool:
        """Whether presentation mode is on. A view may then hide what a class need not see."""
        return bool(self.get(PRESENTING, False))

    @property
    def zoom_factor(self) -> float:
        """1 at the actual size. Presentation mode doubles it."""
        return 1.1 ** self._zoom_step(0) * (_PRESENTING_FACTOR if self.presenting else 1)

    def _zoom_step(self, added: int) -> int:
        return min(max(int(self.get(ZOOM, 0)) + added, _ZOOM_STEPS[0]), _ZOOM_STEPS[-1])
