"""Progress and cancel for a task."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from explorer.gui.state.refresh import is_showing
from explorer.gui.state.worker import Task
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel
from explorer.gui.widgets.layouts import column, row

_STEPS = 1000
_DELAY_MS = 250


class TaskProgress(QWidget):
    """A caption, a bar and Cancel, shown once `task` has been busy long enough to notice.

    Add it to a view's layout. In a window with a `ProgressTray` it appears there, and so moves no control.
    A task that does several kinds of work gives each its caption by `setObjectName`.
    """

    def __init__(self, task: Task, caption: str = "", *, cancellable: bool = True) -> None:
        super().__init__()
        self.task, self.cancellable = task, cancellable
        self._view: QWidget | None = None  # its parent, while it is in the tray
        self._caption = caption
        self._done = self._total = 0
        self._bar: QProgressBar | None = None
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self._appear)
        task.busy_changed.connect(self._set_busy)
        task.progressed.connect(self._advance)
        task.objectNameChanged.connect(self._show_caption)
        task.destroyed.connect(self.deleteLater)
        self.hide()
        self._set_busy(task.busy)

    def _show_caption(self) -> None:
        if self._bar:
            self._label.setText(caption := self.task.objectName() or self._caption)
            self._bar.setAccessibleName(caption or "Progress")

    def _appear(self) -> None:
        if self._bar is None:  # most never appear, and the window has many to make at launch
            self._label, self._bar = ElidedLabel(role="muted"), QProgressBar(textVisible=False)
            self._bar.setMinimumWidth(60)
            cancel = button("Cancel", self.task.cancel)
            cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            row(self._label, (self._bar, 1), cancel, on=self)
            cancel.setVisible(self.cancellable)
            self._show_caption()
            self._advance(self._done, self._total)
        tray, view = self.window().findChild(ProgressTray), self.parentWidget()
        if tray is None or view is None:
            self.show()
        elif not tray.shows(self.task) and (self.cancellable or is_showing(view)):
            self._view = view
            tray.add(self)

    def _set_busy(self, busy: bool) -> None:
        if busy:
            self._advance(0, 0)
            self._delay.start()
            return
        self._delay.stop()
        self.hide()
        if self._view and isinstance(tray := self.parentWidget(), ProgressTray):
            self.setParent(self._view)
            self._view = None
            tray.refit()

    def _advance(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        if self._bar:
            self._bar.setRange(0, _STEPS if total else 0)
            if total:
                self._bar.setValue(min(_STEPS, _STEPS * done // total))


class ProgressTray(QWidget):
    """The progress of all the window's long tasks. A new one goes on top, so no Cancel button moves."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self._column = column(on=self, margin=2, gap=2)

    def shows(self, task: Task) -> bool:
        return any(each.task is task for each in self.findChildren(TaskProgress))

    def add(self, progress: TaskProgress) -> None:
        self._column.insertWidget(0, progress)
        progress.show()
        self.refit()

    def refit(self) -> None:
        self.setVisible(not self._column.isEmpty())
        self.changed.emit()
