"""Reads the arguments that `explorer.compare`, `explorer.audit` and `explorer.diff` share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from explorer.base.progress import Progress
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.library.loading import load

PathName = str | os.PathLike[str]
PathNames = PathName | Iterable[PathName]


def given_tokenizer(vocabulary: Tokenizer | PathName, progress: Progress) -> Tokenizer:
    return vocabulary if isinstance(vocabulary, Tokenizer) else load(vocabulary, progress=progress)


def given_paths(paths: PathNames | None) -> tuple[Path, ...]:
    if paths is None:
        return ()
    return tuple(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def given_corpus(
    corpus: PathNames | None, column: str | Sequence[str] | None, lines: bool, encoding: str | None
) -> Corpus | None:
    paths = given_paths(corpus)
    return Corpus(paths, column, lines=lines, charset=encoding) if paths else None
