"""The table that merges stream into."""

from PySide6.QtCore import QObject

from explorer.base.phrases import visible
from explorer.gui.widgets.tables import ROOT, Column, RowsModel
from explorer.training.history import History

_LONGEST_SHOWN = 200


class LearnedModel(RowsModel[int]):
    """A row is the number of a merge within the run, from 0."""

    def __init__(self, parent: QObject) -> None:
        columns: list[Column[int]] = [
            Column("#", lambda row: row + 1, ","),
            Column("Pair", lambda row: self._pair(row, "left", "right"), mono=True),
            Column("Token", lambda row: self._text(self._history.result(row)), mono=True),
            Column(
                "Tied with",
                lambda row: self._pair(row, "rival_left", "rival_right"),
                mono=True,
                help="The next pair in line, where it occurred just as often.",
            ),
            Column("Count", lambda row: self._field(row, "count"), ",", help="How often the pair occurred."),
        ]
        super().__init__(columns, parent)
        self._history: History

    def begin(self, history: History) -> None:
        self.set_rows(range(0))
        self._history = history

    def grow(self, history: History) -> None:
        """Rows are inserted, not reset, so that the view keeps its place."""
        self._history = history
        if len(history) > len(self.rows):
            self.beginInsertRows(ROOT, len(self.rows), len(history) - 1)
            self.rows = range(len(history))
            self.endInsertRows()

    def _field(self, row: int, name: str) -> int:
        return int(self._history.learned[name][row])

    def _text(self, id: int) -> str:
        return visible(self._history.spellings[id][:_LONGEST_SHOWN].decode(errors="backslashreplace"))

    def _pair(self, row: int, *fields: str) -> str | None:
        ids = [self._field(row, name) for name in fields]
        return " ".join(map(self._text, ids)) if ids[0] >= 0 else None
