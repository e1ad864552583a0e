"""The vocabularies that the picker and `vocabularies` list, search and remove. Never uses the network."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.storage import disk_errors
from explorer.core.notes import CountNote
from explorer.library import catalogue, copies, hub_cache, openai, own, stores
from explorer.library.catalogue import Entry, Provider, simplified
from explorer.library.loading import locate
from explorer.library.repository import Repository


class Status(StrEnum):
    READY = "ready"
    DOWNLOAD = "download"
    GATED = "gated"  # a download that needs the user to have accepted terms and signed in
    PRIVATE = "not public"


@dataclass(frozen=True)
class Choice:
    """One vocabulary in the list. It is `removable` if it is the user's own, or we downloaded it."""

    spec: str
    title: str
    detail: str
    group: str
    status: Status = Status.READY
    removable: bool = False
    entry: Entry | None = None


def _repository_choice(repository: Repository, detail: str, group: str) -> Choice:
    snapshot = hub_cache.find(repository)
    ready = snapshot or (str(repository) == openai.GPT2 and openai.cached_gpt2())
    if snapshot and isinstance(snapshot.doubt, CountNote):
        ready, detail = False, "Only some of its files are on this computer"
    status = Status.READY if ready else Status.DOWNLOAD
    return Choice(
        str(repository), str(repository), detail, group, status, hub_cache.is_downloaded(repository)
    )


def _entry_choice(entry: Entry) -> Choice:
    choice = Choice(entry.name, entry.title, entry.about or entry.source, entry.group, entry=entry)
    match entry.provider:
        case Provider.PRIVATE:
            return replace(choice, status=Status.PRIVATE)
        case Provider.OPENAI:
            status = Status.READY if openai.cached(entry.source) else Status.DOWNLOAD
            return replace(choice, status=status, removable=openai.download_path(entry.source).exists())
        case Provider.HUB if copies.find(entry):
            return replace(choice, removable=True)
        case Provider.HUB:
            found = _repository_choice(Repository(entry.source), "", "")
            status = Status.GATED if entry.gated and found.status == Status.DOWNLOAD else found.status
            return replace(choice, status=status, removable=found.removable)
    return choice


def choices() -> tuple[list[Choice], list[str]]:
    """The choices, group by group, and a message for each of the user's own that is unreadable."""
    kept, problems = own.vocabularies()
    yours = [Choice(each.spec, each.name, f"{each.size:,} tokens", "Yours", removable=True) for each in kept]
    catalogued = {entry.source for entry in catalogue.entries()}
    local = [
        _repository_choice(repository, "From the Hugging Face Hub", "On this computer")
        for repository in hub_cache.repositories()
        if repository.id not in catalogued
    ]
    local += [
        Choice(str(path), path.name, "GGUF file in your Hugging Face cache", "On this computer")
        for path in hub_cache.model_files()
    ]
    local += [
        Choice(model.spec, model.name, f"In {stores.PROGRAMS[model.prefix]}", "On this computer")
        for model in stores.models()
    ]
    listed = [_entry_choice(entry) for entry in catalogue.entries()]
    return [*yours, *listed, *local], problems


def search(available: Sequence[Choice], query: str) -> list[Choice]:
    """The choices that fit, best first, and then the file or Hub id that the query itself may be."""
    query = query.strip()
    if not query:
        return list(available)
    ranked = [(rank, choice) for choice in available if (rank := _rank(choice, query)) is not None]
    found = [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])]
    if ranked and min(rank for rank, _ in ranked) == 0:
        return found
    try:
        location = locate(query)
    except ExplorerError:
        return found
    if isinstance(location, Repository):
        return [*found, _repository_choice(location, "Look for this id on the Hugging Face Hub", "Hub")]
    if isinstance(location, Path) and os.path.lexists(location):
        return [
            Choice(str(location.absolute()), location.absolute().name, str(location.absolute()), "File"),
            *found,
        ]
    return found


def _rank(choice: Choice, query: str) -> int | None:
    """0 for one of its names, 1 for the start of one, 2 where every word is somewhere in it."""
    entry = choice.entry
    spellings = (choice.spec, choice.title, *((entry.source, *entry.aliases) if entry else ()))
    names = [simplified(name.rstrip("*")) for name in spellings]
    if simplified(query) in names or (entry and entry.answers_to(query)):
        return 0
    if any(name.startswith(simplified(query)) for name in names):
        return 1
    everything = "\n".join([*names, simplified(choice.detail), simplified(choice.group)])
    return 2 if all(simplified(word) in everything for word in query.split()) else None


def remove(spec: str) -> None:
    """Delete one of the user's own vocabularies, or our download of another. No other file is touched."""
    location = locate(spec)
    copy = copies.copy_path(location) if isinstance(location, Entry) else None
    if isinstance(location, Entry) and location.provider == Provider.HUB:
        location = Repository(location.source)
    if isinstance(location, own.OwnVocabulary):
        own.remove(location.name)
    elif isinstance(location, Repository) and hub_cache.is_downloaded(location):
        hub_cache.remove(location)
    elif not (copy and copy.exists()):
        raise ExplorerError(
            f"{spec} is neither one of your own vocabularies nor one that was downloaded here."
        )
    if copy:
        with disk_errors("remove", copy):
            copy.unlink(missing_ok=True)
