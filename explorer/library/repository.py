"""Names a model on the Hugging Face Hub, and picks the files of it that hold its tokenizer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from explorer.base.errors import ExplorerError
from explorer.formats.registry import holds_weights, merges_name, names_vocabulary

_WORD = r"\w[\w.-]{0,95}"
_ID = rf"(?P<id>{_WORD}/{_WORD})"
_REVISION = r"(?P<revision>refs/(?:pr|convert|heads|tags)/[^/]+|[^/]+)"
_PATH = r"(?:/(?P<path>.*?))?/?"
_HOST = r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/"
_FORMS = (
    rf"{_HOST}{_ID}/(?:tree|blob|resolve|raw|blame|commits?)/{_REVISION}{_PATH}",
    rf"{_HOST}{_ID}(?:/|/(?:discussions|settings|tree|commits)(?:/.*)?)?",
    rf"hf://(?:models/)?{_ID}(?:@{_REVISION})?{_PATH}",
    rf"{_ID}(?:@(?P<revision>.+))?",
)
# These become names on disk, so they must stay inside the model's folder on every system.
_SAFE_REVISION = re.compile(rf"{_WORD}(?:/{_WORD})*", re.ASCII)
_SAFE_PART = r'(?!\.)[^\\/:*?"<>|\x00-\x1f]{1,200}'
_SAFE_PATH = re.compile(rf"{_SAFE_PART}(?:/{_SAFE_PART})*")
_NO_VOCABULARY = re.compile(r"mmproj|imatrix\.|(?<!00001)-of-\d")


@dataclass(frozen=True)
class WantedFiles:
    """The `files` to have, and which of them to open: `target` is a file, a folder, or "" for the top."""

    target: str
    files: list[str]


@dataclass(frozen=True)
class Repository:
    """`path` is a file or folder inside the repository, or empty for the whole of it."""

    id: str
    revision: str = "main"
    path: str = ""

    @classmethod
    def parse(cls, spec: str) -> "Repository | None":
        """From "owner/name", "owner/name@revision", an hf:// path, or the address of any of its pages."""
        is_address = re.match(rf"{_HOST}|hf://", spec)
        if is_address:
            spec = re.split(r"[?#]", spec.strip())[0]
            if kind := re.match(r"(dataset|space|collection|bucket)s/", spec[is_address.end() :]):
                raise ExplorerError(f"{spec} is a {kind[1]}, not a model. Give the address of a model.")
        if match := next(filter(None, (re.fullmatch(form, spec, re.ASCII) for form in _FORMS)), None):
            parts = {key: unquote(value) for key, value in match.groupdict().items() if value}
            found = cls(**parts)
            safe = _SAFE_REVISION.fullmatch(found.revision) and _SAFE_PATH.fullmatch(found.path or "top")
            if safe and not re.search(r"--|\.\.", found.id) and ".." not in found.revision:
                return found
        if is_address:
            raise ExplorerError(f"{spec} names no model. A model's address is huggingface.co/OWNER/NAME.")
        return None

    def __str__(self) -> str:
        """A spec that `parse` reads back."""
        if not self.path:
            return self.id if self.revision == "main" else f"{self.id}@{self.revision}"
        revision = "" if self.revision == "main" else f"@{quote(self.revision, safe='')}"
        return f"hf://{self.id}{revision}/{quote(self.path)}"

    def folder(self, cache: Path) -> Path:
        return cache / f"models--{self.id.replace('/', '--')}"

    def select(self, listing: Iterable[str]) -> WantedFiles | None:
        """What to open, of these files of the repository. None if `path` leads to no vocabulary.

        A file that holds no vocabulary, or is its folder's main one, stands for the folder.
        """
        from explorer.formats.folder import choose_files

        names = sorted(filter(_SAFE_PATH.fullmatch, listing))
        is_file, last = self.path in names, PurePosixPath(self.path).name
        folder = self.path.removesuffix(last).rstrip("/") if is_file else self.path
        prefix = f"{folder}/" if folder else ""
        inside = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
        chosen = [prefix + name for name in choose_files(inside)]
        if is_file and holds_weights(last):
            return WantedFiles(self.path, [self.path])
        is_main = any(self.path == name or _are_a_pair(self.path, name) for name in chosen[:1])
        if is_file and names_vocabulary(last) and not is_main:
            others = [name for name in inside if not names_vocabulary(name) or _are_a_pair(name, last)]
            files = [prefix + name for name in choose_files([last, *others])]
            return WantedFiles(self.path, list(dict.fromkeys([self.path, *files])))
        if chosen:
            return WantedFiles(folder, chosen)
        whole_models = [prefix + name for name in inside if is_model_file(name)]
        return WantedFiles(whole_models[0], whole_models[:1]) if whole_models else None


def is_model_file(name: str) -> bool:
    """Whether it is a whole model with its vocabulary: a GGUF file, or the first of one's parts."""
    return holds_weights(name) and not _NO_VOCABULARY.search(PurePosixPath(name).name)


def _are_a_pair(one: str, other: str) -> bool:
    return merges_name(one) == other or merges_name(other) == one
