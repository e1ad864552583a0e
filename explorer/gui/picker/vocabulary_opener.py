"""Open a vocabulary off the GUI thread, and ask for the pattern of a rank file that we do not know."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QWidget

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.base.progress import Progress
from explorer.gui.state.worker import Task
from explorer.gui.state.workspace import VOCABULARY_TOPIC, Slot, VocabularySpec, Workspace

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

Opened = Callable[["Tokenizer", VocabularySpec], object]


def open_vocabulary(workspace: Workspace, slot: Slot, spec: str) -> None:
    """Put a vocabulary in a slot, downloading it if need be. If that fails, the slot keeps what it had."""
    workspace.notify("", topic=VOCABULARY_TOPIC)
    start_opening(workspace, workspace.loader(slot), spec, partial(workspace.set_vocabulary, slot))


def start_opening(
    workspace: Workspace,
    task: Task,
    spec: str,
    opened: Opened,
    pattern: str | None = None,
    failed: Callable[[ExplorerError], object] | None = None,
) -> None:
    """Open `spec` on `task`, whose progress bar says what is being opened."""
    from explorer.library.loading import canonical, load, load_answered, title

    def work(progress: Progress) -> "tuple[Tokenizer, VocabularySpec]":
        if pattern:
            return load_answered(spec, pattern, progress=progress)[0], VocabularySpec(canonical(spec))
        return load(spec, progress=progress), VocabularySpec(canonical(spec))

    def report(error: ExplorerError) -> None:
        if isinstance(error, PatternNeeded):
            ask_for_pattern(workspace, task, spec, opened, str(error))
        else:
            workspace.notify(str(error), "error", VOCABULARY_TOPIC)

    task.setObjectName(f"Opening {title(spec)}")
    task.start(work, lambda result: opened(*result), failed or report)


def ask_for_pattern(workspace: Workspace, task: Task, spec: str, opened: Opened, why: str = "") -> None:
    """The dialog stays until its answer has opened the file, so a faulty regex is mended in place."""
    from explorer.gui.picker.pattern_dialog import PatternDialog
    from explorer.library.loading import title

    owner = workspace.parent()
    dialog = PatternDialog(
        title(spec), why, owner if isinstance(owner, QWidget) else QApplication.activeWindow()
    )

    def accept(tokenizer: "Tokenizer", origin: VocabularySpec) -> None:
        dialog.accept()
        opened(tokenizer, origin)

    dialog.answered.connect(
        lambda pattern: start_opening(workspace, task, spec, accept, pattern, dialog.refuse)
    )
    dialog.rejected.connect(task.cancel)
    dialog.open()
