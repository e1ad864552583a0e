import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from explorer.base.errors import ExplorerError
from explorer.gui.tabs.tokens import export
from explorer.gui.widgets import images
from explorer.gui.widgets.images import Drawing, drawing_of, image_writer, stacked
from explorer.gui.widgets.labels import label
from tests.gui.driving import settle

RED = QColor("#ff0000")
BOX = Drawing(QSize(500, 400), lambda painter: painter.fillRect(200, 100, 44, 24, RED))


def test_every_kind_is_cropped_to_the_content(workspace, tmp_path):
    for suffix in images.KINDS:
        image_writer(BOX, tmp_path / f"box{suffix}")()
    png = QImage(str(tmp_path / "box.png"))
    assert png.size() == QSize(120, 80) and png.pixelColor(16, 16) == RED != png.pixelColor(15, 15)

    svg, drawn = QSvgRenderer(str(tmp_path / "box.svg")), QImage(60, 40, QImage.Format.Format_RGB32)
    with QPainter(drawn) as painter:
        svg.render(painter)
    assert svg.viewBox().size() == QSize(60, 40) and drawn.pixelColor(8, 8) == RED != drawn.pixelColor(7, 7)

    page = re.search(rb"MediaBox \[0 0 ([\d.]+) ([\d.]+)", (tmp_path / "box.pdf").read_bytes())
    assert float(page[1]) / float(page[2]) == pytest.approx(1.5, abs=0.05) and float(page[1]) <= 60


def test_a_label_stays_text_in_an_svg(qtbot, workspace, tmp_path):
    qtbot.addWidget(words := label("a < b"))
    words.resize(100, 30)
    image_writer(stacked(BOX, drawing_of(words)), tmp_path / "both.SVG")()
    assert "a &lt; b</text>" in (tmp_path / "both.SVG").read_text()


def test_an_svg_is_written_on_another_thread_as_it_was_drawn(window, tmp_path):
    window.workspace.set_text("Before")
    settle(window.workspace)
    write = image_writer(export.drawing(window.tokens.editor), tmp_path / "it.svg")
    window.workspace.set_text("After")
    settle(window.workspace)
    with ThreadPoolExecutor() as pool:
        pool.submit(write).result()
    assert "Before</text>" in (tmp_path / "it.svg").read_text(encoding="utf-8")


def test_an_svg_holds_only_placed_shapes_and_looks_like_the_png(qtbot, window, tmp_path):
    window.workspace.set_text("The strawberry costs 2048000.")
    settle(window.workspace)
    drawings = [export.drawing(window.tokens.editor)]
    window.show_tab("Compare")
    bars = window.view("Compare").side_by_side.overview.bars
    qtbot.waitUntil(lambda: bool(bars.series))
    for drawing in [*drawings, bars.drawing()]:
        for suffix in (".png", ".svg"):
            image_writer(drawing, tmp_path / f"it{suffix}")()
        assert not re.search("<image|clip-path|non-scaling", (tmp_path / "it.svg").read_text())
        png = QImage(str(tmp_path / "it.png"))
        drawn = QImage(png.size(), png.format())
        with QPainter(drawn) as painter:
            QSvgRenderer(str(tmp_path / "it.svg")).render(painter)
        ours, theirs = (np.frombuffer(each.constBits(), np.uint8).astype(int) for each in (png, drawn))
        assert abs(ours - theirs).mean() < 0.5 * (255 - ours).mean()


def test_an_unknown_suffix_is_refused(workspace, tmp_path):
    with pytest.raises(ExplorerError, match=r"\.png, \.svg, \.pdf"):
        image_writer(BOX, tmp_path / "box.jpg")
    assert not (tmp_path / "box.jpg").exists()


def test_steps_and_trees_export_from_the_menu_and_grow_when_presented(qtbot, window, tmp_path, monkeypatch):
    window.workspace.set_text("unbelievably")
    page = window.tokens.inspector.show_page("Steps")
    qtbot.waitUntil(lambda: page.refresher.current)
    export = next(each for each in page.actions() if each.property("menu") == "Export")

    def sizes():
        monkeypatch.setattr(images, "ask_save_path", lambda *_: tmp_path / "step.png")
        settle(window.workspace)
        export.trigger()
        settle(window.workspace)
        step = QImage(str(tmp_path / "step.png"))
        return step.height(), page.tree.nodes[0].area.height(), window.tokens.editor.fontMetrics().height()

    usual = sizes()
    qtbot.keyClick(window, Qt.Key.Key_F5, Qt.KeyboardModifier.ShiftModifier)
    assert all(large > 1.4 * small for large, small in zip(sizes(), usual, strict=True))
    assert not window.tokens.ids.isVisible()
    qtbot.keyClick(window, Qt.Key.Key_F5, Qt.KeyboardModifier.ShiftModifier)
    assert sizes() == usual and window.tokens.ids.isVisible()
