"""Progress and cancel for a task."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from explorer.gui.state.worker import Task
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel
from explorer.gui.widgets.layouts import row

_STEPS = 1000
_DELAY_MS = 250


class TaskProgress(QWidget):
    """A caption, a bar and Cancel. It shows itself once `task` has been busy long enough to notice."""

    def __init__(self, task: Task, caption: str = "", *, cancellable: bool = True) -> None:
        super().__init__()
        self._caption = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(60)
        self.cancel_button = button("Cancel", task.cancel)
        row(self._caption, (self.bar, 1), self.cancel_button, on=self)
        self.cancel_button.setVisible(cancellable)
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
