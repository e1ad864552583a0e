"""Renders widgets to images and saves them as PNG."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from explorer.base.storage import write_atomically
from explorer.gui.widgets import theme

SCALE = 2


def blank(width: int, height: int) -> QImage:
    """A background of this size in the window's units, at `SCALE` times the resolution."""
    image = QImage(width * SCALE, height * SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCALE)
    image.fill(theme.colors().base)
    return image


def render(widget: QWidget) -> QImage:
    image = blank(widget.width(), widget.height())
    QWidget.render(widget, image)  # a QGraphicsView hides this method behind another
    return image


def save_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))
