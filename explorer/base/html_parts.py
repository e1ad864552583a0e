"""Tokens, tables and lines of text as HTML with inline styles, for notebooks and exported pages.

Everything given is escaped. Colours are translucent and text inherits its own, so both themes read well.
"""

from collections.abc import Iterable, Sequence
from html import escape

from explorer.base.report import WINNER_MARK, Table

SHOWN_TOKENS = 2000
SHOWN_ROWS = 50

_TINTS = ("86,180,233", "230,159,0", "0,158,115", "204,121,167")
_LINE = "1px solid rgba(128,128,128,.4)"
_WINNER = ";font-weight:600;background:rgba(0,158,115,.16)"
_VISIBLE = {"\n": "↵", "\t": "⇥", "\r": "␍"}


def text_html(text: str) -> str:
    """Jupyter would typeset what lies between two dollar signs, unless an element parts them."""
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def lines_html(lines: Iterable[str], *, headline: bool = False) -> str:
    texts = [text_html(line) for line in lines if line]
    if headline and texts:
        texts[0] = f"<b>{texts[0]}</b>"
    return "".join(f'<p style="margin:.4em 0">{text}</p>' for text in texts)


def table_html(table: Table, limit: int | None = SHOWN_ROWS) -> str:
    """The first `limit` rows, and how many more there are. An empty table gives nothing."""
    if not table.rows:
        return ""
    styles = [
        ("text-align:right;white-space:nowrap" if column.format else "text-align:left;white-space:pre-wrap")
        + f";padding:.2em .7em;border-bottom:{_LINE}"
        for column in table.columns
    ]

    def cell(row: int, at: int, text: str) -> str:
        if (row, at) not in table.best:
            return f'<td style="{styles[at]}"><bdi>{text_html(text)}</bdi></td>'
        return f'<td style="{styles[at]}{_WINNER}">{WINNER_MARK} <bdi>{text_html(text)}</bdi></td>'

    head = "".join(
        f'<th style="{style};white-space:normal" title="{escape(column.help)}">'
        f"<bdi>{text_html(column.full_title)}</bdi></th>"
        for style, column in zip(styles, table.columns, strict=True)
    )
    shown = table.shown(limit)
    body = "".join(
        f"<tr>{''.join(cell(row, *each) for each in enumerate(cells))}</tr>"
        for row, cells in enumerate(shown)
    )
    return (
        '<table style="border-collapse:collapse;margin:.8em 0;font-variant-numeric:tabular-nums">'
        f'<caption style="text-align:left;caption-side:top"><b>{text_html(table.title)}</b></caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        f"{_more(len(table.rows) - len(shown), 'rows')}"
    )


def tokens_html(tokens: Sequence[tuple[str, str]], total: int, lines: Iterable[str]) -> str:
    """`tokens` are the text and tooltip of the first of `total` tokens. `lines` go above them."""
    chips = []
    for index, (text, tooltip) in enumerate(tokens):
        style = (
            f"background:rgba({_TINTS[index % len(_TINTS)]},.28);border:{_LINE};border-radius:3px;"
            "display:inline-block;white-space:pre;padding:0 1px;margin:1px"
        )
        shown = "".join(_VISIBLE.get(c) or (c if c.isprintable() else ascii(c)[1:-1]) for c in text)
        chips.append(f'<bdi style="{style}" title="{escape(tooltip)}">{text_html(shown)}</bdi>')
        chips.append("<br>" * ("\n" in text))
    return (
        f'<div>{lines_html(lines, headline=True)}<div style="font-family:monospace">{"".join(chips)}</div>'
        f"{_more(total - len(tokens), 'tokens')}</div>"
    )


def _more(count: int, what: str) -> str:
    return lines_html([f"More {what}, not shown: {count:,}"] if count else [])
