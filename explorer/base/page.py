"""A report to send on: one HTML file that has no script and loads nothing, or the same inside a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from explorer.base.colors import DARK_SERIES, LIGHT_SERIES
from explorer.base.html_parts import SHOWN_ROWS, lines_html, table_html, text_html
from explorer.base.phrases import counted
from explorer.base.report import Chart, Table
from explorer.base.storage import write_atomically
from explorer.base.svg_charts import chart_svg

PAGE_ROWS = 1000  # of each table
_UNFOLDED_ROWS = 10


def _variables(colors: Sequence[str]) -> str:
    return "".join(f"--series-{number}:{color};" for number, color in enumerate(colors))


_STYLE = f"""
:root {{ color-scheme: light dark; {_variables(LIGHT_SERIES)} }}
body {{ font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2.5rem auto; padding: 0 1.5rem;
  color: #1c2128; background: #fff; overflow-wrap: anywhere }}
header > p:first-child, footer {{ opacity: .7 }}
h1 {{ font-size: 1.7rem; line-height: 1.25; margin: .2rem 0 .6rem }}
section {{ margin: 2rem 0; overflow-x: auto }}
table {{ min-width: min(100%, 36rem); font-size: 14px; overflow-wrap: normal }}
caption {{ font-size: 15px; padding-bottom: .3rem }}
th {{ font-weight: 500; opacity: .7; vertical-align: bottom }}
footer {{ margin-top: 2.5rem; font-size: 13px }}
@media screen and (prefers-color-scheme: dark) {{
  :root {{ {_variables(DARK_SERIES)} }}
  body {{ color: #e4e7ec; background: #14161b }}
}}
"""


@dataclass(frozen=True)
class Page:
    """`title` says what was measured, and `lines` qualify the `verdict`. An empty table is left out.

    `lists` are details. They come last, and a long one is folded until it is clicked.
    """

    title: str
    verdict: str
    lines: Sequence[str]
    parts: Sequence[Table | Chart]
    notes: Sequence[str] = ()
    lists: Sequence[Table] = ()

    def fragment(self) -> str:
        """For `_repr_html_`: styles are inline, and tables are cut short."""
        lines = lines_html([self.verdict, *self.lines], headline=True)
        parts = "".join(self._parts(SHOWN_ROWS, None))
        return f"<div>{lines}{parts}{lines_html(self.notes)}{self._lists(SHOWN_ROWS)}</div>"

    def html(self, colors: Mapping[str, int] | None = None) -> str:
        """`colors` has the number of each vocabulary's colour, to match the window's."""
        sections = [*self._parts(PAGE_ROWS, colors)]
        if any(self.notes):
            sections.append(lines_html(["Notes", *self.notes], headline=True))
        sections.append(self._lists(PAGE_ROWS))
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{_STYLE}</style></head>\n<body>"
            f"<header>{lines_html([self.title])}<h1>{text_html(self.verdict)}</h1>"
            f"{lines_html(self.lines)}</header>\n"
            + "".join(f"<section>{each}</section>\n" for each in sections)
            + "<footer>Counted with Tokenizer Explorer.</footer></body></html>\n"
        )

    def save(self, path: Path, colors: Mapping[str, int] | None = None) -> None:
        data = self.html(colors).encode(errors="backslashreplace")  # a file's name need not be UTF-8
        write_atomically(path, data)

    def _parts(self, rows: int, colors: Mapping[str, int] | None) -> list[str]:
        def draw(part: Table | Chart) -> str:
            if isinstance(part, Table):
                return table_html(part, rows) + _key(part)
            return lines_html([part.title], headline=True) + chart_svg(part, colors)

        return list(filter(None, map(draw, self.parts)))

    def _lists(self, rows: int) -> str:
        return "".join(
            f'<details{" open" * (len(each.rows) <= _UNFOLDED_ROWS)} style="margin:.6em 0">'
            f'<summary style="cursor:pointer;display:list-item"><b>{text_html(each.title)}</b>, '
            f"{counted(len(each.rows), 'row')}</summary>{table_html(replace(each, title=''), rows)}</details>"
            for each in self.lists
            if each.rows
        )


def _key(table: Table) -> str:
    """What the columns mean, for a reader who has never seen the application. Like columns share an entry."""
    titles: dict[str, dict[str, None]] = {}
    for column in table.columns:
        if column.help and table.rows:
            titles.setdefault(column.help, {})[column.title] = None
    key = " ".join(f"{', '.join(own)}: {help[0].lower()}{help[1:]}." for help, own in titles.items())
    return f'<div style="font-size:12px;opacity:.7">{lines_html([key])}</div>' if key else ""
