"""A weight for each source, so that a small language is not drowned by a large one."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.textfile import PIPED_NAME, STANDARD_INPUT

LIGHTEST, HEAVIEST = 0.001, 10_000
_ONE = 1_000  # weights are kept in thousandths, so that all counts are whole numbers


def by_path(
    weights: Mapping[str | Path, float] | Sequence[float] | None, paths: Sequence[str | Path]
) -> Mapping[str | Path, float] | None:
    """Weights that are listed in the order of the paths, as a mapping."""
    if weights is None or isinstance(weights, Mapping):
        return weights
    if not isinstance(weights, Iterable) or len(weights) != len(paths):
        raise ExplorerError(
            f"Give a list with a weight for each of the {counted(len(paths), 'path')}, or a dict by path."
        )
    mapping = dict(zip(paths, weights, strict=True))
    for path, weight in zip(paths, weights, strict=True):
        if mapping[path] is not weight and mapping[path] != weight:
            raise ExplorerError(f"{path} has two weights. Give it one.")
    return mapping


class SourceWeights:
    """A file has its own weight, or else that of the nearest folder above it that has one, or else 1."""

    def __init__(self, weights: Mapping[str | Path, float], sources: Iterable[str | Path]) -> None:
        self._weights: dict[Path, int] = {}
        self._unused: dict[Path, str] = {}
        places = list(map(_place, sources))
        for name, weight in weights.items():
            if isinstance(weight, bool) or not isinstance(weight, Real) or not LIGHTEST <= weight <= HEAVIEST:
                raise ExplorerError(
                    f"The weight of {name} must be a number from {LIGHTEST} to {HEAVIEST:,}, not {weight!r}."
                )
            path = _place(name)
            related = any(path.is_relative_to(place) or place.is_relative_to(path) for place in places)
            if not related or not (str(name) == STANDARD_INPUT or path.exists()):
                raise ExplorerError(f"{name} has a weight, but is not in the corpus. Check its name.")
            if self._weights.setdefault(path, round(weight * _ONE)) != round(weight * _ONE):
                raise ExplorerError(f"{name} has two weights. Give it one.")
            self._unused[path] = str(name)

    def of(self, file: str) -> int:
        """In thousandths. `file` is a document's, as the corpus reader names it."""
        if file != PIPED_NAME and not os.path.lexists(file):
            return _ONE  # a text in memory
        path = _place(STANDARD_INPUT if file == PIPED_NAME else file)
        weighted = [place for place in (path, *path.parents) if place in self._weights]
        for place in weighted:
            self._unused.pop(place, None)
        return self._weights[weighted[0]] if weighted else _ONE

    def check_all_used(self) -> None:
        for name in self._unused.values():
            raise ExplorerError(f"{name} has a weight, but no text was read from it. Leave the weight out.")


def _place(name: str | Path) -> Path:
    """Links are not followed, so that a file stays under the folder in which it was found."""
    return Path(os.path.normpath(Path(name).absolute()))
