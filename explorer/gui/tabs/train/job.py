"""What the Train tab's form asks for."""

from dataclasses import dataclass, field
from pathlib import Path

from explorer.base.progress import Progress
from explorer.core.text import Text
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.training.comparison import measure
from explorer.training.history import History, Sample
from explorer.training.options import TrainingOptions
from explorer.training.run import HeldOut, Training
from explorer.training.verdict import SizeFigures


@dataclass(frozen=True)
class TrainingText:
    files: Corpus = field(default_factory=Corpus)
    text: Text | str | None = None  # in place of the files: the editor's, or a few words
    held_out: HeldOut = None
    weights: dict[str | Path, float] = field(default_factory=dict)

    def corpus(self) -> Corpus:
        if self.text is None:
            return self.files
        return Corpus(texts=(self.text.encode() if isinstance(self.text, str) else self.text.read(),))


@dataclass(frozen=True)
class TrainingJob:
    """Two jobs are equal if they would give the same result."""

    source: TrainingText
    kinds: dict[str, TrainingOptions]  # by title. The first can be paused and stepped; the others follow it
    existing: Tokenizer | None = field(default=None, compare=False)  # to measure on the same text

    def begin(self, title: str, progress: Progress) -> Training:
        source = self.source
        return Training(
            source.corpus(),
            self.kinds[title],
            held_out=source.held_out,
            weights=source.weights,
            progress=progress,
        )

    def measure_existing(self, beside: History, progress: Progress) -> SizeFigures:
        assert self.existing is not None
        held_out = self.source.held_out if beside.sizes[Sample.HELD_OUT] else None
        return measure(self.existing, self.source.corpus(), held_out, progress)
