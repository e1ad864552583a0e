"""Explains one merge on a small corpus: the words, the leading pairs, and any tie."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from explorer.base.phrases import visible
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts, Ties
from explorer.reference.wordpiece_trainer import gain
from explorer.training.history import LEADERS, Lesson, LessonRow, times
from explorer.training.merge_seed import Seed
from explorer.training.options import TrainingOptions
from explorer.training.pieces import learned_words, pieces_of

_Pair = tuple[int, int]
_TIES_NAMED = 4
_TIE_RULES = {
    Ties.SMALLEST_IDS: "the smallest ids, left half first, as in Hugging Face's trainer",
    Ties.GREATEST_SPELLING: "the pair that comes last by code point, left half first, as in subword-nmt",
    Ties.SHORTEST: "the shortest token, and then the first by code point",
}


def merge_lesson(
    seed: Seed, options: TrainingOptions, tokenizer: Tokenizer, merges: Sequence[_Pair], pieces: PieceCounts
) -> Lesson:
    """`tokenizer` is the seed grown by `merges`."""
    words, unit = _merged_words(seed, merges, pieces), pieces.unit
    counts: Counter[_Pair] = Counter()
    uses: Counter[int] = Counter()
    for ids, weight in words:
        for pair in pairwise(ids):
            counts[pair] += weight
        for id in ids:
            uses[id] += weight * (id >= 0)
    pairs = _allowed_in_tie_order(seed, options, tokenizer, merges, counts, unit)
    scores: dict[_Pair, float] = {pair: counts[pair] for pair in pairs}
    if seed.by_likelihood:
        scores = {(a, b): gain(counts[a, b], uses[a], uses[b], uses.total()) for a, b in pairs}
    pairs = sorted((pair for pair in pairs if scores[pair] > 0), key=lambda pair: -scores[pair])
    best = [pair for pair in pairs if scores[pair] == scores[pairs[0]]]
    remarks = dict(zip(best, ["next", *["tied"] * len(best)], strict=False))

    def formula(pair: _Pair) -> str:
        both, left, right, total = (
            times(count, unit) for count in (counts[pair], uses[pair[0]], uses[pair[1]], uses.total())
        )
        return f"{both} × ln({both} × {total} ÷ ({left} × {right}))"

    def row(pair: _Pair) -> LessonRow:
        marked = (range(2),) * (pair == best[0])
        if not seed.by_likelihood:
            return LessonRow(f"{times(counts[pair], unit)} ×", pair, remarks.get(pair, ""), marked)
        remark = ", ".join(filter(None, (formula(pair), remarks.get(pair))))
        return LessonRow(f"{scores[pair] / unit:,.2f}", pair, remark, marked)

    explanation, detail = "No pair is left that may be merged, so training ends here.", ""
    if not best and (options.min_frequency or 1) > 1 and any(min(pair) >= 0 for pair in counts):
        detail = f"A pair must occur at least {options.min_frequency:,} times."
    if best and seed.by_likelihood:
        explanation, detail = _choice(seed, tokenizer, best, f"scores {scores[best[0]] / unit:,.2f}")
        detail += " Score: the gain in log likelihood, count × ln(count × all tokens ÷ (left × right))."
    elif best:
        merit = f"occurs {times(counts[best[0]], unit)} time{'s' * (counts[best[0]] != unit)}"
        explanation, detail = _choice(seed, tokenizer, best, merit)
    past = [LessonRow(f"{number}.", (left, right)) for number, (left, right) in enumerate(merges, 1)]
    return Lesson(
        tokenizer,
        [LessonRow(f"{times(weight, unit)} ×", ids, "", _places(ids, best[:1])) for ids, weight in words],
        "Highest scores" if seed.by_likelihood else "Leading pairs",
        list(map(row, pairs[:LEADERS])),
        explanation,
        detail.strip(),
        past_title="Merges so far" if len(past) <= LEADERS else f"Last {LEADERS} merges",
        past=past[::-1][:LEADERS],
    )


def _places(ids: Sequence[int], wanted: Sequence[_Pair]) -> tuple[range, ...]:
    """Where a merge will join two tokens. Of two places that overlap, as in "aaa", it takes the left."""
    places: list[range] = []
    for at, pair in enumerate(pairwise(ids)):
        if pair in wanted and not (places and at in places[-1]):
            places.append(range(at, at + 2))
    return tuple(places)


def _merged_words(
    seed: Seed, merges: Sequence[_Pair], pieces: PieceCounts
) -> list[tuple[tuple[int, ...], int]]:
    """Each word as the trainer has it, with its weight. WordPiece's encoder may split it otherwise."""
    weights = learned_words(pieces)
    symbols, ends = seed.symbols(pieces_of(weights))
    made = {pair: id for id, pair in enumerate(merges, seed.next_id)}
    words = []
    for (start, end), weight in zip(pairwise([0, *ends.tolist()]), weights.values(), strict=True):
        ids = symbols[start:end].tolist()
        while found := [(made[pair], at) for at, pair in enumerate(pairwise(ids)) if pair in made]:
            id, at = min(found)
            ids[at : at + 2] = [id]
        words.append((tuple(ids), weight))
    return words


def _allowed_in_tie_order(
    seed: Seed,
    options: TrainingOptions,
    tokenizer: Tokenizer,
    merges: Sequence[_Pair],
    counts: Counter[_Pair],
    unit: int,
) -> list[_Pair]:
    spelled, taken = tokenizer.vocabulary.tokens, tokenizer.vocabulary.ids
    groups = [0] * seed.next_id if seed.groups is None else seed.groups.tolist()
    for left, right in merges:
        groups.append(groups[left] or groups[right])

    def token(pair: _Pair) -> bytes:
        return seed.joined(spelled[pair[0]], spelled[pair[1]])

    def allowed(pair: _Pair) -> bool:
        named = {groups[id] for id in pair} - {0}
        short = options.max_token_length is None or seed.length(token(pair)) <= options.max_token_length
        common = counts[pair] >= (options.min_frequency or 1) * unit
        return len(named) <= 1 and -1 not in named and short and common and token(pair) not in taken

    pairs = sorted(pair for pair in counts if min(pair) >= 0 and allowed(pair))
    if seed.ties == Ties.GREATEST_SPELLING:
        pairs.sort(key=lambda pair: (spelled[pair[0]], spelled[pair[1]]), reverse=True)
    elif seed.ties == Ties.SHORTEST:
        pairs.sort(key=lambda pair: (seed.length(token(pair)), token(pair)))
    return pairs


def _choice(seed: Seed, tokenizer: Tokenizer, best: list[_Pair], merit: str) -> tuple[str, str]:
    """Which pair is merged next, and how a tie was settled. `merit` is such as "occurs 9 times"."""

    def named(pair: _Pair, with_ids: bool = seed.ties == Ties.SMALLEST_IDS) -> str:
        text = " + ".join(visible(tokenizer.token_text(id)) for id in pair)
        return f"“{text}” (ids {pair[0]}, {pair[1]})" if with_ids else f"“{text}”"

    start = f"{named(best[0], False)} is merged next: it {merit}"
    if len(best) == 1:
        return f"{start}, more than any other pair.", ""
    names = list(map(named, best[:_TIES_NAMED]))
    if len(best) > _TIES_NAMED:
        names.append(f"{len(best) - _TIES_NAMED:,} more")
    return (
        f"{start}, and wins a tie.",
        f"{', '.join(names[:-1])} and {names[-1]} are tied. A tie goes to {_TIE_RULES[seed.ties]}.",
    )
