"""Do a vocabulary's tokens help a task? A rough answer, from multinomial naive Bayes on token counts.

The figure is scikit-learn's for `MultinomialNB()` under `KFold(5, shuffle=True, random_state=0)`, with a
feature for each token that occurs.
"""

import math
import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.native.boundary import Ints

FOLDS = 5
MAX_LABELS = 200
MIN_DOCUMENTS = 2 * FOLDS
_BLOCK = 1 << 18  # tokens


@dataclass(frozen=True)
class Accuracy:
    """`margin` is half the 95% interval. `baseline` is what always giving the commonest label scores."""

    value: float
    margin: float
    baseline: float


class TokenSpool:
    """Every (document, id) of a corpus, in order, on disk: the probe's memory does not follow the corpus."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(8 << 20)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)  # a cancelled run drops its parts
        self.size = 0

    def __getstate__(self) -> list[tuple[Ints, Ints]]:
        return list(self)

    def __setstate__(self, blocks: list[tuple[Ints, Ints]]) -> None:
        TokenSpool.__init__(self)
        for block in blocks:
            self.add(*block)

    def add(self, documents: NDArray[np.integer], ids: Ints) -> None:
        try:
            self._file.write(np.column_stack([documents, ids]).astype(np.int32).tobytes())
            self._file.flush()
        except OSError as error:
            raise ExplorerError(
                f"The probe could not keep its tokens in {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space there, set a context limit, or leave out the label."
            ) from None
        self.size = max(self.size, int(ids.max(initial=-1)) + 1)

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        self._file.seek(0)
        while block := self._file.read(8 * _BLOCK):
            pairs = np.frombuffer(block, np.int32).reshape(-1, 2)
            yield pairs[:, 0], pairs[:, 1]


def folds(count: int) -> NDArray[np.uint8]:
    """Each document's fold. Shuffled, as files are often sorted by label."""
    fold = np.empty(count, np.uint8)
    for number, members in enumerate(np.array_split(np.random.RandomState(0).permutation(count), FOLDS)):
        fold[members] = number
    return fold


def cross_validate(spool: TokenSpool, labels: Ints, progress: Progress = silent) -> Accuracy:
    """`labels` numbers each document's label, from 0."""
    fold = folds(len(labels))
    seen = np.zeros(spool.size, bool)
    for _, ids in spool:
        progress(0, FOLDS)
        seen[ids] = True
    feature = np.cumsum(seen) - 1
    kinds, correct = int(labels.max()) + 1, 0
    for held_out in range(FOLDS):
        training = fold != held_out
        counts = np.ones((kinds, max(int(seen.sum()), 1)))  # Laplace smoothing
        for documents, ids in spool:
            progress(held_out, FOLDS)
            used = training[documents]
            np.add.at(counts, (labels[documents[used]], feature[ids[used]]), 1)
        weights = np.log(counts) - np.log(counts.sum(axis=1, keepdims=True))
        with np.errstate(divide="ignore"):  # a label that only the held-out fold has is never chosen
            priors = np.log(np.bincount(labels[training], minlength=kinds))
        guesses = np.full(len(labels), priors.argmax(), np.int32)
        unfinished = (-1, priors)  # a document can go on in the next block
        for documents, ids in spool:
            progress(held_out, FOLDS)
            used = ~training[documents]
            if not used.any():
                continue
            documents, features = documents[used], feature[ids[used]]
            firsts = np.flatnonzero(np.diff(documents, prepend=-1))
            scores = np.column_stack([np.add.reduceat(row[features], firsts) for row in weights])
            scores[0] += unfinished[1] if documents[0] == unfinished[0] else priors
            scores[1:] += priors
            guesses[documents[firsts]] = scores.argmax(axis=1)
            unfinished = (int(documents[-1]), scores[-1])
        correct += int(np.count_nonzero((guesses == labels) & ~training))
    count = len(labels)
    return Accuracy(correct / count, _margin(correct, count), int(np.bincount(labels).max()) / count)


def _margin(correct: int, count: int) -> float:
    """Agresti and Coull's, which stays honest for few documents and for a perfect score."""
    share = (correct + 2) / (count + 4)
    return 1.96 * math.sqrt(share * (1 - share) / (count + 4))
