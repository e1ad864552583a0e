"""Differences in what encodes ordinary text: tokens, merges, the model, the split and the normalizer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.vocabulary.diff.difference import (
    NONE,
    Difference,
    Effect,
    Example,
    Pair,
    boxed,
    boxed_token,
    first_few,
)
from explorer.analysis.vocabulary.diff.examples import (
    PROBES,
    TRIED,
    as_ids,
    as_tokens,
    cut_differently,
    example,
    ids_of,
    token_texts,
)
from explorer.analysis.vocabulary.diff.tokens import TokenDiff, merge_alike
from explorer.base.phrases import counted
from explorer.core.stream import Step, Stream
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints

_OPTION_WORDS = {
    "whole_piece": "whole pieces looked up",
    "byte_level": "over bytes",
    "fuse_unknown": "unknown characters joined",
    "max_chars": "longest word",
    "sentencepiece": "scores summed as SentencePiece does",
}


def pipeline_differences(pair: Pair, tokens: TokenDiff, first_merge: int | None) -> Iterator[Difference]:
    yield from _moved(pair, tokens)
    yield from _one_sided(pair, tokens)
    yield from _merges(pair, tokens, first_merge)
    yield from _model(pair, tokens)
    yield from _kinds(pair, tokens)
    yield from _scores(pair, tokens)
    yield from _steps(pair, "pattern", "Split pattern", lambda each: each.splitters, _pieces)
    yield from _steps(pair, "normalizer", "Normalizer", lambda each: each.normalizers, _normalized)


def _of_text(kind: str, title: str, a: str, b: str, found: Example | None) -> Difference:
    return Difference(kind, title, a, b, found, Effect.TEXT if found else Effect.UNKNOWN)


def _is_special(tokenizer: Tokenizer, ids: Ints) -> NDArray[np.bool_]:
    """Which are special or unused. Ordinary text never gets those, so they are judged apart."""
    return np.isin(tokenizer.vocabulary.kinds[ids], (Kind.SPECIAL, Kind.UNUSED))


def _moved(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    if not len(tokens.moved[0]):
        return
    a, b = pair
    special = _is_special(a, tokens.moved[0]) & _is_special(b, tokens.moved[1])
    moved = tokens.moved if special.all() else [ids[~special] for ids in tokens.moved]
    partner = dict(zip(tokens.shared_a.tolist(), tokens.shared_b.tolist(), strict=True))

    def same_tokens(text: str) -> bool:
        return [partner.get(id) for id in ids_of(a, text)] == ids_of(b, text)

    texts = filter(same_tokens, ["Hello world", "the", *token_texts(a, moved[0][:TRIED])])
    ours, theirs = (
        f"{boxed_token(each, int(ids[0]))} is {ids[0]}" for each, ids in zip(pair, moved, strict=True)
    )
    found = example(pair, texts, as_ids)
    if special.all():
        title = f"{counted(len(special), 'special token')} moved"
        yield Difference("ids", title, ours, theirs, found, Effect.SPECIAL)
    else:
        yield _of_text("ids", f"{counted(len(special), 'id')} moved", ours, theirs, found)


def _one_sided(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    for side, (tokenizer, every) in enumerate(zip(pair, (tokens.only_a, tokens.only_b), strict=True)):
        if not len(every):
            continue
        special = _is_special(tokenizer, every)
        ids = every[np.argsort(special, kind="stable")]
        listed = first_few([boxed_token(tokenizer, id) for id in ids[:4].tolist()], len(every))
        used = (
            text
            for id in ids[: min(TRIED, int((~special).sum()) or TRIED)].tolist()
            for text in token_texts(tokenizer, [id])
            if id in ids_of(tokenizer, text)
        )
        kind, found = f"only_{'ab'[side]}", example(pair, used, as_tokens)
        title = f"{counted(len(every), 'special token' if special.all() else 'token')} only in {'AB'[side]}"
        a, b = (NONE, listed) if side else (listed, NONE)
        if (tokenizer.vocabulary.kinds[every] == Kind.UNUSED).all() and not found:
            yield Difference(kind, title.replace("special", "unused"), a, b, None, Effect.NOTHING)
        elif special.all():
            yield Difference(kind, title, a, b, found, Effect.SPECIAL)
        else:
            yield _of_text(kind, title, a, b, found)


def _merge(tokenizer: Tokenizer, rank: int) -> str:
    if rank >= len(tokenizer.merges):
        return f"ends after {rank:,} merges"
    merge = tokenizer.merges[rank]
    return f"{boxed_token(tokenizer, merge.left)} + {boxed_token(tokenizer, merge.right)}"


def _merges(pair: Pair, tokens: TokenDiff, rank: int | None) -> Iterator[Difference]:
    if rank is None:
        return
    title, (a, b) = f"Merges, from rank {rank:,}", (_merge(each, rank) for each in pair)
    if merge_alike(*pair, tokens):
        remark = "The lists differ only in merges that can never apply."
        yield Difference("merges", title, a, b, None, Effect.NOTHING, remarks=(remark,))
        return
    made = (each.merges.result[at : at + 1] for at in range(rank, rank + TRIED) for each in pair)
    texts = (text for at, ids in enumerate(made) for text in token_texts(pair[at % 2], ids))
    yield _of_text("merges", title, a, b, cut_differently(pair, _split_alike(pair, texts)))


def _split_alike(pair: Pair, texts: Iterable[str]) -> Iterator[str]:
    """The texts that reach both models alike, so that an earlier step is not why their tokens differ."""
    one_family = pair[0].model.algorithm == pair[1].model.algorithm  # others mark spaces differently
    for text in texts:
        a, b = (each.prepare(text.encode()) for each in pair)
        if len(a.starts) == len(b.starts) and (not one_family or a.data.split() == b.data.split()):
            yield text


def _model_probes(pair: Pair, tokens: TokenDiff) -> Iterable[str]:
    """Texts that may show a difference of model. With one algorithm, only texts that a setting affects."""
    a, b = pair
    if a.model.algorithm != b.model.algorithm:
        return PROBES
    longer = tokens.shared_a[a.vocabulary.lengths[tokens.shared_a] > 1]
    unmade = np.setdiff1d(longer, np.flatnonzero(a.model.ranks >= 0))
    unknown = [text for text in PROBES if a.encode(text).loss.lost != b.encode(text).loss.lost]
    return [*unknown, *token_texts(a, unmade[a.vocabulary.kinds[unmade] == Kind.NORMAL][:TRIED])]


def _options(tokenizer: Tokenizer) -> list[str]:
    """The algorithm, and each option that is set. They come from the model's fields, so none is missed."""
    model, found = tokenizer.model, [tokenizer.model.algorithm]
    for name, value in vars(model).items():
        words = _OPTION_WORDS.get(name, name.replace("_", " "))
        if name == "unknown" and value is not None:
            found.append(f"unknown token {boxed_token(tokenizer, value)}")
        elif name in {field.name for field in fields(model)} and isinstance(value, int | bytes) and value:
            shown = boxed(value.decode(errors="replace")) if isinstance(value, bytes) else value
            found.append(words if value is True else f"{words} {shown}")
    return [*found, *([tokenizer.variant] if tokenizer.sampling else [])]


