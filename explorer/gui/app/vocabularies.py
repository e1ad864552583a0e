"""Opens a new window's vocabularies: those named, those stored or, at first, real ones on this computer."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.picker.vocabulary_opener import start_opening
from explorer.gui.state.workspace import VOCABULARY_TOPIC, Entry, Slot, VocabularySpec, Workspace
from explorer.library import DEFAULTS

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_PREFERRED = ("o200k_base", "cl100k_base")
_MOST_TRIES = 6


def open_at_start(
    workspace: Workspace,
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
        _open_extras(workspace, pattern, *specs[len(Slot) :])
    elif stored:
        _restore_extras(workspace, *filter(None, stored[len(Slot) :]))


def _find_real(progress: Progress) -> tuple[Entry | None, VocabularySpec | None]:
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
            found = Entry(load(spec, download=False), VocabularySpec(spec))
            return found, VocabularySpec(following) if following else None
    return None, None


def _start_with(workspace: Workspace, found: tuple[Entry | None, VocabularySpec | None]) -> None:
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


def _open_extras(workspace: Workspace, pattern: str | None, *specs: str) -> None:
    for spec in specs:
        start_opening(workspace, workspace.worker.task(workspace), spec, workspace.add_extra, pattern)


def _restore_extras(workspace: Workspace, *origins: VocabularySpec) -> None:
    """All in one task, so that they keep their order and appear together."""

    def work(progress: Progress) -> "list[Tokenizer | ExplorerError]":
        from explorer.library.loading import load

        results: list[Tokenizer | ExplorerError] = []
        for origin in origins:
            progress(0, 0)
            try:
                results.append(load(origin.spec, pattern=origin.pattern, download=False))
            except ExplorerError as error:
                results.append(error)
        return results

    def done(results: "list[Tokenizer | ExplorerError]") -> None:
        workspace.unopened = []
        for origin, result in zip(origins, results, strict=True):
            if not isinstance(result, ExplorerError):
                workspace.add_extra(result, origin)
        if errors := [str(result) for result in results if isinstance(result, ExplorerError)]:
            workspace.notify(" ".join(errors), "error", VOCABULARY_TOPIC)

    if origins:
        workspace.worker.task(workspace).start(work, done)
