"""One piece on its way to tokens, step by step, for each kind of model."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from explorer.analysis.explain.merge_trace import Merging, named
from explorer.analysis.explain.pieces import Pieces, Run
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import Words, counted, quoted
from explorer.core.marks import Mark
from explorer.core.models import BPE, Unigram, WordPiece

WORD_BYTES = 64  # of a longer piece, only the tokens near the chosen one are stepped through
_LONGEST_WALK = 512  # bytes, where a piece cannot be taken in part
_PATHS = 6


@dataclass(frozen=True)
class Candidate:
    """One thing that the model could do: join two symbols, take a token, or take a path."""

    parts: tuple[Tree, ...]
    figure: float  # what it is judged by: a rank, a length or a score
    chosen: bool = False
    place: int = 0  # the index of its first symbol in the step


@dataclass(frozen=True)
class Step:
    symbols: tuple[Tree, ...]
    words: Words
    candidates: tuple[Candidate, ...] = ()  # the best first
    newest: int | None = None  # the symbol that the step before made
    scores: tuple[float, ...] = ()  # of each symbol, for Unigram


@dataclass(frozen=True)
class Walk:
    """The last step holds the encoder's tokens; for Unigram the first does, and its runners-up follow."""

    tokens: range  # of the encoding
    steps: tuple[Step, ...]
    figure: str = ""  # "Rank", "Length" or "Score"
    note: str = ""


def walk(pieces: Pieces, token: int) -> Walk:
    """How the piece that holds a token came to be split. The encoding must not be a sampled one."""
    encoding, model = pieces.encoding, pieces.encoding.tokenizer.model
    id = encoding.ids.item(token)

    def only(*words: str | int) -> Walk:
        return Walk(range(token, token + 1), (Step((Tree(id),), words),))

    if encoding.marks[token] & int(Mark.ADDED | Mark.TEMPLATE):
        return only(id, " is a special or added token. It is put in whole, so there are no steps to take.")
    if not isinstance(model, BPE | WordPiece | Unigram):
        return only(f"{model.algorithm}: this baseline has no steps to take.")
    run = pieces.word(token, WORD_BYTES)
    if isinstance(model, WordPiece) and (run is None or len(_text(run.data)) > model.max_chars):
        return only(
            f"WordPiece gives up on a word of over {model.max_chars:,} characters: it becomes ", id, "."
        )
    if run is None or len(run.data) > _LONGEST_WALK:
        return only(f"This piece is too long to step through: over {_LONGEST_WALK} bytes.")
    note = "" if run.whole else "Part of a longer piece; the rest of it has no effect on these tokens."
    if isinstance(model, BPE):
        return Walk(run.tokens, _merge_steps(model, run), "Rank", note)
    if isinstance(model, WordPiece):
        return Walk(run.tokens, _match_steps(model, run), "Length")
    return Walk(run.tokens, _path_steps(model, run), "Score", note)


def _text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def _merge_steps(model: BPE, run: Run) -> tuple[Step, ...]:
    merging = Merging(model, run.data)
    rank_of = cache(lambda left, right: model.rank_of(left, right) if min(left, right) >= 0 else None)
    standing = dict(enumerate(merging.leaves))
    unit = "byte" if model.byte_level else "symbol"
    opening = f"{quoted(_text(run.data))} starts as {counted(len(standing), unit)}. "
    steps, newest = [], None
    for join in merging.joins:
        symbols, place = tuple(standing.values()), list(standing).index(join.start)
        winner = Candidate(join.tree.children, join.tree.rank, True, place)
        others = [
            Candidate((left, right), rank, False, at)
            for at, (left, right) in enumerate(pairwise(symbols))
            if at != place and (rank := rank_of(left.id, right.id)) is not None
        ]
        others.sort(key=lambda candidate: candidate.figure)
        left, right = map(named, join.tree.children)
        words = (opening, left, " + ", right, _why_first(model, winner, others), join.tree.id, ".")
        steps.append(Step(symbols, words, (winner, *others), newest))
        del standing[join.middle]
        standing[join.start] = join.tree
        opening, newest = "", place
    return (*steps, *_last_steps(model, run, merging, tuple(standing.values()), opening, newest))


def _last_steps(
    model: BPE, run: Run, merging: Merging, symbols: tuple[Tree, ...], opening: str, newest: int | None
) -> tuple[Step, ...]:
    """Where merging stops; and, if the encoder's tokens are other than that, what makes them so."""
    stop = opening + ("One symbol is left" if len(symbols) == 1 else "No two neighbours have a merge")
    looked_up = merging.looked_up if run.whole else None
    if tuple(symbol.id for symbol in symbols) == run.ids:
        stop += f": {counted(len(symbols), 'token')}."
        if looked_up is not None and merging.joins:
            stop += " The encoder gets there sooner, by looking the whole piece up."
        return (Step(symbols, (stop,), (), newest),)
    last: Words = ("Last, what is no usable token gives way to its parts, its bytes or the unknown token.",)
    if model.suffix_apart:
        last = ("Last, the end-of-word mark, which is no token by itself, goes with the one before it.",)
    if looked_up is not None:
        last = ("Found by whole-piece lookup: ", looked_up, " is a token, though merges never reach it.")
    stop += f", so merging stops at {counted(len(symbols), 'symbol')}."
    return Step(symbols, (stop,), (), newest), Step(tuple(map(Tree, run.ids)), last)


