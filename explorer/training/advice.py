"""Train or extend, and to what size: the figures at one size, and what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import category

from explorer.training.history import History, Sample

NEW = "New vocabulary"
_EARLY_MERGES = 200  # a common mark is learned within these
_MARKS_A_BYTE = 0.005
_UNSEEN = {Sample.HELD_OUT: "the held-out text", Sample.GENERAL: "the general sample"}


@dataclass(frozen=True)
class Point:
    """One vocabulary, and its bytes per token by Sample; None where there is no such text."""

    name: str
    size: int
    bytes_per_token: tuple[float | None, ...]


def point_at(run: History, merges: int) -> Point:
    """The run after that many merges, or all that it has."""
    base, merges = run.options.extend, min(merges, len(run))
    name = NEW if base is None else f"{base.label}, extended"
    return Point(name, run.size(merges), _rates(run, run.lengths[merges].tolist()))


def base_of(runs: Sequence[History]) -> Point | None:
    """The vocabulary that one of the runs extends, as it is."""
    for run in runs:
        if (base := run.options.extend) is not None:
            return Point(base.label, base.vocabulary.size, _rates(run, run.base_lengths))
    return None


def _rates(run: History, lengths: Sequence[int]) -> tuple[float | None, ...]:
    return tuple(size / length if length else None for size, length in zip(run.sizes, lengths, strict=True))


def verdict(history: History, merges: int, base: Point | None) -> str:
    """A few sentences on the run after that many merges."""
    chosen, sentences = point_at(history, merges), []
    held_out = bool(history.first_lengths[Sample.HELD_OUT])
    if history.options.pattern == "none":
        sentences.append(
            f"Compression ratio {history.compression(merges):.2f} to 1, counting the ids and the pair table."
        )
    if base:
        sample, text = (Sample.HELD_OUT, "held-out") if held_out else (Sample.TRAINING, "training")
        sentences.append(
            f"Against {base.name}, this needs {_against(chosen, base, sample)} tokens for the {text} text, "
            f"and {_against(chosen, base, Sample.GENERAL)} for the general sample."
        )
    if not held_out:
        sentences.append("No text is held out, so overfitting cannot show.")
    elif merges > 1:
        lengths = history.lengths[:, Sample.HELD_OUT]
        sentence = (
            f"With half the merges, held-out text is {lengths[merges // 2] / lengths[merges] - 1:.1%} longer"
        )
        if merges < len(history):
            sentence += f"; with all {len(history):,}, {1 - lengths[-1] / lengths[merges]:.1%} shorter"
        sentences.append(f"{sentence}.")
    if lossy := [text for sample, text in _UNSEEN.items() if sample in history.lossy]:
        sentences.append(f"Characters of {' and '.join(lossy)} become unknown, which flatters the figures.")
    if _cuts_at_marks(history):
        sentences.append(
            "The base's split cuts words at their vowel marks, and no merge can cross a cut."
            if history.options.extend
            else "This split cuts words at their vowel marks: try GPT-4o's, which does not."
        )
    return " ".join(sentences)


def _cuts_at_marks(history: History) -> bool:
    """Whether combining marks are common in the text, and the split takes them for punctuation."""
    marks = 0
    for rank, count in enumerate(history.learned["count"][:_EARLY_MERGES].tolist()):
        text = history.spellings[history.result(rank)].decode(errors="replace")
        marks += count * all(category(character).startswith("M") for character in text)
    common = marks > _MARKS_A_BYTE * history.sizes[Sample.TRAINING]
    return common and len(history.seed.tokenizer.prepare("किताब".encode()).starts) > 1


def _against(point: Point, base: Point, sample: Sample) -> str:
    ours, theirs = point.bytes_per_token[sample], base.bytes_per_token[sample]
    if not ours or not theirs or ours == theirs:
        return "as many"
    change = theirs / ours - 1
    amount = "under 0.1%" if abs(change) < 0.001 else f"{abs(change):.1%}"
    return f"{amount} {'more' if change > 0 else 'fewer'}"
