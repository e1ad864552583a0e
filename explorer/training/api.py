"""`explorer.train` and `explorer.prune`."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.textfile import STANDARD_INPUT
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, TrainingOptions
from explorer.training.run import Training
from explorer.training.weights import by_path

_JUDGED = 100  # the first so many items say whether they are paths or texts
_MANY = 10  # more folders than people type, and more words than they put in a name
_LONGEST_PATH = 1024
_SENTENCE = re.compile(r"\S\s+\S+\s+\S+[.!?।]\s*\Z|[。！？]")
_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w{0,7}\s*\Z")


def train(
    paths: str | Path | Iterable[str | Path] = (),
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
    column: str | Sequence[str] | None = None,
    texts: Iterable[str] | None = None,
    weights: Mapping[str | Path, float] | Sequence[float] | None = None,
    scripts: str | Iterable[str] = (),
) -> Tokenizer:
    """Learn a vocabulary from files and folders. Neither their order nor `threads` changes the result.

    vocab_size        tokens in all, with those of `extend`; or `merges`, for that many new merges
    pattern           "gpt2", "cl100k", "o200k" or another name; "digits", "whitespace", "none"; or a regex
    style             BPE as "byte-level", "subword-nmt" or "sentencepiece-bpe"; "wordpiece" (by frequency)
                      or "wordpiece-likelihood"; or "unigram"
    min_frequency     no rarer pair is merged; by default 1, and 2 in the subword-nmt and unigram styles
    max_token_length  no new token is longer, in bytes or, in a character-level vocabulary, in characters
    special_tokens    get ids of their own, and are cut out of the text before it is counted
    extend            a vocabulary from `explorer.load` to go on from; every id of it stays, and so does its
                      split unless `pattern` names another than the default
    scripts           new tokens of an extension hold only these, such as "Devanagari"
    encoding          of the files; detected if not given
    column            the column or JSON field to learn from, or several; without it, text is read whole
    texts             strings to learn from, one a line. They may also be passed in place of `paths`, if they
                      cannot be taken for names of files; where they could, there is an error or a warning
    weights           how many times each source counts: one for each path, or by file or folder (others 1)

    If the pairs run out, the result is smaller than asked for. That, a guessed encoding and files passed over
    each give a warning, and a line in the result's `notes`.
    """
    if extend is not None and not isinstance(extend, Tokenizer):
        raise ExplorerError(f"`extend` takes a Tokenizer: pass explorer.load({extend!r}).")
    corpus = _corpus(paths, texts, column, encoding)
    options = TrainingOptions(
        vocab_size, merges, pattern, style, min_frequency, max_token_length, _names(special_tokens), extend,
        _names(scripts),
    )  # fmt: skip
    return _finished(Training(corpus, options, weights=by_path(weights, corpus.paths), threads=threads))


def prune(
    tokenizer: Tokenizer,
    paths: str | Path | Iterable[str | Path] = (),
    vocab_size: int = DEFAULT_SIZE,
    *,
    threads: int | None = None,
    encoding: str | None = None,
    column: str | Sequence[str] | None = None,
    texts: Iterable[str] | None = None,
    weights: Mapping[str | Path, float] | Sequence[float] | None = None,
) -> Tokenizer:
    """The vocabulary cut down to the `vocab_size` tokens that the corpus needs most, with new ids.

    The alphabet and the special tokens stay, so any text still encodes. The corpus is given as to `train`.
    """
    if not isinstance(tokenizer, Tokenizer):
        raise ExplorerError(f"`prune` takes a Tokenizer first: pass explorer.load({tokenizer!r}).")
    corpus, options = _corpus(paths, texts, column, encoding), TrainingOptions(vocab_size, prune=tokenizer)
    return _finished(Training(corpus, options, weights=by_path(weights, corpus.paths), threads=threads))


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _finished(training: Training) -> Tokenizer:
    history = training.finish()
    for message in filter(None, (*history.notes, history.shortfall)):
        warnings.warn(message, stacklevel=3)
    return history.tokenizer()


def _corpus(
    paths: str | Path | Iterable[str | Path],
    texts: Iterable[str] | None,
    column: str | Sequence[str] | None,
    charset: str | None,
) -> Corpus:
    items = iter([paths] if isinstance(paths, str | os.PathLike) else paths)
    head = list(islice(items, _JUDGED))
    if texts is None and not column and not isinstance(paths, str) and _are_texts(head):
        return Corpus(strings=chain(head, items))  # type: ignore[arg-type]
    if not all(isinstance(each, str | os.PathLike) for each in head):
        raise TypeError("train takes paths, or texts that are str. For a dataset, pass its column of text.")
    return Corpus(
        (*head, *items), column, charset=charset, strings=[texts] if isinstance(texts, str) else texts
    )


def _are_texts(items: list[str | Path]) -> bool:
    """Whether strings given in place of paths are texts. A doubt gives an error or a warning."""
    strings = [each for each in items if isinstance(each, str)]
    named = [each for each in strings if each == STANDARD_INPUT or os.path.lexists(each)]
    if len(strings) < len(items) or len(named) == len(strings):
        return False
    named = [each for each in named if any(map(str.isalnum, each))]  # a line "." names a folder by chance
    certain = any(map(_is_prose, strings))
    if certain and named:
        raise ExplorerError(
            f"{named[0]!r} names a file or folder, but other items read as texts. Pass only paths, or "
            "pass texts as texts=."
        )
    if certain or named:
        return certain
    phrases = [each for each in strings if (" " in each or not each.isascii()) and not _PATH.search(each)]
    if len(strings) < _MANY or not phrases:
        missing = next(each for each in strings if not os.path.lexists(each))
        raise ExplorerError(
            f"Cannot read {missing!r}: no such file. If these are texts, pass them as texts=."
        )
    warnings.warn(
        f"The strings name no files, so they are learned from as texts: {phrases[0]!r}, and so on. Pass "
        "them as texts= to say so.",
        stacklevel=4,
    )
    return True


def _is_prose(text: str) -> bool:
    """Whether nobody would give a file this name."""
    if "\n" in text.strip() or len(text) > _LONGEST_PATH:
        return True
    return not _PATH.search(text) and (len(text.split()) >= _MANY or bool(_SENTENCE.search(text)))
