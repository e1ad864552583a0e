import pytest
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from explorer.gui.widgets import theme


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


def test_one_of_several_in_a_menu_has_another_mark_than_a_switch(qtbot, workspace):
    def picture(exclusive):
        qtbot.addWidget(menu := QMenu())
        entry = menu.addAction("Dark")
        entry.setCheckable(True)
        entry.setChecked(True)
        if exclusive:
            QActionGroup(menu).addAction(entry)
        return menu.grab().toImage()

    assert picture(False) == picture(False) != picture(True)
