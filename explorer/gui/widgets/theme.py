"""The look of the window: light and dark colours, fonts and spacing.

Read `colors()` when painting rather than keeping its values; what must keep them redraws in `on_change`.
Style a stock widget with `set_role`: labels take "title", "heading", "muted" and "figure", buttons "primary"
and "quiet", and a QFrame "card" or "field". Views have `MARGIN` around them and `GAP` between their parts.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from explorer.base.colors import DARK_SERIES, LIGHT_SERIES
from explorer.base.storage import resource

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.gui.state.workspace import Workspace

W = TypeVar("W", bound=QWidget)

MARGIN = 12
GAP = 8
SCHEMES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colors:
    dark: bool
    window: QColor
    base: QColor  # behind text, tables and plots
    raised: QColor  # buttons
    hover: QColor
    border: QColor
    grid: QColor
    text: QColor
    muted: QColor
    faint: QColor  # marks, never words
    accent: QColor
    on_accent: QColor
    selection: QColor
    match: QColor  # behind what Find has found
    good: QColor
    warning: QColor
    error: QColor
    special: QColor  # added and inserted tokens
    tints: tuple[QColor, ...]  # token backgrounds
    edges: tuple[QColor, ...]  # the thin edge of each tint
    series: tuple[QColor, ...]  # lines and bars; `vocabulary_color` gives each vocabulary one


def _colors(dark: bool, *, tints: str, edges: str, series: str, **named: str) -> Colors:
    rows = {"tints": tints, "edges": edges, "series": series}
    several = {name: tuple(map(QColor, row.split())) for name, row in rows.items()}
    return Colors(dark, **{name: QColor(value) for name, value in named.items()}, **several)  # type: ignore[arg-type]


LIGHT = _colors(
    False,
    window="#f4f5f7",
    base="#ffffff",
    raised="#ffffff",
    hover="#e9ebef",
    border="#d5d9e0",
    grid="#eceef2",
    text="#1c2128",
    muted="#5d6673",
    faint="#98a1ae",
    accent="#2563c9",
    on_accent="#ffffff",
    selection="#d6e4fb",
    match="#ffe566",
    good="#1a7f4b",
    warning="#9a5b00",
    error="#c0332b",
    special="#7443c9",
    tints="#dbeafc #fdebc8 #d7f1e4 #f6e0ee #eef3c9 #d2f0f5 #e7e8ee",
    edges="#a9c8ee #e6c486 #9bd2b7 #dfb0cf #c8d283 #92cfda #bfc2d0",
    series=" ".join(LIGHT_SERIES),
)
DARK = _colors(
    True,
    window="#1b1e24",
    base="#14161b",
    raised="#262a32",
    hover="#2e333d",
    border="#363c47",
    grid="#23272f",
    text="#e4e7ec",
    muted="#9aa3b1",
    faint="#6c7584",
    accent="#6ea8fe",
    on_accent="#0e1726",
    selection="#263d61",
    match="#6e5800",
    good="#5ccb92",
    warning="#e8b45a",
    error="#ff8a80",
    special="#bb9af7",
    tints="#1f3550 #43371d #1c3d33 #412a3d #333c1a #173d45 #30333d",
    edges="#38587f #6c5a30 #316453 #6a4663 #56632e #2b636f #4f5463",
    series=" ".join(DARK_SERIES),
)


class _ActiveTheme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scheme = "system"
        self.colors: Colors | None = None
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.follow_system)

    def follow_system(self) -> None:
        apply(self.scheme)


@cache
def _state() -> _ActiveTheme:
    return _ActiveTheme()


def colors() -> Colors:
    return _state().colors or LIGHT


def vocabulary_color(workspace: "Workspace", vocabulary: "Tokenizer | str") -> QColor:
    """The one colour of a vocabulary (or of its label) in every plot and swatch."""
    label, series = vocabulary if isinstance(vocabulary, str) else vocabulary.label, colors().series
    return series[workspace.colors.number(label, len(series))]


def on_change(method: Callable[[], object]) -> None:
    """Call this bound method of a QObject whenever light turns to dark or back."""
    _state().changed.connect(method)


def apply(scheme: str = "system") -> None:
    """Dress the application in one of `SCHEMES`."""
    state, application = _state(), QApplication.instance()
    assert isinstance(application, QApplication)
    state.scheme = scheme
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if scheme == "dark" or (scheme != "light" and system_dark) else LIGHT
    if chosen is state.colors:
        return
    if state.colors is None and sys.platform != "linux":  # there it is the default already
        application.setStyle("Fusion")
    state.colors = chosen
    application.setPalette(_palette(chosen))
    application.setStyleSheet(_style_sheet(chosen, application.font().pointSizeF()))
    state.changed.emit()


def set_role(widget: W, role: str) -> W:
    """Give a widget one of the style sheet's roles, and return it."""
    if widget.property("role") == role:  # restyling is slow, and some labels ask at every keystroke
        return widget
    widget.setProperty("role", role)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def mono_font(scale: float = 1.0) -> QFont:
    """The font of text and tokens, at `scale` times the size of the interface's."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() * scale)
    return font


def faded(color: QColor, alpha: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(alpha)
    return result


def _palette(c: Colors) -> QPalette:
    palette, role = QPalette(c.raised, c.window), QPalette.ColorRole
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for color, roles in [
        (c.text, inks),
        (c.base, (role.Base,)),
        (c.window, (role.AlternateBase,)),
        (c.raised, (role.ToolTipBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.selection, (role.Highlight,)),
        (c.accent, (role.Link, role.LinkVisited, role.Accent)),
        (c.border, (role.Mid,)),
    ]:
        for each in roles:
            palette.setColor(each, color)
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, c.faint)
    return palette


def _style_sheet(c: Colors, points: float) -> str:
    values = {name: color.name() for name, color in vars(c).items() if isinstance(color, QColor)}
    values |= {
        "icons": resource("theme").as_posix(),
        "family": QApplication.font().family(),
        "body": f"{points}pt",
        "title": f"{points * 1.2}pt",
        "figure": f"{points * 1.7}pt",
    }
    return Template(resource("theme/window.qss").read_text("utf-8")).substitute(values)
