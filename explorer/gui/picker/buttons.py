"""A button that opens the picker. It takes a dropped file or folder, and shows its own download."""

from typing import TYPE_CHECKING

from PySide6 import QtWidgets
from PySide6.QtCore import QMimeData, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.formats.registry import dialog_filter
from explorer.gui.picker.vocabulary_opener import start_opening
from explorer.gui.state.worker import Task
from explorer.gui.state.workspace import VOCABULARY_TOPIC, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import literal
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.progress import TaskProgress

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.gui.picker.picker import Picker

_WIDEST = 340
_FILES = dialog_filter()


class _DropDown(QPushButton):
    """A name between a colour swatch and an arrow, cut short rather than widen the window."""

    def __init__(self) -> None:
        super().__init__()
        theme.set_role(self, "frame")
        self.name = ""
        self.swatch: QColor | None = None

    def set_name(self, name: str, swatch: QColor | None = None) -> None:
        self.name, self.swatch = name, swatch
        self.setText(literal(name))
        self.updateGeometry()
        self.update()

    def _text_left(self) -> int:
        return 26 if self.swatch else 10

    def sizeHint(self) -> QSize:
        width = self._text_left() + self.fontMetrics().horizontalAdvance(self.name) + 32
        return QSize(min(width, _WIDEST), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(110, 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors, middle, right = theme.colors(), self.height() / 2, self.width() - 14
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = self.rect().adjusted(self._text_left(), 0, -26, 0)
            painter.setPen(colors.text if self.isEnabled() else colors.faint)
            shown = self.fontMetrics().elidedText(self.name, Qt.TextElideMode.ElideMiddle, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)
            painter.setPen(QPen(colors.muted, 1.4))
            painter.drawPolyline([QPointF(right + x, middle + y) for x, y in ((-4, -2), (0, 2), (4, -2))])
            if self.swatch:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(self.swatch)
                painter.drawEllipse(QPointF(14, middle), 4.5, 4.5)


def _dropped(data: QMimeData) -> str:
    """A file, a folder, or a link to a model's page on the Hub."""
    return next((url.toLocalFile() or url.toString() for url in data.urls()), "")


class VocabularyChooser(QWidget):
    """A button for choosing any vocabulary. Connect `chosen` to `workspace.add_extra`, for example."""

    chosen = Signal(object, object)  # the Tokenizer, and its VocabularySpec or None

    def __init__(self, workspace: Workspace, text: str, *, task: Task | None = None) -> None:
        super().__init__()
        self._workspace = workspace
        self._task = task or workspace.worker.task(self)
        self._picker: Picker | None = None
        self.button = _DropDown()
        self.button.set_name(text)
        self.button.clicked.connect(self.open_picker)
        self.progress = TaskProgress(self._task, "Opening")
        self._row = row(self.button, self.progress, on=self, gap=4)
        self.setFocusProxy(self.button)
        self.setAcceptDrops(True)

    def open(self, spec: str) -> None:
        """As if the user had picked this."""
        self._workspace.notify("", topic=VOCABULARY_TOPIC)
        start_opening(self._workspace, self.task_for_opening(), spec, self.chosen.emit)

    def open_picker(self) -> "Picker":
        if self._picker is None:
            from explorer.gui.picker.picker import Picker

            self._picker = Picker(self._workspace, self)
            self._picker.spec_picked.connect(self.open)
            self._picker.variant_picked.connect(self._take_variant)
            self._picker.file_button.clicked.connect(self.open_file)
            self._picker.folder_button.clicked.connect(self.open_folder)
        self._picker.open_under(self.button, self._current_spec())
        return self._picker

    def open_file(self) -> None:
        if path := QtWidgets.QFileDialog.getOpenFileName(self, "Open a Vocabulary File", filter=_FILES)[0]:
            self.open(path)

    def open_folder(self) -> None:
        if path := QtWidgets.QFileDialog.getExistingDirectory(self, "Open a Model's Folder"):
            self.open(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(_dropped(event.mimeData()))
        event.acceptProposedAction()

    def task_for_opening(self) -> Task:
        return self._task

    def _current_spec(self) -> str:
        return ""

    def _take_variant(self, tokenizer: "Tokenizer") -> None:
        self._task.cancel()
        self.chosen.emit(tokenizer, None)
