from PySide6.QtGui import QImage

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
