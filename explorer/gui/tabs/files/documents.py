"""Many documents or chats under every vocabulary in the bar."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from explorer.analysis.chat.formatter import ChatFormatter, NoTemplate
from explorer.analysis.chat.template_sources import read_template
from explorer.analysis.compare.corpus import tables
from explorer.analysis.compare.corpus.comparison import Comparison
from explorer.analysis.compare.corpus.measure import CorpusResult, measure
from explorer.analysis.compare.corpus.tally import IS_CHAT, MeasureOptions
from explorer.base.errors import ExplorerError
from explorer.base.page import Page
from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.base.report import Chart, Column, LazyRows, Table, one_line
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import read_chat, read_document
from explorer.corpus.ledger import place
from explorer.corpus.relative_paths import relative_notes, relative_skipped, root_of
from explorer.corpus.source import Corpus
from explorer.gui.reports.charts import ChartPlot
from explorer.gui.reports.list_tabs import ListTabs
from explorer.gui.reports.tables import NO_TABLE, ReportTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.files.files_view import FilesView
from explorer.gui.tabs.files.options import DocumentOptions
from explorer.gui.tabs.files.prices import PriceTable
from explorer.gui.widgets import theme
from explorer.gui.widgets.exports import ask_csv
from explorer.gui.widgets.labels import ElidedLabel
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.veil import Veil

_HINT = (
    "Which vocabulary is cheapest for your documents? Which of your chats are too long?\n"
    "Choose or drop a table (CSV, JSON Lines, Parquet, Excel), text, PDF or Word files, or a folder."
)
_NO_TEMPLATE = (
    "These are chats, and none of these vocabularies has a chat template.\n"
    "Add a chat model to the bar, such as SmolLM2, Qwen or GPT-4o, or choose a file under Template."
)
_COLUMNS = "documents.columns"
_USUAL_COLUMNS = ("messages", "conversations", "text")
_PATIENCE_SECONDS = 0.03  # for new costs, which are slow only with thousands of groups
_OPENS = "A click or Enter shows the row under A and B, or a chat in the Chat tab"


@dataclass(frozen=True, eq=False)
class _Counted:
    result: CorpusResult
    tokenizers: Sequence[Tokenizer]  # those that were counted
    left_out: str  # a sentence on the others
    root: str
    chart: Chart
    flagged: Sequence[int]  # rows of `tables.flagged`, in the order in which they are listed

    @cached_property
    def notes(self) -> list[str]:
        caveats = (f"{caveat}." for caveat in self.result.verdict.caveats)
        notes = self.left_out, *caveats, tables.probe_note(self.result)
        return [*filter(None, notes), *relative_notes(self.result.notes, self.root)]


def _count(
    corpus: Corpus,
    tokenizers: Sequence[Tokenizer],
    options: MeasureOptions,
    template: str,
    progress: Progress,
) -> _Counted:
    """The bar serves every tab, so a vocabulary in it that cannot lay out chats does not stop the rest."""
    options, left_out = replace(options, template=read_template(template) if template else None), ""
    try:
        result = measure(corpus, tokenizers, options, progress)
    except NoTemplate:
        unable = [each for each in tokenizers if not _takes_chats(each)]
        if not (tokenizers := [each for each in tokenizers if each not in unable]):
            raise
        left_out = f"Not counted, having no chat template: {', '.join(each.label for each in unable)}."
        result = measure(corpus, tokenizers, options, progress)
    return _Counted(
        result, tokenizers, left_out, root_of(corpus.paths), tables.histogram(result), _worst_first(result)
    )


def _worst_first(result: CorpusResult) -> list[int]:
    """Those that fail a check, then the rest, each from the longest."""
    lengths = np.max([each.lengths[result.flagged] for each in result.totals], axis=0)
    passes = np.max([each.flags[result.flagged] for each in result.totals], axis=0) <= IS_CHAT
    return list(map(int, np.lexsort((-lengths, passes))))


def _takes_chats(tokenizer: Tokenizer) -> bool:
    try:
        ChatFormatter(tokenizer).require_format()
    except NoTemplate:
        return False
    return True


class DocumentsView(FilesView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Documents", _HINT, "Automatic")
        self._shown: _Counted | None = None
        self.plot = ChartPlot(workspace, "Document lengths")
        self.options, self.summary = DocumentOptions(workspace.preferences), PriceTable(workspace)
        self.details, self.extent = ElidedLabel(), ElidedLabel(role="muted")
        self.groups, self.group_costs = ReportTable("Tokens by group"), ReportTable("Cost by group")
        self.checks, self.skipped = ReportTable("Checks"), ReportTable("Skipped")
        self.flagged, self.longest, self.divergent, self.words = (
            ReportTable(name, _OPENS)
            for name in ("To look at", "Longest", "Most divergent", "Fragmented words")
        )
        self._lay_out()
        self.flagged.chosen.connect(
            lambda at: self._open(int(self.result.flagged[self._counted.flagged[at]]))
        )
        self.longest.chosen.connect(lambda at: self._open(self.result.longest[at].index))
        self.divergent.chosen.connect(lambda at: self._open(self.result.divergent[at].index))
        self.words.chosen.connect(
            lambda at: self.workspace.preview(str(self.words.table.rows[at][0]), "A fragmented word")
        )
        self.summary.priced.connect(self._show_prices)
        self._pricing = workspace.watch(self.results, self._price_groups)
        for part in (self.details, self.group_costs):
            Veil(part, self._pricing)
        self.columns.changed.connect(lambda: workspace.preferences.set(_COLUMNS, list(self.columns.chosen)))
        self.add_page_export("comparison", self._page)
        self.add_csv_export("Totals", "totals", lambda: self.summary.table)
        self._export_groups = self.add_export(
            "Groups as CSV…",
            lambda: ask_csv(self, workspace, "groups", partial(tables.groups, self.result, self._prices)),
        )
        self.add_csv_export("Every Document", "documents", lambda: tables.every_document(self.result))
        self.add_csv_export("The List on Show", "list", self._current_list)
        self.export_menu.addAction(self.plot.export_action)
        self.refresher.listen(self.options.changed, workspace.vocabulary_changed, workspace.extras_changed)

    def _lay_out(self) -> None:
        occasional = self.group_costs, self.groups, self.flagged, self.checks
        usual = self.longest, self.divergent, self.words, self.skipped, self.all_notes
        self.lists = ListTabs("Lists", *occasional, *usual)
        for table in occasional:
            self.lists.set_title(table, "")
        panes = splitter(self.workspace, "corpus.panes", (self.plot, 450), (self.lists, 800), share=True)
        self.extent.setAlignment(Qt.AlignmentFlag.AlignRight)
        verdict = column(self.headline, row((self.details, 1), self.extent, gap=2 * theme.GAP), gap=2)
        column(verdict, self.summary, (panes, 1), self.notes, on=self.results)
        self.lay_out_under(row(self.columns_field, self.options, None, self.export_button, gap=2 * theme.GAP))

    @property
    def _counted(self) -> _Counted:
        assert self._shown is not None  # the results, and their actions, are hidden while there are none
        return self._shown

    @property
    def result(self) -> CorpusResult:
        return self._counted.result

    @property
    def _prices(self) -> list[float | None]:
        return self.summary.prices([each.name for each in self.result.totals])

    def offer(self, names: Sequence[str], several_files: bool) -> None:
        kept = self.workspace.preferences.get(_COLUMNS, [])
        usual = ([name] for name in _USUAL_COLUMNS)
        self.columns.offer(names, kept, *usual, names if len(names) == 1 else ())
        self.options.offer(names, several_files=several_files)

    def count(self, corpus: Corpus) -> None:
        self._shown = None
        self._pricing.invalidate()
        if tokenizers := self.workspace.compared():
            corpus = self.options.apply(replace(corpus, column=self.columns.chosen))
            options = MeasureOptions(self.options.limit, **vars(self.workspace.options))
            self.run(partial(_count, corpus, tokenizers, options, self.options.template.file), self._show)

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, NoTemplate):
            self.options.offer_template(True)
            self.show_nothing(_NO_TEMPLATE)
        else:
            super().fail(error)

    def _show(self, counted: _Counted) -> None:
        self._shown, result = counted, counted.result
        self.options.offer_template(bool(result.chats))
        self.extent.setText(tables.extent(result))
        self.summary.show_table(tables.summary(result, self._prices))
        self.plot.set_chart(counted.chart)
        self._fill(self.groups, tables.groups(result), f"Tokens by {self._group_name}", first=True)
        self._fill(self.checks, tables.chats(result))
        flagged, order = tables.flagged(result), counted.flagged
        in_order = LazyRows(len(order), lambda at: flagged.rows[order[at]])
        self._fill(
            self.flagged, replace(flagged, rows=in_order), f"To look at ({len(result.flagged):,})", first=True
        )
        self._fill(self.longest, tables.longest(result))
        self._fill(self.divergent, tables.divergent(result))
        self._fill(self.words, tables.fragmented(result))
        self._fill(
            self.skipped,
            relative_skipped(result.ledger, counted.root),
            f"Skipped ({result.ledger.files + result.ledger.rows:,})",
        )
        self._export_groups.setVisible(bool(result.groups))
        self.show_notes(counted.notes)
        self.details.clear()
        self.group_costs.show_table(NO_TABLE)
        self._show_prices()

    def _show_prices(self) -> None:
        """All that a price changes. Nothing is counted again."""
        self.headline.setText(Comparison(self.result, prices=self._prices).headline)
        self.summary.update_cells(tables.summary(self.result, self._prices))
        self._pricing.invalidate()

    def _price_groups(self) -> None:
        """This takes time with the number of groups, so it follows the totals."""
        if self._shown is None:
            return
        result, prices = self.result, self._prices
        elsewhere = {f"{self.extent.text()}.", *self._shown.notes}

        def work(_: Progress) -> tuple[str, Table]:
            lines = Comparison(result, prices=prices).lines
            details = " ".join(line for line in lines if line not in elsewhere)
            return details, _costs_only(tables.groups(result, prices))

        self._pricing.run(work, lambda answer: self._show_group_costs(*answer), patience=_PATIENCE_SECONDS)

    def _show_group_costs(self, details: str, costs: Table) -> None:
        self.details.say(details, "", details)
        self._fill(self.group_costs, costs, f"Cost by {self._group_name}, per 1,000", first=True)

    @property
    def _group_name(self) -> str:
        return one_line(self.result.corpus.group or "", 16)

    def _fill(self, view: ReportTable, table: Table, title: str = "", *, first: bool = False) -> None:
        """An empty table has no tab. With `first`, its tab comes to the front when it appears."""
        was_hidden = not self.lists.has_tab(view)
        view.show_table(table, visible if view is self.words else None)
        self.lists.set_title(view, (title or view.accessibleName()) * bool(table.rows))
        if first and was_hidden and table.rows:
            self.lists.setCurrentWidget(view)

    def _current_list(self) -> Table:
        if isinstance(view := self.lists.currentWidget(), ReportTable):
            return view.table
        return Table("Notes", (Column("Note"),), [(note,) for note in self._counted.notes])

    def _page(self) -> Callable[[], Page]:
        comparison = Comparison(self.result, prices=self._prices)
        template = self.result.chats and Path(self.options.template.file).name
        lines = self._counted.left_out, f"Chats were laid out with {template}." if template else ""

        def build() -> Page:
            page = comparison.page()
            return replace(page, lines=[*page.lines, *lines])

        return build

    def _open(self, index: int) -> None:
        result = self.result
        file, line, size = result.places[index]
        title = place(Path(file).name, line)
        if result.is_chat(index):
            self._open_chat(index, title)
        elif kept := [
            each for each in (*result.longest, *result.divergent) if each.index == index and each.complete
        ]:
            self.workspace.preview(kept[0].start, title)
        else:
            read = partial(read_document, result.corpus, file, line, size)
            self.open(read, partial(self.workspace.preview, title=title))

    def _open_chat(self, index: int, title: str) -> None:
        """Under the vocabulary that finds most fault with it, and with the template that was counted."""
        result, tokenizers = self.result, self._counted.tokenizers
        faults = list(map(len, result.problems(index)))
        tokenizer, template = tokenizers[faults.index(max(faults))], result.options.template

        def read(progress: Progress) -> str:
            request = read_chat(result.corpus, *result.places[index], progress)
            request = {**request, "chat_template": template} if template else request
            return json.dumps(request, ensure_ascii=False, indent=2, default=str)

        self.open(read, lambda request: self.workspace.open_chat(request, title, tokenizer))


def _costs_only(groups: Table) -> Table:
    """The groups with their costs under each vocabulary's name. Beside the tokens they would not fit."""
    names = [each.of or each.title for each in groups.columns]
    kept = [at for at, each in enumerate(groups.columns) if at < 2 or each.of or not each.format]
    priced = {names[at]: new for new, at in enumerate(kept) if groups.columns[at].of}
    columns = tuple(replace(groups.columns[at], title=names[at], of="") for at in kept)
    rows = [[cells[at] for at in kept] for cells in groups.rows if priced]
    best = {(row, priced[names[at]]) for row, at in groups.best if names[at] in priced}
    return Table("Cost by group", columns, rows, best)
