"""`explorer.train`."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import Corpus
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, TrainingOptions
from explorer.training.run import Training


def train(
    paths: str | Path | Iterable[str | Path],
    vocab_size: int = DEFAULT_SIZE,
    pattern: str = DEFAULT_PATTERN,
    threads: int | None = None,
    *,
    merges: int | None = None,
    style: str = DEFAULT_STYLE,
    min_frequency: int | None = None,
    max_token_length: int | None = None,
    special_tokens: str | Iterable[str] = (),
    extend: Tokenizer | None = None,
    encoding: str | None = None,
    column: str | None = None,
) -> Tokenizer:
    """Learn a BPE vocabulary from files and folders. Neither their order nor `threads` changes the result.

    vocab_size        tokens in all, with those of `extend`; or `merges`, for that many new merges
    pattern           "gpt2", "cl100k", "o200k" or another name; "digits", "whitespace", "none"; or a regex
    style             "byte-level", or "subword-nmt" for characters with `</w>`
    min_frequency     no rarer pair is merged; by default 1, and 2 in the subword-nmt style
    max_token_length  no new token is longer, in bytes or, in a character-level vocabulary, in characters
    special_tokens    get ids of their own, and are cut out of the text before it is counted
    extend            a BPE vocabulary from `explorer.load` to go on from; every id and merge of it stays
    encoding          of the files; detected if not given
    column            the column or JSON field to learn from; without it, every file is read whole

    If the pairs run out, the result is smaller than asked for. That, a guessed encoding and files passed over
    each give a warning, and a line in the result's `notes`.
    """
    if extend is not None and not isinstance(extend, Tokenizer):
        raise ExplorerError(f"`extend` takes a Tokenizer: pass explorer.load({extend!r}).")
    files = (paths,) if isinstance(paths, str | os.PathLike) else tuple(paths)
    specials = (special_tokens,) if isinstance(special_tokens, str) else tuple(special_tokens)
    options = TrainingOptions(
        vocab_size, merges, pattern, style, min_frequency, max_token_length, specials, extend
    )
    history = Training(Corpus(files, column, charset=encoding), options, threads=threads).finish()
    for message in filter(None, (*history.notes, history.shortfall)):
        warnings.warn(message, stacklevel=2)
    return history.tokenizer()
