"""The tokens that a model's weights suggest are under-trained."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from explorer.analysis.vocabulary.audit.embeddings import TensorNeeded, weights_beside
from explorer.analysis.vocabulary.audit.undertrained import CAVEAT, Ranking, rank_tokens
from explorer.analysis.vocabulary.merge_table import MergeTable
from explorer.base.errors import ExplorerError
from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.base.report import Table, one_line
from explorer.core.tokenizer import Tokenizer
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.merges.length_plot import Dots, nearest
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import captioned, choice
from explorer.gui.widgets.labels import label, literal, tooltip
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.plot import Plot

# isort: split
import pyqtgraph as pg

_WEIGHTS = "vocabulary.weights"  # by where the vocabulary is from: a path, and perhaps a tensor
_MOST_REMEMBERED = 50
_MARKED = 100
_OTHER_DOTS = 4000
_HINT = (
    "Choose the weights of {}, above: a safetensors file, or a folder of them. Only the embedding is read, "
    "to rank the tokens that training hardly touched. Weights are never downloaded."
)


class ScorePlot(Plot):
    """Shows whether the suspects stand apart from the rest, which a list cannot."""

    picked = Signal(int)  # a place among the suspects

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Score of each token", "Id", "")
        self.setToolTip("Click to select the nearest suspect")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._ranking: Ranking | None = None
        self._others, self._suspects, self.ring = Dots(), Dots(), pg.ScatterPlotItem(size=11, brush=None)
        for item in (self._others, self._suspects, self.ring):
            self.addItem(item, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._pick)
        theme.on_change(self._draw)

    def show_ranking(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._draw()

    def select(self, place: int | None) -> None:
        if self._ranking:
            ids = self._ranking.suspects[[] if place is None else [place]]
            self.ring.setData(ids, self._ranking.scores[ids], pen=self.pen(theme.colors().text))

    def _draw(self) -> None:
        if (ranking := self._ranking) is None:
            return
        scores, suspects, others = ranking.scores, ranking.order[:_MARKED], np.sort(ranking.order[_MARKED:])
        every = -(-len(others) // _OTHER_DOTS) or 1
        color = self.color_of(ranking.table.tokenizer.label)
        self._others.show_dots(
            others[::every], scores[others[::every]], self.pen(theme.faded(theme.colors().faint, 0.5), 3)
        )
        self._suspects.show_dots(suspects, scores[suspects], self.pen(theme.faded(color, 0.8), 4))
        self.ring.setPen(self.pen(theme.colors().text))
        rest = "the others" if every == 1 else f"one in {every:,} of the others"
        self.set_titles(f"Id (in colour: the first {len(suspects)}; grey: {rest})", ranking.measure)
        top = float(scores[ranking.order[int(0.999 * (len(ranking.order) - 1))]]) or 1
        self.setRange(xRange=(0, len(scores)), yRange=(min(0, float(scores[suspects[0]])), top), padding=0.03)

    def _pick(self, event: Any) -> None:
        if self._ranking and event.button() == Qt.MouseButton.LeftButton:
            ids = self._ranking.suspects
            self.picked.emit(nearest(self, event, ids, self._ranking.scores[ids]))


class UndertrainedView(ReportView):
    """Uses the weights that the user chose for the vocabulary, or else any that lie beside its file."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Under-trained tokens", "Under-trained tokens")
        self.plot.export_action.setVisible(False)
        self.result: Ranking | None = None
        self._compared: list[Tokenizer] = []
        self.vocabulary = choice("Vocabulary of the weights", characters=18)
        self.weights = QPushButton()
        self.weights.setAccessibleName("Weights")
        menu = QMenu(self.weights)
        for title, ask in (("File…", self._ask_file), ("Folder…", self._ask_folder)):
            menu.addAction(title, menu_action(self, "File", f"Open Weights from a {title}", ask).trigger)
        self.weights.setMenu(menu)
        self.tensor = choice("Tensor of the embedding", characters=24)
        self.tensor.setPlaceholderText("Choose the embedding…")
        self.tensor.activated.connect(lambda: self.choose(self._kept()[0], self.tensor.currentText()))
        self.caveat, self.warning = label(CAVEAT, "heading", wrap=True), Message()
        self.notes = label(role="muted", wrap=True, selectable=True)
        self.table, self.scores = ReportTable("Most likely to be under-trained"), ScorePlot(workspace)
        self.table.setToolTip("Double-click a token, or press Enter, to open it in Merges")
        self.table.selectionModel().currentRowChanged.connect(
            lambda: self.scores.select(self.table.current_row())
        )
        self.table.enter_pressed.connect(self._open)
        self.table.doubleClicked.connect(self._open)
        self.scores.picked.connect(lambda place: self.table.selectRow(self.table.model().rows.index(place)))  # type: ignore[attr-defined]
        panes = splitter(workspace, "undertrained.panes", (self.table, 560), (self.scores, 680), share=True)
        column(self.caveat, self.warning, (panes, 1), self.notes, on=self.results)
        which = captioned("Vocabulary", self.vocabulary, "Any vocabulary in the bar")
        self.lay_out_under(
            row(which, label("Weights", "muted"), self.weights, self.tensor, None, self.export_button)
        )
        self.progress.set_caption("Reading the embedding")
        self.add_csv_export("Whole ranking", "undertrained", self._whole_ranking)
        self._exports.addAction(self.scores.export_action)
        self.refresher.listen(
            workspace.vocabulary_changed, workspace.extras_changed, self.vocabulary.activated
        )

    def choose(self, path: str, tensor: str = "") -> None:
        """The weights of the vocabulary on show."""
        if path and self._compared:
            name, preferences = self._origin(), self.workspace.preferences
            others = [each for each in preferences.get(_WEIGHTS, {}).items() if each[0] != name]
            preferences.set(_WEIGHTS, dict([*others[-_MOST_REMEMBERED:], (name, [path, tensor])]))
            self.refresher.invalidate()

    def refresh(self) -> None:
        before = self._compared[self.vocabulary.currentIndex()] if self._compared else None
        first, self._compared, self.result = self._compared[:1], self.workspace.compared(), None
        compared = self._compared
        self.vocabulary.clear()
        self.vocabulary.addItems([each.label for each in compared])
        if before in compared and first == compared[:1]:
            self.vocabulary.setCurrentIndex(compared.index(before))
        chosen, tensor = self._kept()
        self._name_weights(Path(chosen) if chosen else None)
        self.tensor.hide()
        self.show_nothing("" if compared else "Choose a vocabulary.")
        if not compared:
            return
        tokenizer = compared[self.vocabulary.currentIndex()]

        def work(progress: Progress) -> Ranking | None:
            path = Path(chosen) if chosen else weights_beside(tokenizer)
            return rank_tokens(MergeTable.of(tokenizer), path, tensor or None, progress) if path else None

        def done(result: Ranking | None) -> None:
            if result is None:
                self.show_nothing(_HINT.format(tokenizer.label))
            else:
                self._show(result)
                self.pages.setCurrentWidget(self.results)
                self.export_button.setEnabled(True)

        self.refresher.run(work, done, self.fail)

    def fail(self, error: ExplorerError) -> None:
        super().fail(error)
        if isinstance(error, TensorNeeded) and error.names and self._kept()[0]:
            self.tensor.clear()
            self.tensor.addItems(error.names)
            self.tensor.show()

    def _origin(self) -> str:
        """Not just its name or hash, which a fine-tune with other weights often shares with its base."""
        tokenizer = self._compared[self.vocabulary.currentIndex()] if self._compared else None
        return f"{tokenizer.name}\n{tokenizer.source.location}" if tokenizer else ""

    def _kept(self) -> tuple[str, str]:
        """The path and the tensor that were chosen; either may be empty."""
        match self.workspace.preferences.get(_WEIGHTS, {}).get(self._origin()):
            case [str(path), str(tensor)]:
                return path, tensor
        return "", ""

    def _name_weights(self, path: Path | None) -> None:
        self.weights.setText(literal(one_line(path.name, 40)) if path else "Choose")
        self.weights.setToolTip(tooltip(str(path or "A safetensors file, or a folder of them")))

    def _show(self, result: Ranking) -> None:
        self.result = result
        self._name_weights(result.embedding.matrix.file)
        self.warning.show_text(" ".join(result.warnings), "warning")
        self.scores.show_ranking(result)
        self.table.show_table(result.report(result.suspects), visible)
        self.table.selectRow(0)
        self.notes.setText(" ".join(result.notes))

    def _whole_ranking(self) -> Table:
        assert self.result is not None  # the results, and their actions, are hidden while there are none
        return self.result.report(self.result.order)

    def _open(self) -> None:
        if self.result and (place := self.table.current_row()) is not None:
            self.workspace.show_token(self.result.table.tokenizer, int(self.result.suspects[place]))

    def _ask_file(self) -> None:
        kinds = "Safetensors (*.safetensors);;All files (*)"
        self.choose(QFileDialog.getOpenFileName(self, "Choose the model's weights", filter=kinds)[0])

    def _ask_folder(self) -> None:
        self.choose(QFileDialog.getExistingDirectory(self, "Choose the model's folder"))
