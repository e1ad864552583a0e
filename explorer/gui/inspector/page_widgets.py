"""Small widgets that the inspector's pages share."""

from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QScrollArea, QWidget

from explorer.base.phrases import LinkedText, spell, visible
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.labels import isolated, label
from explorer.gui.widgets.layouts import column, holding, row, scrolling
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.token_colors import fill_and_edge, look_of

W = TypeVar("W", bound=QWidget)

_UNBROKEN = 4  # tokens in a row that are kept on one line
_LONGEST_LINK = 24  # characters; a label cannot wrap within one


def scrolling_page(layout: QLayout, name: str) -> QScrollArea:
    """A page's contents, which scroll up and down but always fit across."""
    layout.setContentsMargins(0, theme.GAP, 2, 0)
    area = scrolling(holding(layout), name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def card(layout: QLayout) -> QFrame:
    layout.setContentsMargins(*[theme.GAP] * 4)
    frame = theme.set_role(QFrame(), "card")
    frame.setLayout(layout)
    return frame


class FloatingMessage(Message):
    """Lies over the foot of its parent, in no layout, so that it moves nothing."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.float_over(owner)

    def float_over(self, page: QWidget) -> None:
        self.setParent(page)
        self.setVisible(bool(self.text()))
        page.installEventFilter(self)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.LayoutRequest):
            self._place()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        if page := self.parentWidget():
            height = min(self.heightForWidth(page.width()), page.height() // 2)
            self.setGeometry(0, page.height() - height, page.width(), height)
            self.raise_()


class Prose(QLabel):
    """A few sentences in which each token is tinted, and is a link."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._workspace = workspace
        self._said: tuple[Tokenizer, LinkedText] | None = None
        self.setMinimumWidth(1)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.linkActivated.connect(self._open)
        theme.on_change(self._render)

    def say(self, tokenizer: Tokenizer, words: LinkedText) -> None:
        if (tokenizer, words) != self._said:
            self._said = tokenizer, words
            self.setAccessibleName(spell(tokenizer, words))
            self._render()

    def _render(self) -> None:
        if self._said is None:
            return
        tokenizer, words = self._said
        colors, family = theme.colors(), escape(theme.mono_font().family())

        def link(id: int) -> str:
            fill, _ = fill_and_edge(look_of(tokenizer, id), colors)
            text = visible(tokenizer.token_text(id))
            text = text if len(text) <= _LONGEST_LINK else text[: _LONGEST_LINK - 1] + "…"
            style = (
                f"color:{colors.text.name()}; background:{fill.name(fill.NameFormat.HexArgb)};"
                "text-decoration:none; white-space:nowrap"
            )
            text = f"""<span style="font-family:'{family}'">{escape(isolated(text))}</span>"""
            # The left-to-right marks keep a row of Arabic or Hebrew tokens in their order.
            return f'&lrm;<a href="{id}" style="{style}">&nbsp;{text}&nbsp;</a>&lrm;'

        def html(part: str | int | tuple[int, ...]) -> str:
            if isinstance(part, str):
                return escape(part).replace("”", "”&lrm;").replace("(rank ", "(rank&nbsp;")
            ids = (part,) if isinstance(part, int) else part
            return (" " if len(ids) > _UNBROKEN else "&nbsp;").join(map(link, ids))

        self.setText(f'<p style="line-height:115%">{"".join(map(html, words)).lstrip()}</p>')

    def _open(self, id: str) -> None:
        if self._said:
            self._workspace.show_token(self._said[0], int(id))


class TokenLine(QWidget):
    """A figure, in a column as wide as `widest`, and the row of chips that it is about."""

    def __init__(self, workspace: Workspace, limit: int, widest: str) -> None:
        super().__init__()
        self.tokens = TokenRow(workspace, limit=limit)
        self.figure = label()
        self.figure.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        self.figure.setContentsMargins(0, 2, 0, 0)
        self.figure.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest))
        row(self.figure, (self.tokens, 1), on=self)

    def show_tokens(self, tokenizer: Tokenizer, ids: Sequence[int], figure: str, role: str = "muted") -> None:
        self.tokens.set_tokens(tokenizer, ids)
        self.figure.setText(figure)
        theme.set_role(self.figure, role)


class Stack(QWidget, Generic[W]):
    """A column of widgets of one type. Spare ones are hidden and reused, because making them is slow."""

    def __init__(self, make: Callable[[], W], gap: int = theme.GAP) -> None:
        super().__init__()
        self._make = make
        self._made: list[W] = []
        self.shown: list[W] = []
        self._layout = column(on=self, gap=gap)

    def resize_to(self, count: int) -> list[W]:
        while len(self._made) < count:
            self._made.append(self._make())
            self._layout.addWidget(self._made[-1])
        for index, widget in enumerate(self._made):
            widget.setVisible(index < count)
        self.shown = self._made[:count]
        return self.shown


class LazyPlot(QWidget):
    """Holds the place of a class in `inspector.plots`, so that pyqtgraph loads only when needed."""

    def __init__(self, workspace: Workspace, name: str, height: int) -> None:
        super().__init__()
        self._workspace, self._name = workspace, name
        self.setFixedHeight(height)

    @cached_property
    def plot(self) -> Any:
        plot = resolve_name(f"explorer.gui.inspector.plots:{self._name}")(self._workspace)
        column(plot, on=self)
        return plot
