"""One difference in full: both sides, an example, and a template's line diff."""

from html import escape

from PySide6.QtWidgets import QTextBrowser

from explorer.analysis.vocabulary.diff.difference import Difference
from explorer.base.phrases import visible
from explorer.gui.widgets import theme


class DifferenceDetails(QTextBrowser):
    """Its one link, on the example, emits `anchorClicked`."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("The chosen difference")
        self.document().setDocumentMargin(theme.MARGIN)
        self.difference: Difference | None = None
        theme.on_change(self._draw)

    def show_difference(self, difference: Difference | None) -> None:
        self.difference = difference
        self._draw()

    def _draw(self) -> None:
        self.setHtml(_page(self.difference) if self.difference else "")


def _code(text: str, style: str = "") -> str:
    shown = "".join(c if c.isprintable() or c == "\n" else visible(c) for c in text)
    font = escape(theme.mono_font().family())
    return f"<div style=\"white-space: pre-wrap; font-family: '{font}'; {style}\">{escape(shown)}</div>"


def _page(difference: Difference) -> str:
    colors = theme.colors()
    rows = [] if difference.lines else [("A", _code(difference.a)), ("B", _code(difference.b))]
    if difference.lines:
        tints = {"-": colors.error, "+": colors.good, "@": colors.muted}
        lines = (_code(line, f"color: {tints.get(line[0], colors.text).name()}") for line in difference.lines)
        rows.append(("− A, + B", "".join(lines)))
    if difference.remarks:
        rows.append(("Effect", "<br>".join(map(escape, difference.remarks))))
    if example := difference.example:
        link = f'<div><a href="example" style="color: {colors.accent.name()}">Open the example</a></div>'
        rows += [("Example", _code(f"“{example.text}”") + link)]
        rows += [("Under A", _code(example.a)), ("Under B", _code(example.b))]
    heading = f'<td style="color: {colors.muted.name()}; white-space: nowrap; padding-right: 12px">'
    body = "".join(f"<tr>{heading}{title}</td><td>{content}</td></tr>" for title, content in rows)
    return f'<b>{escape(difference.title)}</b><table cellpadding="3" style="margin-top: 6px">{body}</table>'
