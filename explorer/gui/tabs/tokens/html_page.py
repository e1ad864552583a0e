"""The coloured text as HTML. Its <pre> holds exactly the user's text; all marks come from the style sheet."""

from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.core.marks import Change
from explorer.core.text import is_continuation
from explorer.gui.editor import token_styles
from explorer.gui.widgets import theme
from explorer.gui.widgets.token_colors import Look, fill_and_edge

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

_BATCH = 5_000
_STYLE = """
body { margin: 2rem; font: 14px system-ui, sans-serif }
pre { font: 15px/1.8 ui-monospace, monospace }
pre { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext }
span { border-radius: 3px }
span[data-count]::after { content: attr(data-count); font-size: 9px; vertical-align: super }
span[data-token]::before { content: attr(data-token); font-size: 11px; font-style: italic; padding: 0 2px }
i::before { content: attr(data-sign); font-style: normal; opacity: .5 }
del { text-decoration-color: #d9463d }
.changed { text-decoration: underline wavy #d9463d }
.normalized { text-decoration: underline dotted }
"""
_SIGNS = {"newline": "↵", "return": "←", "separator": "¶", "odd space": "⍽", "invisible": "◇"}
# A browser reads a bare CR as LF, and cannot hold a NUL at all.
_SPELLINGS = {"\r": "&#13;", "\0": ""}
_SIGNED = {
    ord(character): f'<i data-sign="{_SIGNS[sign]}"></i>{_SPELLINGS.get(character, character)}'
    for character, sign in token_styles.SIGNS.items()
    if sign in _SIGNS
}


def page(encoding: "LiveEncoding", caption: str, progress: Progress) -> Iterator[str]:
    dark = f"@media (prefers-color-scheme: dark) {{\n{_colors(theme.DARK)}}}\n"
    yield (
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{escape(caption)}</title>\n'
        f"<style>{_STYLE}{_colors(theme.LIGHT)}{dark}</style>\n<p>{escape(caption)}</p>\n<pre>"
    )
    data, done = encoding.text.read(), 0
    group: list[str] = []  # the tokens that share a character so far
    for first in range(0, len(encoding), _BATCH):
        progress(first, len(encoding))
        tokens = encoding.tokens(first, min(first + _BATCH, len(encoding)))
        ids, starts, ends = tokens.ids.tolist(), tokens.starts.tolist(), tokens.ends.tolist()
        changes = encoding.changes(starts[0], ends[-1]).tolist()[::-1]
        looks = token_styles.looks_of(encoding.tokenizer, ids, tokens.marks.tolist())
        for id, start, end, look in zip(ids, starts, ends, looks, strict=True):
            if start > done and not group:
                yield f"<del>{_text(data[done:start])}</del>"
                done = start
            name = visible(encoding.tokenizer.token_text(id))
            group.append(f"{name}  id {id}")
            if end < len(data) and is_continuation(data[end]):
                continue
            while changes and changes[-1][1] <= done:
                changes.pop()
            change = f" {Change(changes[-1][2]).name.lower()}" if changes and changes[-1][0] < end else ""
            extra = f' data-token="{escape(name)}"' if start == end else ""
            if len(group) > 1:
                extra = f' data-count="{len(group)}"'
            title = "&#10;".join(map(escape, group))
            yield f'<span class="t{look}{change}" title="{title}"{extra}>{_text(data[done:end])}</span>'
            group, done = [], max(done, end)
    yield f"<del>{_text(data[done:])}</del></pre>\n" if done < len(data) else "</pre>\n"


def _text(data: bytes) -> str:
    return escape(data.decode(), quote=False).translate(_SIGNED)


def _colors(colors: theme.Colors) -> str:
    rules = [f"body {{ background: {colors.base.name()}; color: {colors.text.name()} }}\n"]
    for look in range(max(Look) + 1):
        fill, edge = fill_and_edge(look, colors)
        background = f"{fill.name()}{fill.alpha():02x}"
        rules.append(f".t{look} {{ background: {background}; box-shadow: inset 0 0 0 1px {edge.name()} }}\n")
    return "".join(rules)
