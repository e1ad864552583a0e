"""How often a corpus uses each token of a vocabulary."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.count.stretches import LongDocument, Stretch, encode_short
from explorer.base.progress import Progress, silent
from explorer.core.batch import Documents
from explorer.core.marks import Loss
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import remark_on_chats
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Part, split
from explorer.corpus.running import run_parts
from explorer.corpus.source import Corpus
from explorer.native.words import Words, find_words


@dataclass(eq=False)
class TokenUses:
    counts: NDArray[np.int64]  # by id
    ledger: Ledger
    words: int = 0  # runs of letters
    loss: Loss = field(default_factory=Loss)

    @property
    def documents(self) -> int:
        return self.ledger.documents

    def add(self, stretch: Stretch, words: Words) -> None:
        self._count(np.bincount(stretch.ids))
        self.words += len(words.spans)
        self.loss += stretch.loss

    def absorb(self, later: "TokenUses") -> None:
        self._count(later.counts)
        self.ledger.absorb(later.ledger)
        self.words += later.words
        self.loss += later.loss

    def _count(self, more: NDArray[np.integer]) -> None:
        if len(more) > len(self.counts):  # the `whitespace` baseline grows as it meets words
            self.counts = np.pad(self.counts, (0, len(more) - len(self.counts)))
        self.counts[: len(more)] += more


def token_uses(corpus: Corpus, tokenizer: Tokenizer, progress: Progress = silent) -> TokenUses:
    """Each document is encoded as if by itself. A chat counts as its messages' text."""
    plan, whole = split(corpus, progress), TokenUses(np.zeros(len(tokenizer.vocabulary), np.int64), Ledger())
    for part in run_parts(partial(_part_uses, tokenizer), plan.parts, progress):
        whole.absorb(part)
    return replace(whole, ledger=plan.finish([whole.ledger]))


def _part_uses(tokenizer: Tokenizer, part: Part, progress: Progress) -> TokenUses:
    reader = PartReader(part, progress)
    uses = TokenUses(np.zeros(len(tokenizer.vocabulary), np.int64), reader.ledger)
    for batch in reader:
        remark_on_chats(batch, uses.ledger)
        if batch.is_long:
            document = LongDocument(tokenizer, True)
            for block in chain(reader.blocks(batch), [b""]):
                for stretch in document.feed(block, last=not block):
                    uses.add(stretch, find_words(stretch.data))
        else:
            stretch, _ = encode_short(tokenizer, Documents.at(batch.data, batch.offsets), True)
            uses.add(stretch, find_words(batch.data, batch.offsets))
    return uses
