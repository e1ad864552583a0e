"""What is in each vocabulary, and where among its ids."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton

from explorer.analysis.vocabulary.audit.contents import BREAKDOWNS, Contents, contents_of, script_order
from explorer.analysis.vocabulary.audit.groups import bin_width, binned
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.groups_view import GroupsView
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import Paragraph, label
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.plot import Plot
from explorer.native.boundary import Ints

_BY = "contents.by"


@dataclass(frozen=True, eq=False)
class GroupTokens:
    """One vocabulary's tokens of the chosen group."""

    table: VocabularyTable
    ids: Ints

    @property
    def width(self) -> int:
        return bin_width(len(self.table.vocabulary))

    def percentages(self) -> Any:
        """For each run of ids, how much of it the group takes."""
        size = len(self.table.vocabulary)
        return 100 * binned(self.ids, size) / binned(self.table.ids, size).clip(1)

    def edges(self) -> Any:
        """The last run ends with the vocabulary, so a few last tokens make a thin bar."""
        size = len(self.table.vocabulary)
        return np.r_[0 : size : self.width, size]


class SpreadPlot(Plot):
    """Bars for the chosen vocabulary, and a line for each of the others."""

    picked = Signal(int, int)  # the first and the last id of a bar

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Where among the ids", "Id", "Share (%)")
        self.setToolTip("Click a bar to list its tokens")
        self.label_whole_numbers("bottom")
        self._spreads: list[GroupTokens] = []
        self._chosen, self._title = 0, ""
        self.clicked.connect(self._pick)

    def show_spreads(self, title: str, spreads: list[GroupTokens], chosen: int) -> None:
        self._title, self._spreads, self._chosen = title, spreads, chosen
        self.redraw()

    def draw(self) -> None:
        top, right = 0.0, 1
        for at, spread in enumerate(self._spreads):
            heights, color = spread.percentages(), self.color_of(spread.table.tokenizer.label)
            edges = spread.edges()
            wide = heights[np.diff(edges) >= spread.width / 4]  # a thin bar must not flatten the others
            top, right = max(top, wide.max(initial=0) or heights.max(initial=0)), max(right, int(edges[-1]))
            if at == self._chosen:
                self.bars(
                    theme.faded(color, 0.75), x0=edges[:-1], width=0.88 * np.diff(edges), height=heights
                )
                self.set_titles(
                    f"Id: the share of each {spread.width:,} ids that is “{self._title}”", "Share (%)"
                )
            elif len(heights):
                self.line(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), color, width=1.5).setZValue(1)
        self.setRange(xRange=(0, right), yRange=(0, 1.05 * (top or 1)), padding=0)

    def _pick(self, x: float, _y: float) -> None:
        if self._spreads:
            spread = self._spreads[self._chosen]
            first = int(x // spread.width) * spread.width
            if (spread.ids // spread.width == first // spread.width).any():
                self.picked.emit(first, first + spread.width - 1)


class ContentsView(GroupsView[Contents]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Contents", "Sorting the tokens")
        self.by, self.choices = BREAKDOWNS[0], {title: QRadioButton(title, self) for title in BREAKDOWNS}
        for title, each in self.choices.items():
            each.toggled.connect(partial(self._group_by, title))
            menu_action(self, "View", f"Group by {title}", each.click)
        self.choices.get(workspace.preferences.get(_BY, ""), self.choices[self.by]).setChecked(True)
        self.summary = Paragraph()
        self.spread = SpreadPlot(workspace)
        self.spread.picked.connect(self.pane.show_ids)
        self.export_menu.addAction(self.spread.export_action)
        left = splitter(
            workspace, "contents.rows", (self.bars, 300), (self.spread, 190), vertical=True, share=True
        )
        column(self.summary, (self.panes(left), 1), on=self.results)
        self.lay_out_under(
            row(label("Group by", "muted"), *self.choices.values(), None, self.export_button, gap=12)
        )

    def refresh(self) -> None:
        self.measure(contents_of)

    def show_found(self) -> None:
        if breakdowns := [each.breakdowns[self.by] for each in self.found]:
            lines = (f"{name}: {each.summary}" for name, each in zip(self.names, breakdowns, strict=True))
            self.summary.setText("\n".join(lines))
            self.show_breakdowns(
                breakdowns, script_order(breakdowns) if breakdowns[0].title == "Script" else ()
            )

    def show_chosen(self) -> None:
        super().show_chosen()
        title, chosen = self.bars.current or ("", 0)
        spreads = [
            GroupTokens(table, self.group(title, at).ids) for at, table in enumerate(self.tables) if title
        ]
        self.spread.show_spreads(title, spreads, chosen)

    def _group_by(self, title: str, chosen: bool) -> None:
        if chosen:
            self.by = title
            self.workspace.preferences.set(_BY, title)
            self.show_found()
