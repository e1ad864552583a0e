import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from explorer.gui.widgets import theme
from explorer.gui.widgets.images import image_writer
from explorer.gui.widgets.plot import Plot


def test_a_plot_exports_at_twice_its_size(qtbot, workspace, tmp_path):
    plot = Plot(workspace, "Squares", "n", "n squared")
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.line([1, 2, 3], [1, 4, 9], theme.vocabulary_color(workspace, "squares"), "<squares>")
    image_writer(plot.drawing(), tmp_path / "plot.png")()
    image = QImage(str(tmp_path / "plot.png"))
    assert 540 < image.width() <= 632 and 360 < image.height() <= 432  # cropped, then given a border
    assert theme.vocabulary_color(workspace, "squares") in [image.pixelColor(300, y) for y in range(360)]


def test_an_axis_that_counts_labels_no_fractions(qtbot, workspace):
    plot = Plot(workspace, "Counts", "x", "y")
    qtbot.addWidget(plot)
    axis, values = plot.getPlotItem().getAxis("left"), [0.5, 1.0, 2000.0]
    assert axis.tickStrings(values, 1, 0.5) == ["0.5", "1", "2,000"]
    plot.label_whole_numbers()
    assert axis.tickStrings(values, 1, 0.5) == ["", "1", "2,000"]


@pytest.mark.parametrize("width", [150, 260, 600])
def test_titles_and_the_legend_stay_within_the_plot_and_off_its_data(qtbot, workspace, width):
    class Lines(Plot):
        def draw(self):
            for number in range(5):
                self.line([0, 1], [0, 1e5 * number], theme.colors().text, f"<vocabulary {number}>")

    qtbot.addWidget(plot := Lines(workspace, "Lines", "Place in the text (characters)", "Tokens so far"))
    plot.redraw()
    plot.resize(width, 220)
    plot.show()
    for _ in range(2):  # an axis learns how wide its labels are by painting them
        plot.grab()
        QApplication.processEvents()
    frame, data = plot.getPlotItem().sceneBoundingRect(), plot.getViewBox().sceneBoundingRect()
    x, y = (plot.getAxis(side).label.sceneBoundingRect() for side in ("bottom", "left"))
    assert frame.left() <= x.left() and x.right() <= frame.right() and x.top() > data.bottom()
    assert frame.top() <= y.top() and y.bottom() <= frame.bottom()
    legend = plot.legend.sceneBoundingRect()
    assert frame.contains(legend) and legend.bottom() < data.top()
    assert "<vocabulary 4>" in plot.legend.toPlainText().replace("\u00a0", " ")
