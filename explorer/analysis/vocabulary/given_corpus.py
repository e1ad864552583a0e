"""Turns the corpus arguments of `explorer.audit` and `explorer.diff` into a `Corpus`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from explorer.corpus.source import Corpus

PathName = str | os.PathLike[str]


def given_corpus(
    corpus: PathName | Iterable[PathName] | None,
    column: str | Sequence[str] | None,
    lines: bool,
    encoding: str | None,
) -> Corpus | None:
    paths = tuple(map(Path, [corpus] if isinstance(corpus, str | os.PathLike) else corpus or ()))
    return Corpus(paths, column, lines=lines, charset=encoding) if paths else None
