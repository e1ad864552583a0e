"""The tokens that a model's weights suggest are under-trained."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenu

from explorer.analysis.vocabulary.audit.embeddings import TensorNeeded, weights_beside
from explorer.analysis.vocabulary.audit.undertrained import CAVEAT, Ranking, rank_tokens
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.base.errors import ExplorerError
from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.base.report import Table, one_line
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.reports.vocabulary_choice import VocabularyChoice
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import captioned, choice, menu_button
from explorer.gui.widgets.labels import label, literal, named, tooltip
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.plot import Plot

_WEIGHTS = "vocabulary.weights"  # by where the vocabulary is from: a path, and perhaps a tensor
_MOST_REMEMBERED = 50
_MARKED = 100
_OTHER_DOTS = 4000
_HINT = (
    "Choose the weights of {}, above: a safetensors file, or a folder of them. Only the embedding is read, "
    "to rank the tokens that training hardly touched. Weights are never downloaded."
)


class _NoWeights(ExplorerError):
    """None were chosen, and none lie beside the vocabulary."""


class ScorePlot(Plot):
    """Shows whether the suspects stand apart from the rest, which a list cannot."""

    picked = Signal(int)  # a place among the suspects

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Score of each token", "Id")
        self.setToolTip("Click to select the nearest suspect")
        self._ranking: Ranking | None = None
        self.clicked.connect(self._pick)

    def show_ranking(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self.redraw()

    def select(self, place: int | None) -> None:
        if self._ranking:
            ids = self._ranking.suspects[[] if place is None else [place]]
            self.ring.setData(ids, self._ranking.scores[ids])

    def draw(self) -> None:
        if (ranking := self._ranking) is None:
            return
        scores, suspects, others = ranking.scores, ranking.order[:_MARKED], np.sort(ranking.order[_MARKED:])
        every = -(-len(others) // _OTHER_DOTS) or 1
        sample, colors = others[::every], theme.colors()
        self.dots(sample, scores[sample], theme.faded(colors.faint, 0.5), 3)
        self.dots(suspects, scores[suspects], theme.faded(colors.error, 0.8), 4)  # a vocabulary's may be grey
        self.add_to_legend(f"The first {len(suspects)}", "●", colors.error)
        self.add_to_legend(
            "The others" if every == 1 else f"One in {every:,} of the others", "●", colors.faint
        )
        self.set_titles("Id", ranking.measure)
        top = float(scores[ranking.order[int(0.999 * (len(ranking.order) - 1))]]) or 1
        self.setRange(xRange=(0, len(scores)), yRange=(min(0, float(scores[suspects[0]])), top), padding=0.03)

    def _pick(self, x: float, y: float) -> None:
        if self._ranking:
            ids = self._ranking.suspects
            self.picked.emit(self.nearest(x, y, ids, self._ranking.scores[ids]))


class UndertrainedView(ReportView):
    """Uses the weights that the user chose for the vocabulary, or else any that lie beside its file."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Under-trained tokens", "Reading the embedding")
        self.result: Ranking | None = None
        self.vocabulary = VocabularyChoice()
        menu = QMenu(self)
        for title, ask in (("File…", self._ask_file), ("Folder…", self._ask_folder)):
            menu.addAction(title, menu_action(self, "File", f"Open Weights from a {title}", ask).trigger)
        self.weights = named(menu_button("Choose", menu), "Weights")
        self.tensor = choice("Tensor of the embedding", characters=24)
        self.tensor.setPlaceholderText("Choose the embedding…")
        self.tensor.activated.connect(lambda: self.choose(self._kept()[0], self.tensor.currentText()))
        self.caveat, self.warning = label(CAVEAT, "heading", wrap=True), Message()
        self.table, self.scores = ReportTable("Most likely to be under-trained"), ScorePlot(workspace)
        self.table.setToolTip("Double-click a token, or press Enter, to open it in Merges")
        self.table.selectionModel().currentRowChanged.connect(
            lambda: self.scores.select(self.table.current_row())
        )
        self.table.enter_pressed.connect(self._open)
        self.table.doubleClicked.connect(self._open)
        self.scores.picked.connect(self.table.select)
        panes = splitter(workspace, "undertrained.panes", (self.table, 560), (self.scores, 680), share=True)
        column(self.caveat, self.warning, (panes, 1), self.notes, on=self.results)
        which = captioned("Vocabulary", self.vocabulary, "Any vocabulary in the bar")
        self.lay_out_under(
            row(which, label("Weights", "muted"), self.weights, self.tensor, None, self.export_button)
        )
        self.add_csv_export("Whole Ranking", "undertrained", self._whole_ranking)
        self.export_menu.addAction(self.scores.export_action)
        self.refresher.listen(
            workspace.vocabulary_changed, workspace.extras_changed, self.vocabulary.activated
        )

    def choose(self, path: str, tensor: str = "") -> None:
        """The weights of the vocabulary on show."""
        if path and self.vocabulary.chosen:
            name, preferences = self._origin(), self.workspace.preferences
            others = [each for each in preferences.get(_WEIGHTS, {}).items() if each[0] != name]
            preferences.set(_WEIGHTS, dict([*others[-_MOST_REMEMBERED:], (name, [path, tensor])]))
            self.refresher.invalidate()

    def refresh(self) -> None:
        tokenizer, self.result = self.vocabulary.offer(self.workspace.compared()), None
        chosen, tensor = self._kept()
        self._name_weights(Path(chosen) if chosen else None)
        self.tensor.hide()
        if tokenizer is None:
            self.show_nothing("Choose a vocabulary.")
            return

        def work(progress: Progress) -> Ranking:
            if not (path := Path(chosen) if chosen else weights_beside(tokenizer)):
                raise _NoWeights(_HINT.format(tokenizer.label))
            return rank_tokens(VocabularyTable.of(tokenizer), path, tensor or None, progress)

        self.run(work, self._show)

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, _NoWeights):
            self.show_nothing(str(error))
            return
        super().fail(error)
        if isinstance(error, TensorNeeded) and error.names and self._kept()[0]:
            self.tensor.clear()
            self.tensor.addItems(error.names)
            self.tensor.show()

    def _origin(self) -> str:
        """Not just its name or hash, which a fine-tune with other weights often shares with its base."""
        tokenizer = self.vocabulary.chosen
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
        self.choose(QFileDialog.getOpenFileName(self, "Choose the Model's Weights", filter=kinds)[0])

    def _ask_folder(self) -> None:
        self.choose(QFileDialog.getExistingDirectory(self, "Choose the Model's Folder"))
