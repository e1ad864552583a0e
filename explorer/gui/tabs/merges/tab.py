"""The Merges tab: its search controls, its panes, and the Back and Forward history."""

import re
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from explorer.analysis.vocabulary.table import Field, Query
from explorer.base.phrases import counted
from explorer.core.live import LiveEncoding
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.slots import SlotEncoder
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.merges.filters import Filters
from explorer.gui.tabs.merges.length_plot import LengthPlot
from explorer.gui.tabs.merges.listing import Listing, Place, list_rows
from explorer.gui.tabs.merges.rows import MergeView
from explorer.gui.tabs.merges.token_details import Details
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action, with_shortcut
from explorer.gui.widgets.exports import ask_csv
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel, named
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.tables import RIGHT

HISTORY = 100
_LIKE_A_PATTERN = re.compile(r"^\^|.\$$|\\[dwspDWSP]|\.[*+]|\[.+\]|\(.+\|")


class MergesTab(QWidget):
    """Shows vocabulary A. A link to another vocabulary's token shows that one instead, without changing A."""

    lists_tokens = False  # whether it starts with all tokens rather than the merges

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._home: Tokenizer | None = None
        self._place: Place | None = None
        self._arriving = False  # the place's token must be shown, even at the cost of its filters
        self._behind: list[Place] = []
        self._ahead: list[Place] = []
        self._listing: Listing | None = None
        self._shown: Place | None = None
        self._visitor = SlotEncoder(workspace.worker, self)
        self._build()
        self._add_actions()

        workspace.want(Slot.A, self)
        signals = workspace.encoding_changed, workspace.vocabulary_changed, self._visitor.changed
        self._refresher = workspace.watch(self, self._refresh, *signals)
        self._lay_out()
        if not self.lists_tokens:
            workspace.token_requested.connect(self.show_token)
        self._refresher.task.failed.connect(self.message.show_error)

    def show_token(self, tokenizer: Tokenizer, id: int, rank: int = -1) -> None:
        """Follow a link: select the token's row, and remember where we came from."""
        self._follow_a()
        here = self._place
        if here is None or here.tokenizer is not tokenizer:
            there = Place(tokenizer, False, Query(), id, rank)
        else:
            there = replace(here, id=id, rank=rank)
        if here and (here.tokenizer is not tokenizer or here.id != id):
            self._behind, self._ahead = [*self._behind, here][-HISTORY:], []
        if not self.isAncestorOf(self.window().focusWidget()) or self.search.hasFocus():
            self.table.setFocus()
        self._go(there, arriving=True)

    def _build(self) -> None:
        self.filters = Filters(self)
        self.filters.changed.connect(lambda changes: self._filter(**changes))
        self.search = self.filters.search
        self.search.setObjectName("mergeSearch")
        self.search.returnPressed.connect(self._enter_table)
        self.all_tokens = QCheckBox("All tokens")
        self.all_tokens.setToolTip("List tokens rather than merges, base and special ones included")
        self.all_tokens.toggled.connect(self._switch)
        self.count = ElidedLabel(role="muted")
        self.count.setObjectName("mergeCount")
        self.count.setAlignment(RIGHT)
        self.visit = Message()
        self.message = Message()

        self.table = MergeView("Merges and tokens")
        self.table.setObjectName("mergeTable")
        self.table.sort_on_request()
        self.table.merges.sort_requested.connect(self._sort)
        self.table.selectionModel().currentRowChanged.connect(self._row_chosen)
        self.table.opened.connect(lambda id, _row: self._open(id, -1))
        self.plot = LengthPlot(self._workspace)
        self.plot.picked.connect(self._select)
        self.details = Details(self._workspace)
        self.details.opened.connect(self._open)
        self.setFocusProxy(self.table)

    def _add_actions(self) -> None:
        keys = QKeySequence.StandardKey
        self.back = menu_action(
            self, "View", "Back", lambda: self._step(self._behind, self._ahead), keys.Back
        )
        self.forward = menu_action(
            self, "View", "Forward", lambda: self._step(self._ahead, self._behind), keys.Forward
        )
        self.back.setEnabled(False)
        self.forward.setEnabled(False)
        menu_action(self, "Edit", "Find a Token", self._start_search, keys.Find)
        self.export = menu_action(self, "Export", "Rows Shown as CSV…", self._export)
        self.clear_filters = menu_action(self, "View", "Clear the Search and Filters", self._clear)
        self._used_only = menu_action(
            self,
            "View",
            "Only Rows Used in This Text",
            lambda on: self._filter(used=on or None),
            checked=False,
        )
        self._mirror(self.filters.regex, "Regular Expression")
        self._all_tokens_entry = self._mirror(self.all_tokens, "All Tokens")

    def _mirror(self, box: QCheckBox, title: str) -> QAction:
        """An entry in the View menu that is checked when `box` is."""
        entry = menu_action(self, "View", title, box.setChecked, checked=False)
        box.toggled.connect(entry.setChecked)
        return entry

    def _lay_out(self) -> None:
        arrows = [_quiet(self.back, "←"), _quiet(self.forward, "→")]
        filters, export = self.filters, button("Export…", self.export.trigger, name="Export the rows shown")
        controls = row(row(*arrows, gap=2), (self.search, 1), filters.regex, self.all_tokens, export, gap=12)
        progress = TaskProgress(self._refresher.task, "Listing", cancellable=False)
        narrowing = (
            filters.script,
            filters.kind,
            filters.use,
            filters.length,
            _quiet(self.clear_filters, "Clear"),
        )
        status = row(*narrowing, (self.count, 1), progress)
        listed = holding(column((self.table, 1), self.visit, self.message, gap=4))
        left = splitter(
            self._workspace, "merges.rows", (listed, 420), (self.plot, 170), vertical=True, share=True
        )
        panes = splitter(self._workspace, "merges.panes", (left, 740), (self.details, 500), share=True)
        column(controls, status, (panes, 1), on=self, margin=theme.MARGIN)

    # What the user does

    def _filter(self, **changes: Any) -> None:
        if self._place:
            self._go(replace(self._place, query=replace(self._place.query, **changes)))

    def _clear(self) -> None:
        if self._place:
            self._go(replace(self._place, query=self._place.query.cleared()))

    def _export(self) -> None:
        shown = self.table.merges.report()
        ask_csv(self, self._workspace, shown.title.lower(), lambda: shown)

    def _sort(self, field: Field | None, descending: bool) -> None:
        self._filter(field=field, descending=descending)

    def _switch(self, all_tokens: bool) -> None:
        if self._place and len(self._place.tokenizer.merges) and all_tokens != self._place.all_tokens:
            self._go(replace(self._place, all_tokens=all_tokens))

    def _open(self, id: int, rank: int) -> None:
        if self._listing and self._place and id != self._place.id:
            self.show_token(self._listing.table.tokenizer, id, rank)

    def _step(self, source: list[Place], destination: list[Place]) -> None:
        if source and self._place:
            destination.append(self._place)
            self._go(source.pop(), arriving=True)

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _enter_table(self) -> None:
        if len(self.table.merges.order):
            self.table.selectRow(0)
            self.table.setFocus()

    def _row_chosen(self) -> None:
        index, table = self.table.currentIndex(), self.table.merges.table
        if not index.isValid() or table is None:
            return
        chosen = int(self.table.merges.order[index.row()])
        if self._place and self._place.tokenizer is table.tokenizer:
            rank = chosen if table.of_merges else -1
            self._place = replace(self._place, id=int(table.ids[chosen]), rank=rank)
        self.details.show_row(table, chosen)
        self.plot.select(chosen)

    # Bringing the view in line with the place

    def _go(self, place: Place, *, arriving: bool = False) -> None:
        self._place, self._arriving = place, arriving and place.id is not None
        self._show_controls(place)
        self._refresher.invalidate()

    def _follow_a(self) -> None:
        """When vocabulary A changes, show it and clear the history, but keep the search and filters."""
        tokenizer = self._workspace.tokenizer(Slot.A)
        if tokenizer is not None and tokenizer is not self._home:
            query = replace(self._place.query, field=None, descending=False) if self._place else Query()
            self._home, self._behind, self._ahead = tokenizer, [], []
            self._place = Place(tokenizer, self.lists_tokens, query)
            self._arriving = False
            self._show_controls(self._place)

    def _refresh(self) -> None:
        self._follow_a()
        if (place := self._place) is None:
            return
        encoding, last = self._encoding(place.tokenizer), self._listing
        if last and last.encoding is not encoding:
            self.table.merges.show_uses(None)
        self._refresher.run(
            lambda progress: list_rows(place, encoding, last, progress), self._show, patience=0.004
        )
        shown = self.table.merges.table
        if shown is not None and shown.tokenizer is not place.tokenizer:  # never under another's name
            for part in (self.table.merges, self.details, self.count):
                part.clear()
            self.plot.show_rows(None)

    def _encoding(self, tokenizer: Tokenizer) -> LiveEncoding | None:
        workspace = self._workspace
        if tokenizer is self._home:
            return workspace.encoding(Slot.A)
        self._visitor.follow(tokenizer, workspace.options, workspace.text)
        return self._visitor.current

    def _show(self, listing: Listing) -> None:
        self._listing = listing
        place, table, model = self._place, listing.table, self.table.merges
        if place is None or replace(place, id=None, rank=-1) != listing.place:
            return  # a newer place is on its way
        wanted = None if place.id is None else table.row_of(place.id, place.rank)
        if self._arriving and wanted is None and table.of_merges:
            self._go(replace(place, all_tokens=True), arriving=True)
            return
        if self._arriving and wanted is not None and wanted not in listing.order:
            self._go(replace(place, query=place.query.cleared()), arriving=True)
            return

        before = self._shown
        self._shown = listing.place
        model.show(table, table.fields, listing.order, listing.uses)
        self.plot.show_rows(table, listing.ascending)
        self._describe(listing)
        query = place.query
        self.table.show_sort(query)

        # A new search or order is read from the top; anything else keeps to the selected row.
        from_top = not self._arriving and before is not None and before.query != query and query != Query()
        self._arriving = False
        if not len(listing.order):
            self.details.clear()
            self.plot.select(None)
        elif from_top or wanted is None or model.position(wanted) is None:
            self._select(int(listing.order[0]))
        else:
            self._select(wanted)

    def _select(self, chosen: int) -> None:
        model, current = self.table.merges, self.table.currentIndex()
        position = model.position(chosen)
        if position is not None and position != current.row():
            index = model.index(position, max(0, current.column()))
            if not self.table.viewport().rect().contains(self.table.visualRect(index).center()):
                self.table.scrollTo(index, MergeView.ScrollHint.PositionAtCenter)
            self.table.setCurrentIndex(index)

    def _show_controls(self, place: Place) -> None:
        has_merges = bool(len(place.tokenizer.merges))
        self.filters.show_query(place.query)
        self.clear_filters.setEnabled(place.query != place.query.cleared())
        with QSignalBlocker(self._used_only):
            self._used_only.setChecked(bool(place.query.used))
        self.all_tokens.setChecked(place.all_tokens or not has_merges)
        self.all_tokens.setEnabled(has_merges)
        self._all_tokens_entry.setEnabled(has_merges)
        self.back.setEnabled(bool(self._behind))
        self.forward.setEnabled(bool(self._ahead))

        home, visiting = self._home, place.tokenizer is not self._home
        if visiting and home:
            text = f"This is {place.tokenizer.label}, where the token came from."
            self.visit.show_text(text, action=(f"Return to {home.label}", lambda: self._return(home)))
        else:
            self.visit.clear()

    def _return(self, home: Tokenizer) -> None:
        self._behind, self._ahead = [*self._behind, *filter(None, [self._place])][-HISTORY:], []
        self._go(Place(home, False, Query()))

    def _describe(self, listing: Listing) -> None:
        table, query, shown = listing.table, listing.place.query, len(listing.order)
        total = counted(len(table), "merge" if table.of_merges else "token")
        self.count.setText(total if shown == len(table) else f"{shown:,} of {total}")
        at_home = table.tokenizer is self._home
        unencoded = self._workspace.encoding_error(Slot.A) if at_home else self._visitor.error
        if error := listing.error or unencoded:
            self.message.show_error(error)
        elif shown or (query.used is not None and listing.uses is None):
            self.message.clear()
        elif not query.regex and _LIKE_A_PATTERN.search(query.search):
            as_pattern = "Search as a Regular Expression", self.filters.regex.toggle
            self.message.show_text("No row holds this text.", action=as_pattern)
        elif query.used and not replace(query, used=None).filtered:
            hint = "This text uses no such row." if self._workspace.text.size else "There is no text yet."
            self.message.show_text(hint, action=("Show Unused Rows Too", lambda: self._filter(used=None)))
        elif query.filtered:
            self.message.show_text("No row passes the filters.", action=("Clear Them", self._clear))
        elif table.of_merges:
            hint = "No merge matches. Base and special tokens are listed under All tokens."
            self.message.show_text(hint, action=("Search All Tokens", self.all_tokens.toggle))
        else:
            self.message.show_text("No token matches. Try a shorter part of the text.")


class TokenList(MergesTab):
    """Every token of vocabulary A, base and special ones included. It is a view of the Vocabulary tab."""

    lists_tokens = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        for widget, name in ((self.table, "Table"), (self.search, "Search"), (self.count, "Count")):
            widget.setObjectName(f"tokenList{name}")
        self.all_tokens.hide()
        self._all_tokens_entry.setVisible(False)


def _quiet(action: QAction, symbol: str) -> QToolButton:
    button = theme.set_role(named(QToolButton(), action.text()), "quiet")
    action.setIconText(symbol)
    action.setToolTip(with_shortcut(action) if action.shortcuts() else action.text())
    button.setDefaultAction(action)
    return button
