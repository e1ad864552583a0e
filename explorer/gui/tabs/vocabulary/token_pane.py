"""Lists the tokens of one group, with the search and filters of the Merges tab."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from explorer.analysis.vocabulary.audit.groups import TokenGroup
from explorer.analysis.vocabulary.table import Counts, Field, Query, VocabularyTable
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.merges.filters import Filters
from explorer.gui.tabs.merges.listing import select_rows
from explorer.gui.tabs.merges.rows import MergeView
from explorer.gui.widgets.labels import ElidedLabel, Paragraph, label
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress
from explorer.native.boundary import Ints, ints


@dataclass(frozen=True, eq=False)
class ShownGroup:
    name: str  # of the vocabulary
    table: VocabularyTable
    group: TokenGroup
    uses: Counts | None = None  # by row


class TokenPane(QWidget):
    """With `filtered`, it has the filters for script, kind and length as well as the search box."""

    def __init__(self, workspace: Workspace, *, filtered: bool = False) -> None:
        super().__init__()
        self._workspace, self._query = workspace, Query()
        self.shown: ShownGroup | None = None
        self.title, self.count = ElidedLabel(role="heading"), label(role="muted")
        self.meaning = Paragraph()
        self.message = Message()
        self.filters = filters = Filters(self)
        filters.changed.connect(lambda changes: self._ask(**changes))
        self.table = MergeView("Tokens of the chosen group")
        self.table.setToolTip("Double-click a token, or press Enter, to open it in Merges")
        self.table.merges.uses_help = "How often the token occurs in the corpus"
        self.table.sort_on_request()
        self.table.merges.sort_requested.connect(lambda field, down: self._ask(field=field, descending=down))
        self.table.opened.connect(self._open)
        self._refresher = workspace.watch(self, self._refresh)
        self._refresher.task.failed.connect(self.message.show_error)
        column(
            row(
                (self.title, 1), self.count, TaskProgress(self._refresher.task, "Listing", cancellable=False)
            ),
            row((filters.search, 1), filters.regex),
            *([row(filters.script, filters.kind, filters.length, None)] if filtered else []),
            self.meaning,
            (holding(column(self.table)), 1),  # keeps its room while the table is hidden
            self.message,
            on=self,
            gap=6,
        )

    def show_group(self, shown: ShownGroup | None) -> None:
        """A search and filters hold for the next group too, but not a range of ids from the plot."""
        self.shown = shown
        self.title.setText(f"{shown.name}: {shown.group.title}" if shown else "")
        self.meaning.setText(shown.group.meaning if shown else "")
        self.table.merges.clear()
        self.table.setVisible(bool(shown and len(shown.group.ids)))  # missing bytes, say, are no tokens
        self.count.clear()
        self._ask(search="" if self._query.search.startswith("id:") else self._query.search)

    def show_ids(self, first: int, last: int) -> None:
        self._ask(search=f"id:{first}-{last}", regex=False)

    def _ask(self, **changes: Any) -> None:
        self._query = replace(self._query, **changes)
        self.filters.show_query(self._query)
        self._refresher.invalidate()

    def _refresh(self) -> None:
        if (shown := self.shown) is None:
            return
        table, query = shown.table, self._query

        def work(progress: Progress) -> tuple[Ints, ExplorerError | None]:
            rows = ints(np.searchsorted(table.ids, shown.group.ids))
            return select_rows(table, query, shown.uses, progress, rows)

        self._refresher.run(work, lambda found: self._show(shown, *found), patience=0.004)

    def _show(self, shown: ShownGroup, rows: Ints, error: ExplorerError | None) -> None:
        last = Field.BYTES if shown.uses is None else Field.USES
        self.table.merges.show(
            shown.table, (Field.ID, Field.TOKEN, Field.SCRIPT, Field.KIND, last), rows, shown.uses
        )
        self.table.show_sort(self._query)
        total = len(shown.group.ids)
        whole = counted(total, "token") if total else ""
        self.count.setText(whole if len(rows) == total else f"{len(rows):,} of {whole}")
        if error:
            self.message.show_error(error)
        elif total and not len(rows):
            clear = "Show All", lambda: self._ask(**vars(self._query.cleared()))
            self.message.show_text("No token of this group matches.", action=clear)
        else:
            self.message.clear()

    def _open(self, id: int, _row: int) -> None:
        if self.shown:
            self._workspace.show_token(self.shown.table.tokenizer, id)
