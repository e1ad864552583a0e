"""Opens a new window's vocabularies: those named, those stored or, at first, real ones on this computer."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.picker import VocabularyBar
from explorer.gui.picker.vocabulary_opener import start_opening
from explorer.gui.state.worker import Task
from explorer.gui.state.workspace import VOCABULARY_TOPIC, BarEntry, Slot, VocabularySpec, Workspace
from explorer.library import DEFAULTS

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_PREFERRED = ("o200k_base", "cl100k_base")
_MOST_TRIES = 6


def open_at_start(
    workspace: Workspace,
    bar: VocabularyBar,
    specs: Sequence[str],
    pattern: str | None,
    stored: list[VocabularySpec | None] | None,
) -> None:
    """`stored` holds nothing on first launch. Nothing but `specs` is downloaded."""
    if not specs and not any(stored or ()):
        if not workspace.tokenizer(Slot.A) and not workspace.loader(Slot.A).busy:
            workspace.loader(Slot.A).start(_find_real, partial(_start_with, workspace))
        else:
            _restore(workspace, Slot.B, None)
        return
    for place, slot in enumerate(Slot):
        if place < len(specs):
            opened = partial(workspace.set_vocabulary, slot)
            start_opening(workspace, workspace.loader(slot), specs[place], opened, pattern)
        elif not stored or specs or place < len(stored):  # a B that the user removed stays removed
            _restore(workspace, slot, stored[place] if stored and place < len(stored) else None)
    if specs:
        workspace.unopened = []
        _open_extras(workspace, bar, pattern, *specs[len(Slot) :])
    elif workspace.unopened:
        _restore_extras(workspace, bar.add.task_for_opening())


def _find_real(progress: Progress) -> tuple[BarEntry | None, VocabularySpec | None]:
    """A model's vocabulary that opens without a download, and the next one to try for B."""
    from explorer.library.catalogue import Provider
    from explorer.library.choices import Status, choices
    from explorer.library.loading import load

    specs = [
        choice.spec
        for choice in choices()[0]
        if choice.status == Status.READY
        and not (choice.entry and choice.entry.provider in (Provider.BUILTIN, Provider.BASELINE))
        and choice.group != "Yours"
    ]
    specs = list(dict.fromkeys([*(spec for spec in _PREFERRED if spec in specs), *specs]))[:_MOST_TRIES]
    for spec, following in zip(specs, [*specs[1:], None], strict=False):
        progress(0, 0)
        with suppress(ExplorerError):  # nobody asked for it, so the next one will do
            found = BarEntry(load(spec, download=False), VocabularySpec(spec))
            return found, VocabularySpec(following) if following else None
    return None, None


def _start_with(workspace: Workspace, found: tuple[BarEntry | None, VocabularySpec | None]) -> None:
    real, second = found
    if real and real.tokenizer:
        workspace.set_vocabulary(Slot.A, real.tokenizer, real.origin)
    else:
        _restore(workspace, Slot.A, None)
    _restore(workspace, Slot.B, second, quietly=True)


def _restore(
    workspace: Workspace, slot: Slot, origin: VocabularySpec | None, *, quietly: bool = False
) -> None:
    default = DEFAULTS[list(Slot).index(slot)]

    def fall_back(error: ExplorerError) -> None:
        if not quietly:
            text = f"{error} Vocabulary {slot.value} is a built-in one for now."
            workspace.notify(text, "warning", VOCABULARY_TOPIC)
        workspace.load(slot, default)

    if workspace.tokenizer(slot) is None and not workspace.loader(slot).busy:
        origin = origin or VocabularySpec(default)
        workspace.load(slot, origin.spec, origin.pattern, fall_back, download=False)


def _open_extras(workspace: Workspace, bar: VocabularyBar, pattern: str | None, *specs: str) -> None:
    """One after another, so that they keep their order."""
    if specs:
        task, once = bar.add.task_for_opening(), Qt.ConnectionType.SingleShotConnection
        start_opening(workspace, task, specs[0], workspace.add_extra, pattern)
        task.busy_changed.connect(lambda: _open_extras(workspace, bar, pattern, *specs[1:]), once)


def _restore_extras(workspace: Workspace, task: Task) -> None:
    """One after another, so that they keep their order. They stay stored until they have been tried."""
    errors: list[str] = []

    def work(origin: VocabularySpec, progress: Progress) -> "Tokenizer":
        from explorer.library.loading import load

        return load(origin.spec, pattern=origin.pattern, progress=progress, download=False)

    def start() -> None:
        if workspace.unopened:
            task.setObjectName(f"Opening {Path(workspace.unopened[0].spec).name}")
            task.start(partial(work, workspace.unopened[0]), opened, failed)

    def opened(tokenizer: "Tokenizer") -> None:
        workspace.add_extra(tokenizer, workspace.unopened.pop(0))
        start()

    def failed(error: ExplorerError) -> None:
        errors.append(str(error))
        workspace.notify(" ".join(errors), "error", VOCABULARY_TOPIC)
        skip()

    def skip() -> None:
        workspace.unopened.pop(0)
        start()

    task.cancelled.connect(skip)
    start()
