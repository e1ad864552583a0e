"""Bytes per token at a chosen size, and a few sentences that compare it with the base."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer.training.history import History, Sample

NEW = "New vocabulary"
_UNSEEN = {Sample.HELD_OUT: "the held-out text", Sample.GENERAL: "the general sample"}


@dataclass(frozen=True)
class SizeFigures:
    """One vocabulary, and its bytes per token by Sample; None where there is no such text."""

    name: str
    size: int
    bytes_per_token: tuple[float | None, ...]


def figures_at(run: History, steps: int) -> SizeFigures:
    """The run after that many steps, or all that it has."""
    base, steps = run.options.extend, min(steps, len(run))
    name = NEW if base is None else f"{base.label}, extended"
    return SizeFigures(name, run.size(steps), _rates(run, run.lengths[steps].tolist()))


def base_figures(runs: Sequence[History]) -> SizeFigures | None:
    """The vocabulary that one of the runs extends, as it is."""
    for run in runs:
        if (base := run.options.extend) is not None:
            return SizeFigures(base.label, base.vocabulary.size, _rates(run, run.base_lengths))
    return None


def _rates(run: History, lengths: Sequence[int]) -> tuple[float | None, ...]:
    return tuple(size / length if length else None for size, length in zip(run.sizes, lengths, strict=True))


def verdict(history: History, steps: int, base: SizeFigures | None) -> str:
    """A few sentences on the run after that many steps."""
    chosen, sentences = figures_at(history, steps), []
    held_out = bool(history.lengths[0, Sample.HELD_OUT])
    if ratio := history.compression(steps):
        sentences.append(f"Compression ratio {ratio:.2f} to 1, counting the ids and the pair table.")
    if base:
        sample, text = (Sample.HELD_OUT, "held-out") if held_out else (Sample.TRAINING, "training")
        sentences.append(
            f"Against {base.name}, this needs {_against(chosen, base, sample)} tokens for the {text} text, "
            f"and {_against(chosen, base, Sample.GENERAL)} for the general sample."
        )
    if not held_out:
        sentences.append("No text is held out, so overfitting cannot show.")
    sentences += history.advice(steps)
    if lossy := [text for sample, text in _UNSEEN.items() if sample in history.lossy]:
        sentences.append(f"Characters of {' and '.join(lossy)} become unknown, which flatters the figures.")
    return " ".join(sentences)


def _against(figures: SizeFigures, base: SizeFigures, sample: Sample) -> str:
    ours, theirs = figures.bytes_per_token[sample], base.bytes_per_token[sample]
    if not ours or not theirs or ours == theirs:
        return "as many"
    change = theirs / ours - 1
    amount = "under 0.1%" if abs(change) < 0.001 else f"{abs(change):.1%}"
    return f"{amount} {'more' if change > 0 else 'fewer'}"
