"""Values that come back after a restart, such as the zoom, a limit or a chat."""

from typing import Any

from PySide6.QtCore import QObject, Signal

ZOOM = "editor.zoom"
_ZOOM_STEPS = range(-4, 15)


class Preferences(QObject):
    """JSON values under keys such as "merges.sort". `Session` stores and restores `values`.

    A workspace has two. What the user wrote goes in its `drafts`, which are stored only while "Keep the Text
    After Closing" is on; everything else goes in its `preferences`. Never change a stored value in place.
    """

    changed = Signal()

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

    def zoom(self, steps: int) -> None:
        """Draw the editors, the steps and the trees larger or, with negative `steps`, smaller."""
        self.set(ZOOM, self._zoom_step(steps))

    @property
    def zoom_factor(self) -> float:
        """1 at the actual size."""
        return 1.1 ** self._zoom_step(0)

    def _zoom_step(self, added: int) -> int:
        return min(max(int(self.get(ZOOM, 0)) + added, _ZOOM_STEPS[0]), _ZOOM_STEPS[-1])
