"""From what a user calls a vocabulary to a `Tokenizer`. Importing this loads neither numpy nor the core."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.storage import resource
from explorer.library import own

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

DEFAULTS = ("builtin-english", "builtin-multilingual")


class NotDownloaded(ExplorerError):
    """The vocabulary would have to be downloaded, and the user has not asked for that."""


def title(spec: str | Path) -> str:
    """What to call a vocabulary before it has loaded."""
    if spec in DEFAULTS:
        return f"Explorer {str(spec).removeprefix('builtin-').title()} (ours)"
    return Path(spec).name.removeprefix(own.PREFIX)


def load(
    spec: str | Path, *, pattern: str | None = None, progress: Progress = silent, download: bool = True
) -> "Tokenizer":
    """Open a vocabulary by catalogue name, Hub id, file or folder."""
    from explorer import formats
    from explorer.core.baselines import BASELINES

    if isinstance(spec, str):
        if spec in BASELINES:
            return BASELINES[spec]()
        if spec in DEFAULTS:
            path = resource(f"vocabularies/{spec.removeprefix('builtin-')}.json")
            return replace(formats.read(path), name=title(spec))
        if kept := own.find(spec):
            return replace(formats.read(kept.path), name=kept.name, notes=kept.notes)
    return formats.read(Path(spec), pattern=pattern)
