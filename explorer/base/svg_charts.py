"""A `Chart` as inline SVG, drawn without Qt. Text and rules take the colour of the text round them."""

import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from html import escape

from explorer.base.colors import LIGHT_SERIES
from explorer.base.report import Chart, one_line

_WIDTH, _RIGHT, _AXIS = 880, 70, 46  # pixels: the whole, the margin for a bar's figure, and under the plot
_LANE, _BAR, _LINE = 58, 13, 20  # heights
_CHARACTER = 7.6  # about how wide one is
_NAME = 36  # characters

Scale = Callable[[float], float]


def chart_svg(chart: Chart, colors: Mapping[str, int] | None = None) -> str:
    """`colors` has the number of each series' colour. By default they go in order."""
    numbers = [(colors or {}).get(each.name, at) % len(LIGHT_SERIES) for at, each in enumerate(chart.series)]
    fills = [f"fill:var(--series-{number},{LIGHT_SERIES[number]})" for number in numbers]
    shapes, height = (_lanes if chart.edges else _bars)(chart, fills)
    name = escape(f"{chart.y_title} by {chart.x_title}")
    return (
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{name}" font-size="13" '
        f'fill="currentColor" style="width:100%;max-width:{_WIDTH}px">{"".join(shapes)}</svg>'
    )


def _lanes(chart: Chart, fills: Sequence[str]) -> tuple[list[str], int]:
    """A histogram for each series, one above another, on the same scales."""
    names = [one_line(each.name, _NAME) for each in chart.series]
    left, bottom = max(_margin(names), 90), _LINE + _LANE * len(names)
    low, high = chart.edges[0], chart.edges[-1]
    x = _scale(low, high, left, chart.logarithmic)
    marks = chart.logarithmic_marks() if chart.logarithmic else _round_marks(high)
    shapes = _axis(x, [mark for mark in marks if low <= mark <= high], _LINE, bottom, chart.axis_title)
    shapes.append(_text(left, 12, chart.lanes_key, muted=True))
    for at, (series, name, fill) in enumerate(zip(chart.series, names, fills, strict=True)):
        floor = _LINE + _LANE * (at + 1)
        shapes += _text(left - 10, floor - 22, name, "end"), _line(left, floor, x(high), floor, 0.3)
        if any(series.flagged):
            shapes.append(_text(left - 10, floor - 6, "loses text", "end", muted=True))
        for start, end, value in zip(chart.edges, chart.edges[1:], series.values, strict=False):
            if value:  # a lone document in the tail stays visible
                height = max(2, (_LANE - 10) * value / chart.top)
                tip = f"{name}: {value:,.0f} from {start:,.0f} to {end - 1:,.0f}"
                shapes.append(_box(x(start), floor - height, x(end) - x(start) - 1, height, fill, tip))
        if series.median is not None:
            middle = x(max(series.median, low))
            shapes.append(_line(middle, floor - _LANE + 8, middle, floor, 0.9))
    if chart.baseline and low <= chart.baseline <= high:
        limit = x(chart.baseline)
        shapes.append(_line(limit, _LINE, limit, bottom, 0.7, dashed=True))
        shapes.append(_text(limit + 5, _LINE + 12, f"limit {chart.baseline:,.0f}", muted=True))
    return shapes, bottom + _AXIS


def _bars(chart: Chart, fills: Sequence[str]) -> tuple[list[str], int]:
    """Lying down, so that any name fits."""
    names = [one_line(each, _NAME) for each in chart.categories]
    left, group = _margin(names), _BAR * len(fills) + 10
    legend, top = _legend(chart, fills, left)
    x, bottom = _scale(0, chart.top, left, False), top + group * len(names)
    shapes = legend + _axis(x, _round_marks(chart.top), top, bottom, chart.y_title)
    for row, name in enumerate(names):
        shapes.append(_text(left - 10, top + group * (row + 0.5) + 4, name, "end"))
        for at, (series, fill) in enumerate(zip(chart.series, fills, strict=True)):
            value, y = series.values[row], top + group * row + 5 + _BAR * at
            figure = f"{round(value, 2):,.12g}"
            figure += " (loses text)" if series.flagged and series.flagged[row] else ""
            shapes.append(_box(left, y, x(value) - left, _BAR - 2, fill, f"{series.name}: {figure}"))
            shapes.append(_text(x(value) + 4, y + _BAR - 3, figure, muted=True, size=11))
    if chart.baseline and chart.baseline <= chart.top:
        shapes.append(_line(x(chart.baseline), top, x(chart.baseline), bottom, 0.7, dashed=True))
    return shapes, bottom + _AXIS


def _legend(chart: Chart, fills: Sequence[str], left: float) -> tuple[list[str], int]:
    shapes: list[str] = []
    x, y = left, _LINE
    for series, fill in zip(chart.series, fills, strict=True):
        name = one_line(series.name, 40)
        if x > left and x + _width(name) + 16 > _WIDTH:
            x, y = left, y + _LINE
        shapes += _box(x, y - 16, 11, 11, fill, name), _text(x + 16, y - 6, name)
        x += _width(name) + 34
    return shapes, y + 4


def _scale(low: float, high: float, left: float, logarithmic: bool) -> Scale:
    turn: Scale = math.log10 if logarithmic else float
    pixels = (_WIDTH - _RIGHT - left) / (turn(high) - turn(low))
    return lambda value: left + (turn(value) - turn(low)) * pixels


def _round_marks(high: float) -> list[float]:
    """
    >>> _round_marks(730)
    [0, 200, 400, 600]
    """
    unit = 10 ** max(0, math.floor(math.log10(high / 6)))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each * 6 >= high)
    return [step * at for at in range(int(high // step) + 1)]


def _axis(x: Scale, marks: Sequence[float], top: float, bottom: float, title: str) -> list[str]:
    shapes = [_line(x(mark), top, x(mark), bottom, 0.1) for mark in marks]
    shapes += [_text(x(mark), bottom + 17, f"{mark:,.12g}", "middle", muted=True) for mark in marks]
    return [*shapes, _text(_WIDTH / 2, bottom + 38, title, "middle", muted=True)]


def _width(text: str) -> float:
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _margin(names: Sequence[str]) -> float:
    return min(max(map(_width, names), default=0) + 20, _WIDTH / 2)


def _text(x: float, y: float, text: str, anchor: str = "start", *, muted: bool = False, size: int = 0) -> str:
    more = ' opacity=".7"' * muted + f' font-size="{size}"' * bool(size)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{escape(text)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, opacity: float, *, dashed: bool = False) -> str:
    style = f'stroke="currentColor" opacity="{opacity}"' + ' stroke-dasharray="5 4"' * dashed
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" {style}/>'


def _box(x: float, y: float, width: float, height: float, fill: str, tip: str) -> str:
    shape = f'x="{x:.1f}" y="{y:.1f}" width="{max(width, 0):.1f}" height="{height:.1f}"'
    return f'<rect {shape} style="{fill}"><title>{escape(tip)}</title></rect>'
