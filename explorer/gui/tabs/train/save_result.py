"""The bar that keeps a trained vocabulary in the library, opens it in Compare, or exports it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from explorer import formats
from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.widgets.actions import ask_save_path, menu_action
from explorer.gui.widgets.labels import label, named, tooltip
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.message import Message
from explorer.library import own
from explorer.library.loading import load
from explorer.training import export_checks
from explorer.training.history import History

T = TypeVar("T")


class SaveBar(QWidget):
    def __init__(self, workspace: Workspace, message: Message) -> None:
        super().__init__()
        self._workspace, self._message = workspace, message
        self._history: History | None = None
        self._steps = 0
        self._task = workspace.worker.task(self)
        self._task.failed.connect(message.show_error)
        self._task.busy_changed.connect(self._enable)

        self.name = named(QLineEdit(), "Name of the vocabulary")
        self.name.returnPressed.connect(self.keep)
        self.keep_button, self.try_button, self.export_button = map(
            QPushButton, ("Keep in Library", "Try It", "Export")
        )
        self.keep_button.clicked.connect(lambda: self.keep())
        self.try_button.clicked.connect(self.try_out)
        self.try_button.setToolTip(tooltip("Make it vocabulary B, and open the Compare tab."))
        menu_action(self, "Vocabulary", "Keep the Trained Vocabulary in the Library", self.keep)
        menu_action(self, "Vocabulary", "Try the Trained Vocabulary in Compare", self.try_out)
        menu = QMenu(self)
        for format, export in formats.EXPORTS.items():
            ask = partial(self._ask_export, format)
            menu.addAction(f"{export.label}…", ask)
            menu_action(self, "Export", f"Trained Vocabulary as {export.label}…", ask)
        self.export_button.setMenu(menu)
        row(label("Name"), (self.name, 1), self.keep_button, self.try_button, self.export_button, on=self)
        self._enable()

    def set_result(self, history: History, steps: int) -> None:
        self._history, self._steps = history, steps
        base = history.options.extend
        size = history.size(steps)
        self.name.setPlaceholderText(f"{base.name} + {size - history.size(0)}" if base else f"Trained {size}")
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
            text += " The base's chat template is not kept with it." if had_template else ""
            self._message.show_text(text, "good", ("Use as A", use))

        name = self._name
        base = None if self._history is None else self._history.options.extend
        had_template = base is not None and base.chat_template
        self._with_result(work, done)

    def try_out(self) -> None:
        def done(tokenizer: Tokenizer) -> None:
            self._workspace.add_variant(tokenizer)
            self._workspace.set_vocabulary(Slot.B, tokenizer)
            self._workspace.show_tab("Compare")

        self._with_result(lambda tokenizer: replace(tokenizer, variant="not kept"), done)

    def show_token(self, id: int) -> None:
        self._with_result(
            lambda tokenizer: replace(tokenizer, variant="not kept"),
            lambda tokenizer: self._workspace.show_token(tokenizer, id),
        )

    def export(self, path: Path, format: str, overwrite: bool = False) -> None:
        """The save dialog has asked about overwriting `path`, but not any file written beside it."""

        def work(tokenizer: Tokenizer) -> str:
            written = formats.write(tokenizer, path, format=format, overwrite=True)
            left_out = export_checks.left_out(tokenizer, format)
            caveat = f" This format does not store {left_out}." if left_out else ""
            return f"Wrote {tokenizer.vocabulary.size:,} tokens to {' and '.join(map(str, written))}.{caveat}"

        beside = [other for other in formats.export_paths(path, format) if other != path and other.exists()]
        if beside and not overwrite:
            replace_it = ("Replace It", lambda: self.export(path, format, True))
            self._message.show_text(f"{beside[0]} exists, so nothing was written.", "warning", replace_it)
        else:
            self._with_result(work, lambda report: self._message.show_text(report, "good"))

    def _ask_export(self, format: str) -> None:
        def ask(refusal: str | None) -> None:
            export = formats.EXPORTS[format]
            name = format if format.endswith(".json") else f"vocabulary{export.suffix}"
            if refusal:
                self._message.show_error(refusal)
            elif path := ask_save_path(
                self, "Export the Vocabulary", name, f"{export.label} (*{export.suffix})"
            ):
                self.export(path, format)

        self._with_result(lambda tokenizer: export_checks.refusal(tokenizer, format), ask)

    @property
    def _name(self) -> str:
        return " ".join(self.name.text().split()) or self.name.placeholderText()

    def _with_result(self, work: Callable[[Tokenizer], T], done: Callable[[T], object]) -> None:
        history, steps, name = self._history, self._steps, self._name
        if history is not None and not self._task.busy:
            self._task.start(lambda _: work(replace(history.tokenizer(steps), name=name)), done)

    def _enable(self) -> None:
        for action in self.actions():
            action.setEnabled(self._history is not None and not self._task.busy)
