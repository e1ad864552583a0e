"""Exports what a view draws as PNG, SVG or PDF, cropped to its content.

A view offers a `Drawing`, which paints it without its frame and whatever part is scrolled out of sight:

    export_action(self, workspace, "Merge Tree", self.tree.drawing)
    export_action(self, workspace, "Lesson", lambda: drawing_of(self.canvas))  # any widget, as it looks
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6 import QtGui
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import QAction, QImage, QPaintDevice, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from explorer.base.errors import ExplorerError
from explorer.base.storage import write_atomically
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path, menu_action
from explorer.gui.widgets.exports import start_saving

if TYPE_CHECKING:
    from explorer.gui.state.workspace import Workspace

SCALE = 2
KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
_BORDER = 8  # of background, left round the content
_POINTS_PER_INCH = 72


@dataclass(frozen=True)
class Drawing:
    """`paint` draws within `size`, in the window's units, on the colour `theme.colors().base`."""

    size: QSize
    paint: Callable[[QPainter], object]


def drawing_of(widget: QWidget) -> Drawing:
    """A widget and its children, without its own background."""

    def paint(painter: QPainter) -> None:
        # By way of a recording: rendered straight into an SVG, a widget lands in the wrong place.
        recording = QtGui.QPicture()
        with QPainter(recording) as recorder:
            QWidget.render(widget, recorder, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter.drawPicture(0, 0, recording)

    return Drawing(widget.size(), paint)


def stacked(*drawings: Drawing) -> Drawing:
    """The content of one drawing under that of another, centred."""
    areas = list(map(_content, drawings))
    width = max(area.width() for area in areas)

    def paint(painter: QPainter) -> None:
        for each, area in zip(drawings, areas, strict=True):
            painter.save()
            painter.translate((width - area.width()) // 2 - area.x(), -area.y())
            each.paint(painter)
            painter.restore()
            painter.translate(0, area.height())

    return Drawing(QSize(width, sum(area.height() for area in areas)), paint)


def render(widget: QWidget) -> QImage:
    """A photograph of a widget, frame and all, at `SCALE` times the resolution."""
    image = _blank(widget.size())
    QWidget.render(widget, image)  # a QGraphicsView hides this method behind another
    return image


def save_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))


def image_writer(drawing: Drawing, path: Path, suffix: str = "") -> Callable[[], None]:
    """Draw now, on the GUI thread, and return what writes the file, on any thread.

    The kind of file is that of `suffix`, or else of the path's own.
    """
    suffix = suffix or path.suffix.lower()
    if suffix not in KINDS:
        raise ExplorerError(f"{path.name} was not saved. End its name in one of {', '.join(KINDS)}.")
    area = _content(drawing)
    if suffix == ".png":
        image = _blank(area.size())
        _paint(drawing, area, image)
        return partial(save_png, image, path)
    if suffix == ".svg":
        from explorer.gui.widgets.outlines import OutlineDevice

        outlines = OutlineDevice(area.size(), _dots_per_inch())
        _paint(drawing, area, outlines)
        return partial(_save_svg, outlines.play, area.size(), _dots_per_inch(), path)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    _paint(drawing, area, _pdf_device(buffer, area.size(), path.stem))
    return partial(write_atomically, path, bytes(buffer.data().data()))


def ask_export(owner: QWidget, workspace: "Workspace", name: str, draw: Callable[[], Drawing | None]) -> None:
    """Ask where to save what `draw()` returns, which is None if there is nothing to show."""
    if draw() is None:
        workspace.notify("Nothing was exported: there is nothing to draw yet.", "warning")
        return
    kinds = ";;".join(f"{title} (*{suffix})" for suffix, title in KINDS.items())
    path = ask_save_path(owner, "Export as an Image", f"{name}.png", kinds)
    if path and (drawing := draw()):  # again, as the view may have changed behind the dialog
        try:
            write = image_writer(drawing, path)
        except ExplorerError as error:
            workspace.notify(str(error), "error")
            return
        start_saving(owner, workspace, path, lambda _: write())


def export_action(
    owner: QWidget, workspace: "Workspace", name: str, draw: Callable[[], Drawing | None], title: str = ""
) -> QAction:
    """An entry in the Export menu while `owner` is showing. `name` is the file's, and the default `title`."""
    text = f"{title or name} as PNG, SVG or PDF…"
    return menu_action(owner, "Export", text, partial(ask_export, owner, workspace, name, draw))


def _blank(size: QSize, scale: int = SCALE) -> QImage:
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(theme.colors().base)
    return image


def _paint(drawing: Drawing, area: QRect, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.fillRect(QRect(QPoint(), area.size()), theme.colors().base)
        painter.translate(-area.topLeft())
        drawing.paint(painter)


def _content(drawing: Drawing) -> QRect:
    """The part of a drawing that is not background, with a border."""
    import numpy as np

    image = _blank(drawing.size.expandedTo(QSize(1, 1)), 1)
    _paint(drawing, image.rect(), image)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
    inked = pixels != theme.colors().base.rgb()
    xs, ys = np.flatnonzero(inked.any(axis=0)).tolist(), np.flatnonzero(inked.any(axis=1)).tolist()
    area = QRect(QPoint(xs[0], ys[0]), QPoint(xs[-1], ys[-1])) if xs else QRect()
    return area.adjusted(-_BORDER, -_BORDER, _BORDER, _BORDER)


def _dots_per_inch() -> int:
    """That of the screen, so that a font in points takes as many units as it does there."""
    return round(QApplication.primaryScreen().logicalDotsPerInch())


def _save_svg(paint: Callable[[QPainter], object], size: QSize, dots_per_inch: int, path: Path) -> None:
    from PySide6.QtSvg import QSvgGenerator

    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    device.setOutputDevice(buffer)
    device.setResolution(dots_per_inch)
    device.setSize(size)
    device.setViewBox(QRect(QPoint(), size))
    device.setTitle(path.stem)
    device.setDescription("Made with Tokenizer Explorer")
    with QPainter(device) as painter:
        paint(painter)
    write_atomically(path, bytes(buffer.data().data()))


def _pdf_device(buffer: QBuffer, size: QSize, title: str) -> QPaintDevice:
    device, page = QtGui.QPdfWriter(buffer), QtGui.QPageSize
    device.setResolution(_dots_per_inch())
    points = QSizeF(size) * _POINTS_PER_INCH / _dots_per_inch()
    device.setPageSize(page(points, page.Unit.Point, "", page.SizeMatchPolicy.ExactMatch))
    device.setPageMargins(QMarginsF())
    device.setTitle(title)
    device.setCreator("Tokenizer Explorer")
    return device
