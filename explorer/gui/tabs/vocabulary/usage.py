"""How the user's corpus uses each vocabulary."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from explorer.analysis.vocabulary.audit.usage import USE_GROUPS, Usage, figures, usage_notes, usage_of
from explorer.analysis.vocabulary.merge_table import Counts
from explorer.gui.reports.corpus_chooser import CorpusChooser
from explorer.gui.reports.tables import ReportTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.groups_view import GroupsView
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.plot import Plot

_POINTS = 400
_LEGEND_ROWS = 2
_HINT = (
    "Choose a corpus, above, to see how often it uses each token, which it never uses, "
    "and each vocabulary's fertility and Rényi efficiency."
)


class FrequencyPlot(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Uses by rank", "Rank by use, log scale", "Uses, log scale")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLogMode(x=True, y=True)
        self._curves: list[tuple[str, str, Any, Any]] = []
        theme.on_change(self._draw)

    def show_usages(self, names: list[str], usages: list[Usage]) -> None:
        self._curves = []
        for name, usage in zip(names, usages, strict=True):
            if len(usage.used):
                ranks = np.unique(np.geomspace(1, len(usage.used), _POINTS).round().astype(int))
                self._curves.append(
                    (name, usage.table.tokenizer.label, ranks, usage.counts[usage.used[ranks - 1]])
                )
        self._draw()

    def _draw(self) -> None:
        item = self.getPlotItem()
        item.clear()
        for name, vocabulary, ranks, counts in self._curves:
            self.line(ranks, counts, self.color_of(vocabulary), name)
        if item.legend is not None:
            item.legend.setColumnCount(-(-len(self._curves) // _LEGEND_ROWS) or 1)
            item.legend.setOffset((-8, 4))  # the curves begin at the top left
        item.autoRange()


class UsageView(GroupsView[Usage]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Usage", filtered=True)
        self.corpus = CorpusChooser(workspace, "vocabulary.corpus")
        self.corpus.changed.connect(self.forget)
        self.figures, self.frequencies = ReportTable("Figures on the corpus"), FrequencyPlot(workspace)
        self.notes = label(role="muted", wrap=True, selectable=True)
        column(self.figures, (self.panes(self.frequencies), 1), self.notes, on=self.results)
        self.lay_out_under(row(self.corpus, None, self.export_button))
        self.add_csv_export("Figures", "figures", lambda: self.figures.table)

    def refresh(self) -> None:
        if corpus := self.corpus.corpus():
            self.measure(lambda table, progress: usage_of(table, corpus, progress))
        else:
            self.task.cancel()
            self.show_nothing(_HINT)

    def show_found(self) -> None:
        self.figures.show_table(figures(self.names, self.found))
        self.figures.fit_height()
        self.frequencies.show_usages(self.names, self.found)
        self.show_breakdowns([each.breakdown for each in self.found], USE_GROUPS)
        self.bars.fit_height()
        self.notes.setText(" ".join(usage_notes(self.found)))

    def uses(self, vocabulary: int) -> Counts:
        return self.found[vocabulary].counts[self.tables[vocabulary].ids]
