"""The pane that shows the selected token's merge tree, and the merges built on it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from explorer.analysis.explain.trees import tree_of
from explorer.analysis.vocabulary.table import Field, VocabularyTable
from explorer.base.phrases import counted
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.merges.rows import MergeView
from explorer.gui.widgets.chips import token_facts
from explorer.gui.widgets.images import export_action
from explorer.gui.widgets.labels import ElidedLabel, Paragraph, label
from explorer.gui.widgets.layouts import column, holding, splitter
from explorer.gui.widgets.merge_tree import MergeTree
from explorer.gui.widgets.message import empty_state

_PARENT_FIELDS = (Field.RANK, Field.LEFT, Field.RIGHT, Field.RESULT)
_HOLDER_FIELDS = (Field.ID, Field.TOKEN, Field.SCORE)


class Details(QStackedWidget):
    """Emits `opened` when one of its links is followed."""

    opened = Signal(int, int)  # id, and the rank of the merge to show or -1

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.title = ElidedLabel(role="title")
        self.facts = Paragraph("muted")
        self.tree = MergeTree()
        self.tree.setObjectName("mergeTree")
        self.tree.activated.connect(lambda id: self.opened.emit(id, -1))
        self.parents = MergeView("Merges built on the token")
        self.parents.setObjectName("builtOn")
        self.parents.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.parents.doubleClicked.disconnect()
        self.parents.clicked.connect(lambda index: self.parents.open_cell(index.siblingAtColumn(0)))
        self.parents.opened.connect(self.opened)
        self._heading = label(role="heading")
        self._preferences = workspace.preferences
        self._built_on = built_on = holding(column(self._heading, self.parents, gap=4))
        panes = splitter(
            workspace, "merges.details", (self.tree, 350), (built_on, 170), vertical=True, share=True
        )
        self.addWidget(empty_state("Select a row to see how its token is built, and what is built on it."))
        self.addWidget(holding(column(column(self.title, self.facts, gap=2), (panes, 1))))
        workspace.preferences.follow_zoom(self._zoom)
        export_action(self.tree, workspace, "Merge tree", self.tree.drawing, "Merge Tree")

    def clear(self) -> None:
        self.setCurrentIndex(0)
        self.tree.set_forest(None)

    def show_row(self, table: VocabularyTable, row: int) -> None:
        tokenizer, id, rank = table.tokenizer, int(table.ids[row]), int(table.ranks[row])
        text, *facts = token_facts(tokenizer, id)
        self.title.setText(f"“{text}”")
        self.facts.setText("\n".join(filter(None, [" · ".join(facts), table.remark(row)])))
        has_merges = table.merges.of_merges
        if has_merges:
            self.tree.set_forest(tokenizer, [tree_of(tokenizer.model, id, rank)])
            rows = table.built_on(id)
            self.parents.merges.show(table.merges, _PARENT_FIELDS, rows, None)
            heading = f"{counted(len(rows), 'merge') if len(rows) else 'No merge is'} built on it"
        else:
            rows = table.holding(row)
            fields = tuple(field for field in table.fields if field in _HOLDER_FIELDS)
            self.parents.merges.show(table, fields, rows, None)
            heading = f"Part of {counted(len(rows), 'longer token') if len(rows) else 'no other token'}"
        self._heading.setText(heading)
        self.parents.setAccessibleName(heading)
        self.tree.setVisible(has_merges)
        self._make_room()
        self.setCurrentIndex(1)

    def _zoom(self, factor: float) -> None:
        self.tree.set_scale(1.25 * factor)
        self._make_room()

    def _make_room(self) -> None:
        """In presentation mode a tree has the whole pane."""
        self._built_on.setVisible(self.tree.isHidden() or not self._preferences.presenting)