def _why_first(model: BPE, winner: Candidate, others: list[Candidate]) -> str:
    rank = f"{winner.figure:,.0f}"
    if not others:
        return f" is the only pair with a merge (rank {rank}), and becomes "
    if others[0].figure > winner.figure:
        return f" has the lowest rank, {rank}, and becomes "
    if others[0].figure == winner.figure:
        return f" has the lowest rank, {rank}, in more than one place; the leftmost becomes "
    if model.all_occurrences:
        return f" (rank {rank}) is merged wherever it occurs before the next pair is chosen, and becomes "
    return f" (rank {rank}) ties for the best score and stands further left, so it becomes "


def _match_steps(model: WordPiece, run: Run) -> tuple[Step, ...]:
    fitting = defaultdict(list)
    for match in sorted(model.matches(run.data), key=lambda match: -match.end):
        fitting[match.start].append(match)
    steps: list[Step] = []
    taken: tuple[Tree, ...] = ()
    at = 0
    while at < len(run.data):
        rest, newest = _text(run.data[at:]), len(taken) - 1 if taken else None
        symbols = (*taken, Tree(-1, text=rest))
        if not fitting[at]:
            steps.append(Step(symbols, (f"No token fits at the start of {quoted(rest)}.",), (), newest))
            failed = (
                "WordPiece never goes back to try a shorter token: the whole word becomes ",
                run.ids,
                ".",
            )
            return (*steps, Step(tuple(map(Tree, run.ids)), failed))
        longest = fitting[at][0]
        candidates = tuple(
            Candidate((Tree(match.id),), len(_text(run.data[at : match.end])), match is longest, len(taken))
            for match in fitting[at]
        )
        words = (f"The longest token that fits at the start of {quoted(rest)} is ", longest.id, ".")
        steps.append(Step(symbols, words, candidates, newest))
        taken, at = (*taken, Tree(longest.id)), longest.end
    return (*steps, Step(taken, (f"Nothing is left: {counted(len(taken), 'token')}.",), (), len(taken) - 1))


@dataclass(frozen=True)
class Path:
    """One way to split a piece into Unigram's tokens."""

    score: float = 0.0
    trees: tuple[Tree, ...] = ()
    ends: tuple[int, ...] = ()
    scores: tuple[float, ...] = ()


def ranked_paths(model: Unigram, piece: bytes, count: int, avoiding: int | None = None) -> list[Path]:
    """The `count` splits with the highest total scores, among those with no boundary at `avoiding`."""
    arcs: defaultdict[int, list[tuple[int, Tree, float]]] = defaultdict(list)
    for match in model.matches(piece):
        arcs[match.end].append((match.start, Tree(match.id), model.score(match.id)))
    edges = [at for at, byte in enumerate(piece) if byte & 0xC0 != 0x80] + [len(piece)]
    best = {0: [Path()]}
    for previous, end in pairwise(edges):
        if all(start != previous for start, _, _ in arcs[end]):
            arcs[end].append((previous, Tree(-1, text=_text(piece[previous:end])), model.unknown_score))
        longer = (
            Path(path.score + score, (*path.trees, tree), (*path.ends, end), (*path.scores, score))
            for start, tree, score in arcs[end]
            for path in best.get(start, ())
        )
        if end != avoiding:
            best[end] = heapq.nlargest(count, longer, key=lambda path: path.score)
    return best.get(len(piece), [])


def _path_steps(model: Unigram, run: Run) -> tuple[Step, ...]:
    paths = ranked_paths(model, run.data, _PATHS)
    # Of paths that tie, to within the encoder's rounding, the one that it took comes first.
    paths.sort(key=lambda path: tuple(tree.id for tree in path.trees) != run.ids)
    steps = []
    for place, path in enumerate(paths):
        words: Words = (f"Runner-up {place}: {paths[0].score - path.score:z.2f} behind the best path.",)
        if not place:
            alone = "This is the only path" if len(paths) == 1 else "This is the best path"
            total = f"{path.score:.2f}".replace("-", "−")
            words = (f"A token's score is its log probability. {alone}: its scores add up to {total}.",)
            if any(tree.id < 0 for tree in path.trees):
                words += (" Some characters have no token, so it is written ", run.ids, ".")
        candidates = tuple(Candidate(other.trees, other.score, other is paths[0]) for other in paths)
        steps.append(Step(path.trees, words, candidates, scores=path.scores))
    return tuple(steps)
