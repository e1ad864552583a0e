"""Progress and cancel for a task."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from explorer.gui.state.worker import Task
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import ElidedLabel

_STEPS = 1000
_DELAY_MS = 250


class TaskProgress(QWidget):
    """A caption, a bar and Cancel. It shows itself once `task` has been busy long enough to notice."""

    def __init__(
        self, task: Task, caption: str = "", parent: QWidget | None = None, *, cancellable: bool = True
    ) -> None:
        super().__init__(parent)
        self._caption = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(60)
        self.cancel_button = QPushButton("Cancel", self)
        self.cancel_button.setVisible(cancellable)
        self.cancel_button.clicked.connect(task.cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(theme.GAP)
        row.addWidget(self._caption)
        row.addWidget(self.bar, 1)
        row.addWidget(self.cancel_button)
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.show)
        task.busy_changed.connect(self._set_busy)
        task.progressed.connect(self._advance)
        self.set_caption(caption)
        self.hide()
        self._set_busy(task.busy)

    def set_caption(self, caption: str) -> None:
        self._caption.setText(caption)
        self.bar.setAccessibleName(caption or "Progress")

    def _set_busy(self, busy: bool) -> None:
        if busy:
            self.bar.setRange(0, 0)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _advance(self, done: int, total: int) -> None:
        self.bar.setRange(0, _STEPS if total else 0)
        if total:
            self.bar.setValue(min(_STEPS, _STEPS * done // total))