def _kinds(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    """Tokens that only one side's model can produce. Added tokens are compared by their flags instead."""
    ours, theirs = (
        each.model.vocabulary.kinds[ids.clip(None, len(each.model.vocabulary) - 1)]
        for each, ids in zip(pair, (tokens.shared_a, tokens.shared_b), strict=True)
    )
    added = [token.id for token in pair[0].added.tokens], [token.id for token in pair[1].added.tokens]
    differs = (ours == Kind.NORMAL) != (theirs == Kind.NORMAL)
    differs &= ~np.isin(tokens.shared_a, added[0]) & ~np.isin(tokens.shared_b, added[1])
    if differs.any() and not tokens.respelled:
        ids, first = tokens.shared_a[differs], int(differs.argmax())
        name = boxed_token(pair[0], int(ids[0]))
        a, b = (f"{name} is {Kind(side[first]).name.lower()}" for side in (ours, theirs))
        found = cut_differently(pair, token_texts(pair[0], ids[:TRIED]))
        yield _of_text("token_types", f"Types of {counted(len(ids), 'token')}", a, b, found)


def _model(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    ours, theirs = map(_options, pair)
    if ours != theirs:
        a, b = (
            ", ".join([side[0], *(text for text in side[1:] if text not in other)])
            for side, other in ((ours, theirs), (theirs, ours))
        )
        texts = _split_alike(pair, _model_probes(pair, tokens))
        yield _of_text("model", "Model", a, b, cut_differently(pair, texts))


def _scores(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    ours, theirs = (each.vocabulary.scores for each in pair)
    if ours is None or theirs is None:
        return
    # Files keep scores at different precisions, and special tokens' scores are never used.
    differs = ours[tokens.shared_a].astype(np.float32) != theirs[tokens.shared_b].astype(np.float32)
    if (differs := differs & ~_is_special(pair[0], tokens.shared_a)).any():
        ids, first = tokens.shared_a[differs], int(differs.argmax())
        token = boxed_token(pair[0], int(ids[0]))
        a, b = (f"{token} scores {s:.8g}" for s in (ours[ids[0]], theirs[tokens.shared_b[first]]))
        found = cut_differently(pair, [*PROBES, *token_texts(pair[0], ids[:TRIED])])
        yield _of_text("scores", f"{counted(len(ids), 'score')} changed", a, b, found)


def _pieces(tokenizer: Tokenizer, text: str) -> str:
    stream = Stream.of(text.encode()).through(tokenizer.splitters)
    spans = zip(stream.starts.tolist(), stream.ends.tolist(), strict=True)
    return " ".join(boxed(stream.data[start:end].decode(errors="backslashreplace")) for start, end in spans)


def _normalized(tokenizer: Tokenizer, text: str) -> str:
    return boxed(Stream.of(text.encode()).through(tokenizer.normalizers).data.decode())


def _steps(
    pair: Pair,
    kind: str,
    title: str,
    steps_of: Callable[[Tokenizer], Sequence[Step]],
    show: Callable[[Tokenizer, str], str],
) -> Iterator[Difference]:
    # Two spellings of a pattern that run on one scanner are one pattern.
    ours, theirs = ([step.scanner or step for step in steps_of(each)] for each in pair)
    if ours != theirs:
        a, b = ("; ".join(map(_describe, steps_of(each))) or NONE for each in pair)
        yield _of_text(kind, title, a, b, example(pair, PROBES, show))


def _describe(step: Step) -> str:
    return step.describe() + (" (newer Unicode tables)" if step.recent else "")
