"""Opens a vocabulary from its spec: a name, Hub id or path. Importing this does not load numpy."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import Cancelled, ExplorerError, PatternNeeded
from explorer.base.progress import Progress, silent
from explorer.base.storage import resource
from explorer.core.notes import CountNote, noted
from explorer.formats.registry import ALL_NAMES
from explorer.library import catalogue, copies, hub, hub_cache, openai, own, stores
from explorer.library.catalogue import Entry, Provider
from explorer.library.hub_cache import Snapshot
from explorer.library.own import OwnVocabulary
from explorer.library.repository import Repository
from explorer.library.stores import StoredModel

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

VocabularyLocation = Entry | OwnVocabulary | Repository | StoredModel | Path

# A mistyped path must not be sent to the Hub as an id, nor taken for a model's name.
_SUFFIXES = {Path(name).suffix for name in ALL_NAMES}
_SUFFIXES.add(".vocab")  # no format, but SentencePiece writes one beside each model
_FILE_NAME = re.compile(rf"(?i).*({'|'.join(map(re.escape, _SUFFIXES - {''}))})|" + r"[.~/\\].*|.*[/\\]")


class NotDownloaded(ExplorerError):
    """The vocabulary would have to be downloaded, and the user has not asked for that."""


def locate(spec: str | os.PathLike[str]) -> VocabularyLocation:
    """What a spec names. As in transformers, a vocabulary file or folder comes before any other meaning."""
    path = Path(os.path.expanduser(spec))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if not isinstance(spec, str):
        return path
    if spec.startswith(own.PREFIX):
        return own.require(spec)
    if ":" in spec and spec.partition(":")[0] in stores.PROGRAMS:
        return stores.require(spec)
    if not spec.strip() or "\0" in spec:
        raise ExplorerError(f"{spec!r} is not a name. Give one such as gpt2, a Hub id or a file.")
    entry = None if _FILE_NAME.fullmatch(spec) else catalogue.find(spec)
    if entry and (entry.provider in (Provider.BUILTIN, Provider.BASELINE) or not _holds_vocabulary(path)):
        return entry
    if os.path.lexists(path):
        return path
    if kept := own.find(spec):
        return kept
    # A bare owner/name is always a Hub id, although LM Studio's names look the same.
    if (":" in spec or "/" not in spec) and (stored := stores.find(spec)):
        return stored
    repository = Repository.parse(spec)
    if repository and (spec != repository.id or not _FILE_NAME.fullmatch(spec)):
        return repository
    if _FILE_NAME.fullmatch(spec) or "/" in spec or os.sep in spec:
        return path
    meant = catalogue.similar(spec)
    advice = f"Did you mean {' or '.join(meant)}?" if meant else "A Hub id is written owner/name."
    raise ExplorerError(f"There is no vocabulary or file named {spec!r}. {advice}")


def _holds_vocabulary(path: Path) -> bool:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return os.path.lexists(path)
    from explorer.formats.folder import main_file

    try:
        return bool(main_file(path))
    except (ExplorerError, OSError):
        return False


def canonical(spec: str | os.PathLike[str]) -> str:
    """The spec in its standard form (catalogue name, Hub id or absolute path), fit to store and compare."""
    try:
        location = locate(spec)
    except ExplorerError:
        return os.fspath(spec)
    if isinstance(location, Path):
        return str(location.absolute())
    if isinstance(location, Repository):
        return str(location)
    return location.name if isinstance(location, Entry) else location.spec


def title(spec: str | os.PathLike[str]) -> str:
    """What to call a vocabulary before it has loaded."""
    try:
        location = locate(spec)
    except ExplorerError:
        return os.fspath(spec).removeprefix(own.PREFIX)
    if isinstance(location, Repository):
        return str(location)
    return location.title if isinstance(location, Entry) else location.name


def load(
    spec: str | os.PathLike[str],
    *,
    pattern: str | None = None,
    progress: Progress = silent,
    download: bool = True,
) -> "Tokenizer":
    """Open a vocabulary by catalogue name, Hub id, file or folder.

    What is not on this computer is downloaded, once, unless `download` is false. `progress(done, total)`
    follows the download, then the reading. `pattern` says how an unknown rank file splits text; for any other
    vocabulary it gives a variant, labelled as one.
    """
    tokenizer, used = _Loader(pattern, progress, download).run(spec)
    return tokenizer.with_pattern(pattern) if pattern and not used else tokenizer


def load_answered(
    spec: str, pattern: str, *, progress: Progress = silent, download: bool = True
) -> tuple["Tokenizer", bool]:
    """`load`, with the user's answer to `PatternNeeded`, which is remembered. Says whether it was needed."""
    tokenizer, used = _Loader(pattern, progress, download).run(spec)
    if used:
        own.remember_pattern(used, pattern)
    return tokenizer, bool(used)


