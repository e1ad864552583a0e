"""How the user's corpus uses each vocabulary."""

import numpy as np

from explorer.analysis.vocabulary.audit.usage import USE_GROUPS, Usage, figures, usage_notes, usage_of
from explorer.analysis.vocabulary.table import Counts
from explorer.gui.reports.corpus_chooser import CorpusChooser
from explorer.gui.reports.tables import ReportTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.groups_view import GroupsView
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.plot import Plot

_POINTS = 400
_HINT = (
    "Choose a corpus, above, to see how often it uses each token, which it never uses, "
    "and each vocabulary's fertility and Rényi efficiency."
)


class FrequencyPlot(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Uses by rank", "Rank by use, log scale", "Uses, log scale")
        self.setLogMode(x=True, y=True)
        self._usages: dict[str, Usage] = {}

    def show_usages(self, names: list[str], usages: list[Usage]) -> None:
        self._usages = {name: each for name, each in zip(names, usages, strict=True) if len(each.used)}
        self.redraw()

    def draw(self) -> None:
        for name, usage in self._usages.items():
            ranks = np.unique(np.geomspace(1, len(usage.used), _POINTS).round().astype(int))
            self.line(
                ranks, usage.counts[usage.used[ranks - 1]], self.color_of(usage.table.tokenizer.label), name
            )
        self.autoRange()


class UsageView(GroupsView[Usage]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Usage", "Counting", filtered=True)
        self.corpus = CorpusChooser(workspace, "vocabulary.corpus")
        self.corpus.changed.connect(self.forget)
        self.figures, self.frequencies = ReportTable("Figures on the corpus"), FrequencyPlot(workspace)
        self.figures.fit_height()
        self.bars.fit_height()
        left, right = column(self.figures, (self.frequencies, 1)), column(self.bars, (self.pane, 1))
        panes = splitter(workspace, "usage.panes", (holding(left), 600), (holding(right), 640), share=True)
        column((panes, 1), self.notes, on=self.results)
        self.lay_out_under(row(self.corpus, None, self.export_button))
        self.add_csv_export("Figures", "figures", lambda: self.figures.table)
        self.export_menu.addAction(self.frequencies.export_action)

    def refresh(self) -> None:
        if corpus := self.corpus.corpus():
            self.measure(lambda table, progress: usage_of(table, corpus, progress))
        else:
            self.show_nothing(_HINT)

    def show_found(self) -> None:
        self.figures.show_table(figures(self.names, self.found))
        self.frequencies.show_usages(self.names, self.found)
        self.show_breakdowns([each.breakdown for each in self.found], USE_GROUPS)
        self.notes.setText(" ".join(usage_notes(self.found)))

    def uses(self, vocabulary: int) -> Counts:
        return self.found[vocabulary].counts[self.tables[vocabulary].ids]
