"""Each way in which two tokenizers differ, with a text that shows it where one can be found."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.tokens import chat_tokens
from explorer.analysis.vocabulary.diff.tokens import TokenDiff
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress
from explorer.core.added import AddedToken
from explorer.core.stream import Step, Stream
from explorer.core.text import common_start
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind

TRIED = 300  # candidates for one example
_NONE = "none"
_RUN = re.compile(r"(\s)\1{4,}(?!\1|\d)")

# Short texts, each aimed at one thing that patterns and normalizers disagree on; the plainest come first.
_PROBES = (
    "Hello world", "1234567", "in 2024", "camelCase", "I'm here", "I'M HERE", "(hello)", "a.b,c",
    "a   b", " lead", "trail ", "a\n\nb", "end.\n", "a\tb", "a\r\nb", "a \n b", "x;\n/y", "$5+x=y",
    "snake_case", "café", "cafe\u0301", "ﬁ ①", "ＡＢＣ", "你好世界", "abc你好", "ひらがなカタカナ",
    "नमस्ते", "ที่นี่", "한국어", "a\u00a0b", "a\u200bb", "a\x07b", "“q” ``q''", "🙂🙂",
    "İΣ", "½ ٣٤٥٦", "ｶﾞ", "\U00020000\ue000",
)  # fmt: skip
_CHATS = (
    [("user", "Hi")],
    [("system", "Be brief."), ("user", "Hi")],
    [("user", " Hi "), ("assistant", "Hello."), ("user", "Bye")],
)


@dataclass(frozen=True)
class Example:
    """A text, and what A and B make of it."""

    text: str
    a: str
    b: str


@dataclass(frozen=True)
class Difference:
    """`kind` is a fixed word for programs; `title`, `a` and `b` are for people."""

    kind: str
    title: str
    a: str
    b: str
    example: Example | None


Pair = tuple[Tokenizer, Tokenizer]


def differences(
    pair: Pair, tokens: TokenDiff, first_merge: int | None, progress: Progress
) -> list[Difference]:
    found = []
    for each in (
        _ids(pair, tokens),
        _one_sided(pair, tokens),
        _merges(pair, first_merge),
        _model(pair, tokens),
        _steps(pair, "pattern", "Split pattern", lambda each: each.splitters, _pieces),
        _steps(pair, "normalizer", "Normalizer", lambda each: each.normalizers, _normalized),
        _added(pair),
        _templates(pair, progress),
    ):
        progress(0, 0)
        found += list(each)
    return found


def _example(pair: Pair, texts: Iterable[str], show: Callable[[Tokenizer, str], str]) -> Example | None:
    for text in islice(filter(None, texts), TRIED):
        a, b = (show(each, text) for each in pair)
        if a != b:
            return Example(text, a, b)
    return None


def _texts(tokenizer: Tokenizer, ids: Iterable[Any]) -> Iterator[str]:
    """The text of each token, except those that hold only part of a character."""
    for id in ids:
        with suppress(UnicodeDecodeError):
            yield tokenizer.token_bytes(int(id)).decode()


def _boxed(text: str) -> str:
    """Tokens in brackets, with long runs shortened: fifty spaces are "[·×50]"."""
    short = _RUN.sub(lambda run: f"{run[1]}×{len(run[0])}", text)
    return f"[{visible(short)}]"


def _token(tokenizer: Tokenizer, id: int) -> str:
    return _boxed(tokenizer.token_text(id))


def _as_ids(tokenizer: Tokenizer, text: str) -> str:
    return str(tokenizer.encode(text).ids.tolist())


def _as_tokens(tokenizer: Tokenizer, text: str, *, add_special: bool = False) -> str:
    ids = tokenizer.encode(text, add_special=add_special).ids.tolist()
    return " ".join(_token(tokenizer, id) for id in ids)


def _cut_differently(pair: Pair, texts: Iterable[str]) -> Example | None:
    def differs(text: str) -> bool:
        return not np.array_equal(pair[0].encode(text).ends, pair[1].encode(text).ends)

    return _example(pair, filter(differs, islice(texts, TRIED)), _as_tokens)


def _listed(names: Sequence[str], count: int) -> str:
    return ", ".join(names[:4]) + (f" and {count - 4:,} more" if count > 4 else "") if count else _NONE


def _ids(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    moved = tokens.moved
    if not len(moved[0]):
        return
    a, b = pair
    partner = dict(zip(tokens.shared_a.tolist(), tokens.shared_b.tolist(), strict=True))

    def same_tokens(text: str) -> bool:
        return [partner.get(id) for id in a.encode(text).ids.tolist()] == list(b.encode(text).ids)

    texts = filter(same_tokens, ["Hello world", "the", *_texts(a, moved[0][:TRIED])])
    sides = (f"{_token(each, int(ids[0]))} is {ids[0]}" for each, ids in zip(pair, moved, strict=True))
    title = f"{counted(len(moved[0]), 'id')} moved"
    yield Difference("ids", title, next(sides), next(sides), _example(pair, texts, _as_ids))


def _one_sided(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    for side, (tokenizer, ids) in enumerate(zip(pair, (tokens.only_a, tokens.only_b), strict=True)):
        if len(ids):
            listed = _listed([_token(tokenizer, id) for id in ids[:4].tolist()], len(ids))
            used = (
                text
                for id in ids[:TRIED].tolist()
                for text in _texts(tokenizer, [id])
                if id in tokenizer.encode(text).ids
            )
            title = f"{counted(len(ids), 'token')} only in {'AB'[side]}"
            a, b = (_NONE, listed) if side else (listed, _NONE)
            yield Difference(f"only_{'ab'[side]}", title, a, b, _example(pair, used, _as_tokens))


def _merge(tokenizer: Tokenizer, rank: int) -> str:
    if rank >= len(tokenizer.merges):
        return f"ends after {rank:,} merges"
    merge = tokenizer.merges[rank]
    return f"{_token(tokenizer, merge.left)} + {_token(tokenizer, merge.right)}"


def _merges(pair: Pair, rank: int | None) -> Iterator[Difference]:
    if rank is None:
        return
    a, b = (_merge(each, rank) for each in pair)
    made = (each.merges.result[at : at + 1] for at in range(rank, rank + TRIED) for each in pair)
    texts = (text for at, ids in enumerate(made) for text in _texts(pair[at % 2], ids))
    texts = (text for text in texts if _split_alike(pair, text))
    yield Difference("merges", f"Merges, from rank {rank:,}", a, b, _cut_differently(pair, texts))


def _split_alike(pair: Pair, text: str) -> bool:
    """Whether both cut the text into as many pieces, so that the split is not why their tokens differ."""
    return len({len(each.prepare(text.encode()).starts) for each in pair}) == 1


def _model_probes(pair: Pair, tokens: TokenDiff) -> Iterable[str]:
    """Texts that may show a difference of model. With one algorithm, only texts that a setting affects."""
    a, b = pair
    if a.model.algorithm != b.model.algorithm:
        return _PROBES
    unmade = np.setdiff1d(tokens.shared_a[a.vocabulary.lengths[tokens.shared_a] > 1], a.merges.result)
    unknown = [text for text in _PROBES if a.encode(text).loss.lost != b.encode(text).loss.lost]
    return [*unknown, *_texts(a, unmade[a.vocabulary.kinds[unmade] == Kind.NORMAL][:TRIED])]


def _model(pair: Pair, tokens: TokenDiff) -> Iterator[Difference]:
    def describe(tokenizer: Tokenizer) -> str:
        model = tokenizer.model
        settings = {"whole pieces looked up": model.whole_piece, "byte fallback": model.byte_fallback}
        return ", ".join([model.algorithm, *(text for text, on in settings.items() if on)])

    a, b = map(describe, pair)
    if a != b:
        texts = (text for text in _model_probes(pair, tokens) if _split_alike(pair, text))
        yield Difference("model", "Model", a, b, _cut_differently(pair, texts))
    ours, theirs = (each.vocabulary.scores for each in pair)
    if ours is not None and theirs is not None:
        # Files keep scores at different precisions.
        changed = abs(ours[tokens.shared_a] - theirs[tokens.shared_b]) > 1e-4
        if changed.any():
            ids, first = tokens.shared_a[changed], int(changed.argmax())
            token = _token(pair[0], int(ids[0]))
            a, b = (f"{token} scores {s:g}" for s in (ours[ids[0]], theirs[tokens.shared_b[first]]))
            example = _cut_differently(pair, [*_PROBES, *_texts(pair[0], ids[:TRIED])])
            yield Difference("scores", f"{counted(len(ids), 'score')} changed", a, b, example)


def _pieces(tokenizer: Tokenizer, text: str) -> str:
    stream = Stream.of(text.encode()).through(tokenizer.splitters)
    spans = zip(stream.starts.tolist(), stream.ends.tolist(), strict=True)
    return " ".join(_boxed(stream.data[start:end].decode(errors="backslashreplace")) for start, end in spans)


def _normalized(tokenizer: Tokenizer, text: str) -> str:
    return _boxed(Stream.of(text.encode()).through(tokenizer.normalizers).data.decode())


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
        a, b = ("; ".join(map(_describe, steps_of(each))) or _NONE for each in pair)
        yield Difference(kind, title, a, b, _example(pair, _PROBES, show))


def _describe(step: Step) -> str:
    return step.describe() + (" (newer Unicode tables)" if step.recent else "")


def _flagged(tokenizer: Tokenizer, moot: bool) -> dict[str, AddedToken]:
    """The added tokens by spelling, without ids. With `moot`, the `normalized` flag is ignored too."""
    return {
        token.content: replace(token, id=0, normalized=token.normalized and not moot)
        for token in tokenizer.added.tokens
    }


def _added(pair: Pair) -> Iterator[Difference]:
    # With no normalizer, `normalized` only puts some added tokens after others.
    moot = all(
        not each.normalizers and len({token.normalized for token in each.added.tokens}) < 2 for each in pair
    )
    ours, theirs = (_flagged(each, moot) for each in pair)
    only_a, only_b = (
        [name for name in ours if name not in theirs],
        [name for name in theirs if name not in ours],
    )
    if only_a or only_b:
        example = _example(pair, [*only_b, *only_a], _as_tokens)
        a, b = (_listed(list(map(_boxed, names[:4])), len(names)) for names in (only_a, only_b))
        yield Difference("added_tokens", "Added tokens on one side", a, b, example)
    if changed := [name for name in ours if theirs.get(name, ours[name]) != ours[name]]:
        first, flags = changed[0], ("special", "normalized", "lstrip", "rstrip", "single_word")
        a, b = (
            f"{_boxed(first)}: {', '.join(f for f in flags if getattr(side[first], f)) or 'no flags'}"
            for side in (ours, theirs)
        )
        texts = (text for name in changed for text in (f"a {name} b", f"a{name}b", name.upper()))
        reflagged = (replace(theirs.get(t.content, t), id=t.id) for t in pair[0].added.tokens)
        like_b = replace(pair[0], added=replace(pair[0].added, tokens=tuple(reflagged)))
        texts = (text for text in islice(texts, TRIED) if _as_ids(pair[0], text) != _as_ids(like_b, text))
        title = f"Flags of {counted(len(changed), 'added token')}"
        yield Difference("added_token_flags", title, a, b, _cut_differently(pair, texts))


def _templates(pair: Pair, progress: Progress) -> Iterator[Difference]:
    a, b = (
        " ".join(
            [*map(each.token_text, each.template.before), "…", *map(each.token_text, each.template.after)]
        )
        for each in pair
    )
    if a != b:
        example = _example(pair, ["Hello"], lambda each, text: _as_tokens(each, text, add_special=True))
        a, b = (_NONE if side == "…" else side for side in (a, b))
        yield Difference("template", "Start and end tokens", a, b, example)
    ours, theirs = (each.roles for each in pair)
    # Many files name no roles at all, and that is no change.
    if ours and theirs and (roles := [r for r in sorted({*ours, *theirs}) if ours.get(r) != theirs.get(r)]):
        a, b = (", ".join(f"{role} {side.get(role, _NONE)}" for role in roles) for side in (ours, theirs))
        yield Difference("roles", "Roles of special tokens", a, b, None)
    sources = [each.chat_template for each in pair]
    if sources[0] != sources[1]:
        start = max(common_start(sources[0] or "", sources[1] or "") - 20, 0)
        a, b = (
            _NONE if source is None else f"{'…' * bool(start)}{source[start : start + 80]}…"
            for source in sources
        )
        yield Difference("chat_template", "Chat template", a, b, _chat_example(pair, progress))


def _chat_example(pair: Pair, progress: Progress) -> Example | None:
    def laid_out(tokenizer: Tokenizer, conversation: Conversation) -> str:
        if tokenizer.chat_template is None:
            return "(no template)"
        try:
            return chat_tokens(tokenizer, conversation, progress=progress).data.decode()
        except Cancelled:
            raise
        except ExplorerError as error:
            return f"({error})"

    for messages in _CHATS:
        conversation = Conversation(tuple({"role": role, "content": text} for role, text in messages))
        a, b = (laid_out(each, conversation) for each in pair)
        if a != b:
            return Example("\n".join(f"{role}: {text}" for role, text in messages), a, b)
    return None