class _Loader:
    """One call of `load`."""

    def __init__(self, pattern: str | None, progress: Progress, download: bool) -> None:
        self.pattern, self.progress, self.download = pattern, progress, download
        self.pattern_file_hash = ""

    def run(self, spec: str | os.PathLike[str]) -> tuple["Tokenizer", str]:
        """The tokenizer and, if it came from a file that needed the pattern, that file's hash."""
        location = locate(spec)
        if isinstance(location, Path):
            tokenizer = self._read(location)
            copies.keep(Path(tokenizer.source.location), tokenizer.source.sha256)
        elif isinstance(location, StoredModel):
            tokenizer = noted(self._read(location.path, location.name), *location.notes)
        elif isinstance(location, OwnVocabulary):
            tokenizer = own.restored(location, self._read(location.path))
        elif isinstance(location, Repository):
            tokenizer = self._from_hub(location, str(location))
        else:
            tokenizer = replace(self._from_catalogue(location), name=location.title)
        return tokenizer, self.pattern_file_hash

    def _read(self, path: Path, name: str | None = None) -> "Tokenizer":
        from explorer import formats

        read = partial(formats.read, path, name=name, progress=self.progress)
        try:
            tokenizer = read()
        except PatternNeeded:
            # Only the reader knows the hash: of a GGUF file, it is the header's.
            tokenizer = read(pattern=self.pattern or "none")
            self.pattern_file_hash = tokenizer.source.sha256
            if self.pattern:
                return tokenizer
            if remembered := own.remembered_pattern(self.pattern_file_hash):
                return read(pattern=remembered)
            raise
        # A GGUF file that names no split opens without a pattern, but one given for it earlier still holds.
        remembered = own.remembered_pattern(tokenizer.source.sha256)
        return read(pattern=remembered) if remembered else tokenizer

    def _from_catalogue(self, entry: Entry) -> "Tokenizer":
        from explorer.core.baselines import BASELINES

        match entry.provider:
            case Provider.BASELINE:
                return BASELINES[entry.source]()
            case Provider.BUILTIN:
                tokenizer = self._read(resource(f"vocabularies/{entry.source}"))
                note = (
                    "Trained by this project as an example. No model uses it, so its counts are no model's."
                )
                return noted(_with_location(tokenizer, "built in"), note)
            case Provider.OPENAI:
                if (path := openai.cached(entry.source)) is None:
                    self._require_download_allowed(entry.title)
                    path = openai.fetch(entry.source, self.progress)
                return self._read(path, entry.source)
            case Provider.HUB:
                return self._from_hub_entry(entry)
            case Provider.PRIVATE:
                raise ExplorerError(f"{entry.title}'s tokenizer is not public. {entry.about}")

    def _from_hub_entry(self, entry: Entry) -> "Tokenizer":
        repository = Repository(entry.source)
        if (copy := copies.find(entry)) and not hub_cache.find(repository):
            return _with_location(self._read(copy, entry.title), "a copy of a file that you opened")
        tokenizer = self._from_hub(repository, entry.title)
        if not entry.stand_in:
            return tokenizer
        # The other model's way of laying out chats is no guide to this one's.
        return noted(replace(tokenizer, chat_template=None, chat_templates={}), CountNote(entry.stand_in))

    def _from_hub(self, repository: Repository, name: str) -> "Tokenizer":
        snapshot = hub_cache.find(repository)
        if snapshot is None and str(repository) == openai.GPT2 and (files := openai.cached_gpt2()):
            with openai.gpt2_folder(files) as folder:
                return _with_location(self._read(folder, name), "tiktoken's cache")
        if snapshot is None:
            self._require_download_allowed(name)
            snapshot = hub.fetch(repository, self.progress)
        elif snapshot.doubt:
            snapshot = self._completed(repository, snapshot)
        place = "/".join(filter(None, ("huggingface.co", repository.id, snapshot.selection.target)))
        tokenizer = noted(self._read(snapshot.path, name), snapshot.doubt)
        return _with_location(tokenizer, f"{place} at commit {snapshot.commit[:10]}")

    def _completed(self, repository: Repository, snapshot: Snapshot) -> Snapshot:
        """With the files that it lacks; or else as it is, with the reason added to its note."""
        advice = "Choose it again to download the rest."
        if self.download:
            try:
                return hub.fetch(repository, self.progress, snapshot)
            except Cancelled:
                raise
            except ExplorerError as error:
                advice = f"It could not be completed. {error}"
        return replace(snapshot, doubt=type(snapshot.doubt)(f"{snapshot.doubt} {advice}"))

    def _require_download_allowed(self, name: str) -> None:
        if not self.download:
            raise NotDownloaded(f"{name} is not on this computer. Choose it again to download it.")


def _with_location(tokenizer: "Tokenizer", location: str) -> "Tokenizer":
    return replace(tokenizer, source=replace(tokenizer.source, location=location))
