"""The bar that opens a trained vocabulary in Compare, keeps it in the library, or exports it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QPushButton, QWidget

from explorer import formats
from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import BarEntry, Slot, VocabularySpec, Workspace
from explorer.gui.tabs.train.result import color_numbers
from explorer.gui.widgets.actions import ask_save_path, menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import named
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress
from explorer.library import own
from explorer.library.loading import load
from explorer.training import export_checks
from explorer.training.comparison import RunComparison

T = TypeVar("T")
_UNSAVED = "not kept"


class SaveBar(QWidget):
    def __init__(self, workspace: Workspace, message: Message) -> None:
        super().__init__()
        self._workspace, self._message = workspace, message
        self._result: RunComparison | None = None
        self._steps: tuple[int, ...] = ()  # of each run
        self._place = 0  # of the run to save
        self._task = workspace.worker.task(self)
        self._task.failed.connect(message.show_error)
        self._task.busy_changed.connect(self._enable)

        self.name = named(QLineEdit(), "Name of the vocabulary")
        self.name.setToolTip("The name under which it is kept in your library")
        self.name.setFixedWidth(self.fontMetrics().averageCharWidth() * 24)
        self.name.returnPressed.connect(self.keep)
        self.compare_button = button("Open in Compare", self.compare)
        self.keep_button = button("Save to Library", self.keep)
        menu_action(self, "Vocabulary", "Save the Trained Vocabulary to the Library", self.keep)
        menu_action(self, "Vocabulary", "Open the Trained Vocabulary in Compare", self.compare)
        menu = QMenu(self)
        labels = {name: export.label for name, export in formats.EXPORTS.items()}
        for format, title in ({formats.FOLDER: "Model folder for transformers"} | labels).items():
            ask = partial(self._ask_export, format)
            menu.addAction(f"{title}…", ask)
            menu_action(self, "Export", f"Trained Vocabulary: {title}…", ask)
        self.export_button = QPushButton("Export")
        self.export_button.setMenu(menu)
        saving = TaskProgress(self._task, "Building the vocabulary", cancellable=False)
        row(self.compare_button, self.name, self.keep_button, self.export_button, saving, on=self, gap=6)
        self._enable()

    def set_result(self, result: RunComparison, steps: tuple[int, ...], place: int) -> None:
        self._result, self._steps, self._place = result, steps, place
        self.name.setPlaceholderText(result.runs[place].name(steps[place]))
        self.compare_button.setToolTip(
            "Put every kind at this size first in the bar, and open the Compare tab."
            if len(steps) > 1
            else "Make it vocabulary B, and open the Compare tab."
        )
        self._enable()

    def keep(self, overwrite: bool = False) -> None:
        def work(tokenizer: Tokenizer) -> tuple[Tokenizer, str] | None:
            if not overwrite and own.find(tokenizer.name):
                return None
            try:
                spec = own.keep(tokenizer, tokenizer.name, overwrite=overwrite)
            except ExplorerError as error:
                raise ExplorerError(
                    export_checks.refusal(tokenizer, "tokenizer.json") or str(error)
                ) from error
            return load(spec), spec

        def done(result: tuple[Tokenizer, str] | None) -> None:
            if result is None:
                text = f"Your library already has “{name}”. Choose another name, or replace it."
                self._message.show_text(
                    text, "warning", ("Replace It", lambda: self.keep(self._name == name))
                )
                return
            kept, spec = result
            for slot in Slot:
                if self._workspace.origin(slot) == VocabularySpec(spec):
                    self._workspace.set_vocabulary(slot, kept, VocabularySpec(spec))
            use = partial(self._workspace.set_vocabulary, Slot.A, kept, VocabularySpec(spec))
            text = f"“{name}” is in your library, with {kept.vocabulary.size:,} tokens."
            self._message.show_text(text, "good", ("Use as A", use))

        name = self._name
        self._with_result(work, done)

    def compare(self) -> None:
        result, workspace = self._result, self._workspace
        if result is None or self._task.busy:
            return
        chosen = [(run, steps, run.name(steps)) for run, steps in zip(result.runs, self._steps, strict=True)]
        chosen[self._place] = (*chosen[self._place][:2], self._name)

        def work(_: object) -> list[Tokenizer]:
            return [
                replace(run.history.tokenizer(at), name=name, variant=_UNSAVED) for run, at, name in chosen
            ]

        def done(made: list[Tokenizer]) -> None:
            for tokenizer, color in zip(made, color_numbers(workspace, result), strict=True):
                workspace.add_variant(tokenizer)
                workspace.colors.numbers[tokenizer.label] = color
            if len(made) > 1:
                stay = [
                    each
                    for each in workspace.entries()
                    if each.tokenizer and each.tokenizer.variant != _UNSAVED
                ]
                workspace.arrange([*map(BarEntry, made), *stay])
            else:
                if base := result.runs[0].history.options.base:
                    workspace.set_vocabulary(Slot.A, base)
                workspace.set_vocabulary(Slot.B, made[0])
            workspace.show_tab("Compare", "Text")

        self._task.start(work, done)

    def show_token(self, id: int) -> None:
        self._with_result(
            lambda tokenizer: replace(tokenizer, variant=_UNSAVED),
            lambda tokenizer: self._workspace.show_token(tokenizer, id),
        )

    def export(self, path: Path, format: str, overwrite: bool = False) -> None:
        """The save dialog has asked about overwriting `path`, but not any file written beside it."""

        def work(tokenizer: Tokenizer) -> str:
            written = formats.write(tokenizer, path, format=format, overwrite=True)
            left_out = export_checks.left_out(tokenizer, format)
            caveat = f" This format does not store {left_out}." if left_out else ""
            where = path if format == formats.FOLDER else " and ".join(map(str, written))
            wrote = f"Wrote {tokenizer.vocabulary.size:,} tokens to {where}.{caveat}"
            return " ".join([wrote, *formats.cautions(tokenizer, format, written)])

        present = [other for other in formats.export_paths(path, format) if other != path and other.exists()]
        if present and not overwrite:
            replace_it = ("Replace It", lambda: self.export(path, format, True))
            self._message.show_text(f"{present[0]} exists, so nothing was written.", "warning", replace_it)
        else:
            self._with_result(work, lambda report: self._message.show_text(report, "good"))

    def _ask_export(self, format: str) -> None:
        def ask(refusal: str | None) -> None:
            if refusal:
                self._message.show_error(refusal)
            elif path := self._ask_path(format):
                self.export(path, format)

        self._with_result(lambda tokenizer: export_checks.refusal(tokenizer, format), ask)

    def _ask_path(self, format: str) -> Path | None:
        if format == formats.FOLDER:
            folder = QFileDialog.getExistingDirectory(self, "Choose or Make a Folder for the Tokenizer")
            return Path(folder) if folder else None
        export = formats.EXPORTS[format]
        name = next((each for each in export.names if "*" not in each), f"vocabulary{export.suffix}")
        return ask_save_path(self, "Export the Vocabulary", name, f"{export.label} (*{export.suffix})")

    @property
    def _name(self) -> str:
        return " ".join(self.name.text().split()) or self.name.placeholderText()

    def _with_result(self, work: Callable[[Tokenizer], T], done: Callable[[T], object]) -> None:
        if self._result and not self._task.busy:
            history, steps = self._result.runs[self._place].history, self._steps[self._place]
            name = self._name
            self._task.start(lambda _: work(replace(history.tokenizer(steps), name=name)), done)

    def _enable(self) -> None:
        for action in self.actions():
            action.setEnabled(self._result is not None and not self._task.busy)
