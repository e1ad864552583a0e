"""Models that Ollama and LM Studio keep on this computer, by the names that those programs give them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.library.repository import is_model_file

PROGRAMS = {"ollama": "Ollama", "lmstudio": "LM Studio"}
"""By the prefix of a spec, as in "ollama:llama3.2:3b"."""

_UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)
_OLLAMA_SERVICE = Path("/usr/share/ollama/.ollama/models")  # where its Linux installer puts them
_OLLAMA_NOTE = (
    "Ollama may lay out chats by a template of its own. Chats here use the template in the GGUF file."
)


@dataclass(frozen=True)
class StoredModel:
    prefix: str
    name: str
    path: Path
    notes: tuple[str, ...] = ()

    @property
    def spec(self) -> str:
        return f"{self.prefix}:{self.name}"


def models() -> list[StoredModel]:
    """Of two with one name, the first in each program's order of folders is listed."""
    found: dict[str, StoredModel] = {}
    for model in (*_in_ollama(), *_in_lm_studio()):
        found.setdefault(model.spec, model)
    return list(found.values())


def find(spec: str) -> StoredModel | None:
    """The model of this spec or name. As in Ollama, a name without a tag means the tag "latest"."""
    wanted = {spec.casefold(), f"{spec.casefold()}:latest"}
    return next((each for each in models() if wanted & {each.spec.casefold(), each.name.casefold()}), None)


def require(spec: str) -> StoredModel:
    if model := find(spec):
        return model
    prefix, _, name = spec.partition(":")
    names = [model.name for model in models() if model.prefix == prefix]
    advice = f"It has {', '.join(names[:8])}." if names else "None of its models were found."
    raise ExplorerError(f"{PROGRAMS[prefix]} has no model named {name!r} on this computer. {advice}")


def _in_ollama() -> Iterator[StoredModel]:
    """A manifest at manifests/HOST/OWNER/MODEL/TAG names the blob that is the GGUF file."""
    chosen = os.environ.get("OLLAMA_MODELS")
    for root in [Path(chosen)] if chosen else [Path.home() / ".ollama" / "models", _OLLAMA_SERVICE]:
        for manifest in _listed(root / "manifests", "*/*/*/*"):
            name = (
                "/".join(manifest.parts[-4:-1]).removeprefix("registry.ollama.ai/").removeprefix("library/")
            )
            with suppress(*_UNREADABLE):
                for layer in json.loads(manifest.read_bytes())["layers"]:
                    blob = root / "blobs" / layer["digest"].replace(":", "-")
                    if layer["mediaType"] == "application/vnd.ollama.image.model" and blob.is_file():
                        yield StoredModel("ollama", f"{name}:{manifest.name}", blob, (_OLLAMA_NOTE,))


def _in_lm_studio() -> Iterator[StoredModel]:
    """Each is a folder OWNER/MODEL, of GGUF files or, for MLX, of a Hugging Face model's files."""
    for root in _lm_studio_folders():
        for folder in _listed(root, "*/*"):
            name = "/".join(folder.parts[-2:])
            files = [path for path in _listed(folder, "*") if is_model_file(path.name)]
            for path in files:
                yield StoredModel("lmstudio", name if len(files) == 1 else f"{name}/{path.name}", path)
            if not files and _listed(folder, "tokenizer*"):
                yield StoredModel("lmstudio", name, folder)


def _lm_studio_folders() -> Iterator[Path]:
    homes = [Path.home() / ".lmstudio", Path.home() / ".cache" / "lm-studio"]
    with suppress(*_UNREADABLE):
        homes.insert(0, Path((Path.home() / ".lmstudio-home-pointer").read_text("utf-8").strip()))
    for home in homes:
        with suppress(*_UNREADABLE):
            yield Path(json.loads((home / "settings.json").read_bytes())["downloadsFolder"])
        yield home / "models"


def _listed(folder: Path, pattern: str) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.glob(pattern))
    return []
