"""The editor, with its counts above it, its ids below it and the inspector beside it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMenu, QStackedWidget, QTabBar, QToolButton, QWidget

from explorer.base.phrases import counted
from explorer.core.text import whole_characters
from explorer.gui.editor import Editor
from explorer.gui.editor.budget import Budget
from explorer.gui.editor.chunk_edges import ChunkEdges
from explorer.gui.editor.counts import CountLabel, LossLabel
from explorer.gui.editor.editor import WHITESPACE
from explorer.gui.editor.find_bar import Finder
from explorer.gui.editor.legend import Legend
from explorer.gui.editor.token_description import describe_token, selected_tokens
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.tokens.ids import IdList
from explorer.gui.tabs.tokens.normalized_text import NormalizedText
from explorer.gui.tabs.tokens.pin_control import PinControl
from explorer.gui.tabs.tokens.presentation import Presentation
from explorer.gui.tabs.tokens.samples import SampleButtons, samples_menu
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import action
from explorer.gui.widgets.fields import menu_button
from explorer.gui.widgets.labels import ElidedLabel, isolated, named, tooltip
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.progress import TaskProgress

if TYPE_CHECKING:
    from explorer.gui.inspector import Inspector

_INSPECTOR = "tokens.inspector"
_APART = "  ·  "


class TokensTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._hovered: int | None = None
        self.count = CountLabel(workspace, Slot.A)
        self.count.setObjectName("tokenCount")
        self.sizes = ElidedLabel(role="muted")
        self.loss = LossLabel(workspace, Slot.A)
        self.editor = Editor(workspace, Slot.A)
        self.editor.setObjectName("editor")
        self.editor.shows_highlights = True
        self.editor.show_caret()  # where the last session left it
        self.sample_buttons = SampleButtons(workspace, self.editor)
        self.pin = PinControl(workspace)
        self.chunk_edges, self.budget = ChunkEdges(self.editor), Budget(self.editor)
        self.finder = Finder(workspace, self, [self.editor])
        self.facts = ElidedLabel()
        self.facts.setAccessibleDescription("The token at the caret or under the pointer, or the selection")
        self.ids = IdList(workspace)
        self.normalized = NormalizedText(workspace)
        self.inspector: Inspector | None = None
        self._side_layout = column()
        self._side = holding(self._side_layout)
        self._side.setMinimumWidth(350)
        self._lower = named(QTabBar(expanding=False), "Ids or normalized text")
        self._make_actions()
        self._lay_out()
        self.setFocusProxy(self.editor)

        self.editor.hovered.connect(self._hover)
        self.ids.hovered.connect(self._hover)
        workspace.options_changed.connect(self._show_options)
        workspace.watch(self, self._refresh, workspace.encoding_changed, workspace.selection_changed)

    def add_inspector(self) -> None:
        """Not part of building the tab, so that the editor is on the screen sooner."""
        from explorer.gui.inspector import Inspector

        self.inspector = Inspector(self._workspace)
        self._side_layout.addWidget(self.inspector)

    def inspect(self, page: str) -> None:
        """Bring a page of the inspector into view, from any tab and even if the inspector was hidden."""
        self._workspace.show_tab("Tokens")
        self._inspecting.setChecked(True)
        if self.inspector:
            self.inspector.show_page(page)

    def _make_actions(self) -> None:
        workspace = self._workspace

        def option(title: str, name: str, hint: str) -> QAction:
            def switch(on: bool) -> None:
                workspace.set_options(replace(workspace.options, **{name: on}))

            entry = action(self, title, switch, checked=getattr(workspace.options, name))
            entry.setData(name)
            entry.setToolTip(hint)
            return entry

        def preference(title: str, key: str, shortcut: str) -> QAction:
            switch = partial(workspace.preferences.set, key)
            return action(self, title, switch, shortcut, checked=workspace.preferences.get(key, True))

        self.option_actions = [
            option(
                "&Read Special Tokens",
                "parse_special",
                "Read <|endoftext|> and its like as one token each, not as plain text",
            ),
            option(
                "Add &Start and End Tokens",
                "add_special",
                "Add the tokens that the model puts around a text, such as <s> or [CLS]",
            ),
        ]
        whitespace = preference("&Whitespace Marks", WHITESPACE, "Ctrl+Shift+W")
        whitespace.setToolTip("Mark spaces, tabs and newlines. Unusual characters are always marked.")
        self._inspecting = preference("Inspec&tor", _INSPECTOR, "F9")
        self._inspecting.toggled.connect(self._side.setVisible)
        normalized = action(self, "Normali&zed Text", self._lower.setCurrentIndex, checked=False)
        self._lower.currentChanged.connect(lambda index: normalized.setChecked(index == 1))
        self.view_actions = [whitespace, normalized, self._inspecting]
        self.export_actions = [
            action(self, "Coloured Text as &PNG, SVG or PDF…", partial(self._export, as_html=False)),
            action(self, "Coloured Text as &HTML…", partial(self._export, as_html=True)),
        ]
        self.editor.addActions([*self.ids.copy_actions, self.ids.paste_action])
        self.samples_menu = samples_menu(workspace, self)

    def _lay_out(self) -> None:
        workspace = self._workspace
        controls = row(
            _switch("Whitespace marks", self.view_actions[0]),
            _switch("Read special tokens", self.option_actions[0]),
            _switch("Add start and end", self.option_actions[1]),
            (self.pin, 1),
            menu_button("Samples", self.samples_menu),
            gap=2 * theme.GAP,
        )
        progress = TaskProgress(workspace.encoder(Slot.A), "Counting", cancellable=False)
        counts = row(self.count, self.sizes, (self.loss, 1), progress, gap=2 * theme.GAP)
        limits = holding(row((self.budget, 4), (self.chunk_edges, 5)))
        upper = holding(column(counts, (self.editor, 1), self.finder, row((self.facts, 1)), limits, gap=4))

        pages = QStackedWidget()
        for title, page in (("Ids", self.ids), ("Normalized text", self.normalized)):
            self._lower.addTab(title)
            pages.addWidget(page)
        self._lower.currentChanged.connect(pages.setCurrentIndex)
        copying = QMenu(self)
        copying.addActions(self.ids.copy_actions)
        paste = theme.set_role(QToolButton(), "quiet")
        paste.setDefaultAction(self.ids.paste_action)
        tools = row(
            self._lower,
            (Legend(workspace, self.editor), 1),
            TaskProgress(self.ids.task),
            theme.set_role(menu_button("Copy", copying), "quiet"),
            paste,
            gap=4,
        )
        lower = holding(column(tools, (pages, 1), gap=4))

        text = splitter(workspace, "tokens.rows", (upper, 420), (lower, 168), vertical=True, share=True)
        panes = splitter(workspace, "tokens.columns", (text, 840), (self._side, 400), share=True)
        column(switches := holding(controls), (panes, 1), on=self, margin=theme.MARGIN)
        Presentation(
            workspace, panes, hidden=[switches, limits, lower, self.sizes], enlarged=[self.count, self.facts]
        )
        if not workspace.preferences.get(_INSPECTOR, True):
            self._side.hide()

    def _export(self, *, as_html: bool) -> None:
        from explorer.gui.tabs.tokens.export import ask_html, ask_image

        self._workspace.show_tab("Tokens")
        (ask_html if as_html else ask_image)(self.editor)

    def _show_options(self) -> None:
        for entry in self.option_actions:
            entry.setChecked(getattr(self._workspace.options, entry.data()))

    def _hover(self, index: int | None) -> None:
        self._hovered = index
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        encoding, text, selection = workspace.encoding(Slot.A), workspace.text, workspace.selection
        whole = encoding is not None and not encoding.loss.lost  # lost text would flatter the ratio
        self.sizes.setText(_APART.join(_sizes(text.chars, text.size, whole * len(encoding or ()))))
        facts = []
        if encoding is not None:
            tokens = selected_tokens(encoding, selection)
            if self._hovered is not None and self._hovered < len(encoding):
                facts = describe_token(encoding, self._hovered)
            elif selection.start < selection.end and not (selection.tokens and len(tokens) == 1):
                start, end = whole_characters(text, selection.start, selection.end)
                characters = text.chars_before(end) - text.chars_before(start)
                sizes = _sizes(characters, selection.end - selection.start, whole * len(tokens))
                facts = [f"Selection: {counted(len(tokens), 'token')}", *sizes]
            elif tokens:
                facts = describe_token(encoding, tokens[0])
        self.facts.setText(_APART.join(map(isolated, facts)))


def _sizes(characters: int, size: int, tokens: int) -> list[str]:
    ratio = [f"{size / tokens:.2f} bytes per token"] if tokens else []
    return [counted(characters, "character"), counted(size, "byte"), *ratio]


def _switch(title: str, entry: QAction) -> QCheckBox:
    box = QCheckBox(title)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the caret in the editor
    box.setToolTip(tooltip(entry.toolTip()))
    box.setChecked(entry.isChecked())
    box.toggled.connect(entry.setChecked)
    entry.toggled.connect(box.setChecked)
    return box
