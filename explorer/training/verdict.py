"""Bytes per token at a chosen size, and a few sentences that compare it with the base."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.core.tokenizer import Tokenizer
from explorer.training.extension import patterns_for
from explorer.training.history import History, Sample, general_sample

_NEW = "New vocabulary"
# The split is the limit once there are this many pieces for each token. Parts of words reach it sooner.
_NEAR_THE_LIMIT, _NEAR_WITH_MARKS = 0.9, 0.5
_UNSEEN = {Sample.HELD_OUT: "the held-out text", Sample.GENERAL: "the general sample"}


@dataclass(frozen=True)
class SizeFigures:
    """One vocabulary, and its bytes per token by Sample; None where there is no such text."""

    name: str
    size: int
    bytes_per_token: tuple[float | None, ...]
    lossy: frozenset[Sample]  # the texts that it reads in part as unknown


def figures_at(run: History, steps: int) -> SizeFigures:
    """The run after that many steps, or all that it has."""
    base, steps = run.options.base, min(steps, len(run))
    name = _NEW if base is None else f"{base.label}, {'extended' if run.options.extend else 'pruned'}"
    return SizeFigures(
        name, run.size(steps), bytes_per_token(run.sizes, run.lengths[steps].tolist()), run.lossy
    )


def base_figures(runs: Sequence[History]) -> SizeFigures | None:
    """The vocabulary that one of the runs extends or prunes, as it is."""
    for run in runs:
        if (base := run.options.base) is not None:
            rates = bytes_per_token(run.sizes, run.base_lengths)
            return SizeFigures(base.label, base.vocabulary.size, rates, run.base_lossy)
    return None


def bytes_per_token(sizes: Sequence[int], lengths: Sequence[int]) -> tuple[float | None, ...]:
    return tuple(size / length if length else None for size, length in zip(sizes, lengths, strict=True))


@dataclass(frozen=True)
class Findings:
    """Sentences on a run at one size, in the order in which they are shown. Any may be empty."""

    limit: str  # the base's split, if that is what limits the result
    result: str
    cost: str = ""
    remarks: tuple[str, ...] = ()
    share_changed: float | None = None  # of the general sample, against the base

    def __str__(self) -> str:
        return " ".join(filter(None, (self.limit, self.result, self.cost, *self.remarks)))


def findings(
    history: History, steps: int, base: SizeFigures | None = None, tokenizer: Tokenizer | None = None
) -> Findings:
    """`base` is what to compare with, by default the run's own. `tokenizer` saves building it again."""
    steps = min(steps, len(history))
    found = _from_figures(history, steps, base or base_figures([history]))
    if (own_base := history.options.base) is None:
        return found
    pruned = history.options.prune is not None
    share = share_changed(own_base, tokenizer or history.tokenizer(steps), renumbered=pruned)
    if not share:
        cost = "Ordinary text (the general sample) keeps all its tokens."
    elif pruned:
        longer = more_or_fewer(
            history.lengths[steps, Sample.GENERAL] / history.base_lengths[Sample.GENERAL] - 1
        )
        cost = (
            f"The cost: {_percent(share)} of ordinary text (the general sample) is split otherwise, and the "
            f"sample needs {longer} tokens."
        )
    else:
        cost = (
            f"The cost: {_percent(share)} of ordinary text (the general sample) gets other ids than the "
            "model was trained on."
        )
    return replace(found, cost=cost, share_changed=share)


def share_changed(base: Tokenizer, tokenizer: Tokenizer, *, renumbered: bool = False) -> float:
    """The share of the general sample's bytes whose token under the base is not there any more."""
    old, new = base.encode(general_sample()), tokenizer.encode(general_sample())
    ids = tokenizer.token_map.ids[new.ids] if renumbered and tokenizer.token_map else new.ids
    now = set(zip(new.starts.tolist(), new.ends.tolist(), ids.tolist(), strict=True))
    before = zip(old.starts.tolist(), old.ends.tolist(), old.ids.tolist(), strict=True)
    sizes = old.ends - old.starts
    return float(sizes[np.array([token not in now for token in before], bool)].sum() / max(1, sizes.sum()))


def _from_figures(history: History, steps: int, base: SizeFigures | None) -> Findings:
    held_out, options = bool(history.lengths[0, Sample.HELD_OUT]), history.options
    sample, text = (Sample.HELD_OUT, "held-out text") if held_out else (Sample.TRAINING, "training text")
    chosen, result, remarks = figures_at(history, steps), "", []
    if ratio := history.compression(steps):
        result = f"Compression ratio {ratio:.2f} to 1, counting the ids and the pair table."
    if base:
        ours, theirs = chosen.bytes_per_token[sample], base.bytes_per_token[sample]
        change = more_or_fewer(theirs / ours - 1 if ours and theirs else 0)
        subject = f"with {chosen.size:,} of its {base.size:,} tokens, this" if options.prune else "this"
        result = f"Against {base.name}, {subject} needs {change} tokens for the {text}. {result}".strip()
    if base and sample in base.lossy:
        remarks.append(f"The base reads part of the {text} as unknown, which loses it and flatters the base.")
    if not held_out:
        remarks.append("No text is held out, so overfitting cannot show.")
    remarks += history.advice(steps)
    limit = _limit(history, steps, sample, text)
    if history.cuts_at_marks and not (limit or options.prune):
        remarks.append("This split cuts words at their vowel marks: try GPT-4o's (o200k), which does not.")
    if lossy := [name for each, name in _UNSEEN.items() if each in history.lossy]:
        remarks.append(f"Characters of {' and '.join(lossy)} become unknown, which flatters the figures.")
    return Findings(limit, result, remarks=tuple(remarks))


def _limit(history: History, steps: int, sample: Sample, text: str) -> str:
    if (base := history.options.extend) is None:
        return ""
    pieces, length = history.pieces[sample], int(history.lengths[steps, sample])
    if pieces < (_NEAR_WITH_MARKS if history.cuts_at_marks else _NEAR_THE_LIMIT) * length:
        return ""
    split = "The chosen split" if history.options.new_split else "The base's split"
    how = "cuts words at their vowel marks, which makes" if history.cuts_at_marks else "makes"
    sentence = (
        f"{split} limits this result: it {how} {pieces:,} pieces of the {text}, and no token crosses a cut. "
        f"The result has {length:,} tokens."
    )
    better = "o200k" if history.cuts_at_marks else "none"
    if better in patterns_for(base) and better != history.options.pattern:
        gain = "keeps such words whole" if history.cuts_at_marks else "allows tokens across words"
        sentence += f" The pattern {better} {gain}."
    return sentence


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.1%}"


def more_or_fewer(change: float) -> str:
    """
    >>> [more_or_fewer(change) for change in (0.25, -0.0001, 0)]
    ['25.0% more', 'under 0.1% fewer', 'as many']
    """
    return f"{_percent(abs(change))} {'more' if change > 0 else 'fewer'}" if change else "as many"
