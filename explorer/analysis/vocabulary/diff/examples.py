"""Finds texts to which two vocabularies give different ids."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.vocabulary.diff.difference import Example, Pair, boxed_token
from explorer.base.progress import Progress
from explorer.base.storage import resource
from explorer.core.tokenizer import Tokenizer

TRIED = 300  # candidates for one example

# Short texts, each aimed at one thing that patterns and normalizers disagree on; the plainest come first.
PROBES = (
    "Hello world", "1234567", "in 2024", "camelCase", "I'm here", "I'M HERE", "(hello)", "a.b,c",
    "a   b", " lead", "trail ", "a\n\nb", "end.\n", "a\tb", "a\r\nb", "a \n b", "x;\n/y", "$5+x=y",
    "snake_case", "café", "cafe\u0301", "ﬁ ①", "ＡＢＣ", "你好世界", "abc你好", "ひらがなカタカナ",
    "नमस्ते", "ที่นี่", "한국어", "a\u00a0b", "a\u200bb", "a\x07b", "“q” ``q''", "🙂🙂",
    "İΣ", "½ ٣٤٥٦", "ｶﾞ", "\U00020000\ue000",
)  # fmt: skip
SEARCHED = "every token, every character, runs of white space, and samples in 24 languages"
_JOINERS = (" ", "  ", "\n", "\r\n", "\t", "a", "A", "1", ".", "'", "'s", "é", "你")
_LONG_RUNS = (3, 17, 101, 300)  # WordPiece gives up on a word of over 100 characters
_BLOCK = 64  # characters that are tried in one text


def ids_of(tokenizer: Tokenizer, text: str, **options: Any) -> list[int]:
    return list(tokenizer.encode(text, **options).ids.tolist())


def as_ids(tokenizer: Tokenizer, text: str) -> str:
    return str(ids_of(tokenizer, text))


def as_tokens(tokenizer: Tokenizer, text: str, **options: Any) -> str:
    return " ".join(boxed_token(tokenizer, id) for id in ids_of(tokenizer, text, **options))


def example(pair: Pair, texts: Iterable[str], show: Callable[[Tokenizer, str], str]) -> Example | None:
    """The first text that gets different ids and that `show` also shows differently."""
    for text in islice(filter(None, texts), TRIED):
        a, b = (show(each, text) for each in pair)
        if a != b and ids_of(pair[0], text) != ids_of(pair[1], text):
            return Example(text, a, b)
    return None


def cut_differently(pair: Pair, texts: Iterable[str]) -> Example | None:
    def differs(text: str) -> bool:
        return not np.array_equal(pair[0].encode(text).ends, pair[1].encode(text).ends)

    return example(pair, filter(differs, islice(texts, TRIED)), as_tokens)


def token_texts(tokenizer: Tokenizer, ids: Iterable[Any]) -> Iterator[str]:
    """The text of each token, except those that hold only part of a character."""
    for id in ids:
        with suppress(UnicodeDecodeError):
            yield tokenizer.token_bytes(int(id)).decode()


def changed(pair: Pair, texts: Sequence[str] | Sequence[bytes], **options: Any) -> NDArray[np.bool_]:
    """For each text, whether its ids differ."""
    a, b = (each.encode_batch(texts, **options) for each in pair)
    differs: NDArray[np.bool_] = a.counts != b.counts
    ours, theirs = (each.ids[np.repeat(~differs, each.counts)] for each in (a, b))
    owners = np.repeat(np.flatnonzero(~differs), a.counts[~differs])
    differs[owners[ours != theirs]] = True
    return differs


def search(pair: Pair, likely: Sequence[str], progress: Progress) -> Example | None:
    """Look through `likely`, then `SEARCHED`, for ordinary text whose ids differ. It takes seconds."""
    for texts in chain([likely] if likely else [], _families(pair)):
        progress(0, 0)
        if (found := changed(pair, texts, parse_special=False)).any():
            text = _shortened(pair, texts[int(found.argmax())])
            a, b = (
                f"{as_tokens(each, text, parse_special=False)} = {ids_of(each, text, parse_special=False)}"
                for each in pair
            )
            return Example(text, a, b)
    return None


def _families(pair: Pair) -> Iterator[Sequence[str]]:
    """Lists of texts to try, the most everyday first."""
    samples = [resource("general-sample.txt"), *sorted(resource("parallel").glob("*.txt"))]
    yield [*PROBES, *(line for path in samples for line in path.read_text("utf-8").splitlines(True))]
    yield [a + b + c for a in _JOINERS for b in _JOINERS for c in ("", *_JOINERS)]
    yield [joiner * times + end for joiner in _JOINERS for times in _LONG_RUNS for end in ("", "a")]
    tokens = (token_texts(each, np.flatnonzero(each.vocabulary.kinds)) for each in pair)
    spellings = list(dict.fromkeys(text for texts in tokens for text in texts))
    yield spellings
    yield [text.strip() + following for text, following in zip(spellings, spellings[::-1], strict=True)]
    points = np.r_[0:0xD800, 0xE000:0x110000].astype("<u4")
    for part in np.array_split(points, 16):
        characters = part.tobytes().decode("utf-32-le")
        yield ["a ".join(characters[at : at + _BLOCK]) for at in range(0, len(characters), _BLOCK)]


def _shortened(pair: Pair, text: str) -> str:
    """A part of the text whose ids still differ, found by cutting ever less from either end."""
    cut = len(text) // 2
    while cut:
        parts = [text[:-cut], text[cut:]]
        found = changed(pair, parts, parse_special=False)
        if found.any():
            text = parts[int(found.argmax())]
        cut = min(cut, len(text) // 2) if found.any() else cut // 2
    return text
