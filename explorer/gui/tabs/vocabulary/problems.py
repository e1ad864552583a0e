"""What is wrong with each vocabulary."""

from collections.abc import Sequence

from PySide6.QtGui import QColor

from explorer.analysis.vocabulary.audit.findings import CHECKS, Finding, findings_of, headline
from explorer.analysis.vocabulary.audit.groups import Breakdown
from explorer.base.report import Cell
from explorer.core.baselines import BASELINE
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.groups_view import GroupsView
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.message import Message

_FAULTS = dict(CHECKS.values())  # by title


class ProblemsView(GroupsView[list[Finding]]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Problems", "Checking every token")
        self.summary = Message()
        column(self.summary, (self.panes(self.bars), 1), on=self.results)
        about = "Tokens that encoding never gives, text that has no token, and odd special tokens."
        self.lay_out_under(row((label(about, "muted", wrap=True), 1), self.export_button))

    def refresh(self) -> None:
        self.measure(findings_of)

    def show_found(self) -> None:
        lines = (
            f"{name}: {headline(table.tokenizer, found)}"
            for name, table, found in zip(self.names, self.tables, self.found, strict=True)
        )
        titles = {each.title for found in self.found for each in found}
        self.summary.show_text("\u2003".join(lines), "warning" if any(map(_FAULTS.get, titles)) else "good")
        checked = any(table.tokenizer.source != BASELINE for table in self.tables)
        order = sorted(_FAULTS, key=lambda title: title not in titles) if checked else []
        self.show_breakdowns([Breakdown("Check", found) for found in self.found], order)

    def _label(self, row: Sequence[Cell]) -> str:
        level = "Fault" if _FAULTS[str(row[0])] else "Note"
        return f"{level if any(row[1:]) else 'Passed'}: {row[0]}"

    def _color(self, row: int, vocabulary: int) -> QColor:
        return theme.colors().error if _FAULTS[str(self._counts.rows[row][0])] else theme.colors().faint
