import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

import explorer
from explorer.gui.state.workspace import Slot
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.plot import Plot
from explorer.gui.widgets.tables import RIGHT, Column, RowsModel
from tests.vocabularies import ours


def test_a_table_formats_and_sorts_numbers_as_numbers(qapp, qtmodeltester):
    model = RowsModel([Column("Name", lambda row: row[0]), Column("Count", lambda row: row[1], ",")])
    model.set_rows([("a", 10_000), ("b", None), ("c", 9)])
    model.sort(1)
    qtmodeltester.check(model)
    assert [model.index(row, 1).data() for row in range(3)] == ["9", "10,000", ""]
    assert model.index(0, 1).data(Qt.ItemDataRole.TextAlignmentRole) == RIGHT


def test_a_chip_is_a_link_by_keyboard_too(qtbot, workspace):
    chips = TokenRow(workspace)
    qtbot.addWidget(chips)
    chips.set_tokens(explorer.load("bytes"), [104, 105])
    qtbot.keyClick(chips, Qt.Key.Key_Right)
    with qtbot.waitSignal(workspace.token_requested) as request:
        qtbot.keyClick(chips, Qt.Key.Key_Return)
    assert request.args[1] == 105


def test_a_plot_exports_at_twice_its_size(qtbot, workspace, tmp_path):
    plot = Plot(workspace, "Squares", "n", "n squared")
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.line([1, 2, 3], [1, 4, 9], theme.vocabulary_color(workspace, "squares"), "<squares>")
    plot.export_png(tmp_path / "plot.png")
    image = QImage(str(tmp_path / "plot.png"))
    assert (image.width(), image.height()) == (600, 400)
    assert theme.vocabulary_color(workspace, "squares") in [image.pixelColor(300, y) for y in range(400)]


def test_vocabularies_in_use_keep_colours_of_their_own(workspace):
    base = explorer.load("builtin-english")
    workspace.set_vocabulary(Slot.A, base)
    first = theme.vocabulary_color(workspace, base)
    for merges in range(12):
        workspace.set_vocabulary(Slot.B, base.truncated(merges))
        assert (
            theme.vocabulary_color(workspace, workspace.tokenizer(Slot.B))
            != theme.vocabulary_color(workspace, base)
            == first
        )


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK])
def test_text_has_enough_contrast(colors):
    """4.5 to 1, as WCAG asks of body text."""

    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.getRgbF()[:3]]
        return 0.05 + sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    inks = colors.text, colors.muted, colors.accent, colors.good, colors.warning, colors.error
    pairs = [(ink, paper) for ink in inks for paper in (colors.window, colors.base)]
    for pair in pairs + [(colors.text, tint) for tint in colors.tints]:
        dark, light = sorted(map(luminance, pair))
        assert light / dark >= 4.5, pair


def test_what_ifs_keep_one_colour_and_yield_it_to_the_original(workspace):
    original, colours = ours("gpt2"), set()
    workspace.set_vocabulary(Slot.A, original)
    first = theme.vocabulary_color(workspace, original)
    for count in range(12):
        workspace.set_vocabulary(Slot.A, variant := original.truncated(count))
        colours.add(theme.vocabulary_color(workspace, variant).name())
    assert len(colours) == 1
    workspace.set_vocabulary(Slot.A, original)
    workspace.set_vocabulary(Slot.B, variant)
    assert theme.vocabulary_color(workspace, variant) != theme.vocabulary_color(workspace, original) == first


def test_an_axis_that_counts_labels_no_fractions(qtbot, workspace):
    plot = Plot(workspace, "Counts", "x", "y")
    qtbot.addWidget(plot)
    axis, values = plot.getPlotItem().getAxis("left"), [0.5, 1.0, 2000.0]
    assert axis.tickStrings(values, 1, 0.5) == ["0.5", "1", "2,000"]
    plot.label_whole_numbers()
    assert axis.tickStrings(values, 1, 0.5) == ["", "1", "2,000"]
