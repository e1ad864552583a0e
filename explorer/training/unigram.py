"""New Unigram vocabularies, with SentencePiece's settings and byte fallback."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from explorer.core.models import Unigram
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Vocabulary
from explorer.formats.sentencepiece_conversion import NEVER_CHOSEN
from explorer.native.boundary import Ints
from explorer.native.train import PieceCounts
from explorer.training import sentencepiece_rules as rules
from explorer.training.interface import Style
from explorer.training.options import TrainingOptions
from explorer.training.unigram_rounds import UnigramTrainer


@dataclass(frozen=True, eq=False)
class _AlphabetSeed:
    """tokenizers lets text match any token, even "<0x41>", which would come back as "A".

    So the reserved tokens score far lower than their spellings do in single characters, and the alphabet
    always has those characters.
    """

    options: TrainingOptions
    alphabet: list[str]

    @property
    def groups(self) -> Ints:
        return rules.scripts_of(self.alphabet)

    @property
    def fixed(self) -> dict[str, float]:
        return {}

    @cached_property
    def reserved(self) -> int:
        return len(rules.reserved(self.options))

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        return rules.symbols_in(pieces, self.alphabet)

    def tokenizer(self, scores: dict[str, float], notes: tuple[str, ...]) -> Tokenizer:
        scores = dict.fromkeys(rules.reserved(self.options), NEVER_CHOSEN) | scores
        vocabulary = Vocabulary.of([token.encode() for token in scores], scores=list(scores.values()))
        model = Unigram(vocabulary, rules.UNKNOWN, byte_fallback=True, warm=False)
        return replace(rules.tokenizer_with(model, self.options), notes=notes)


def _seed(options: TrainingOptions, pieces: PieceCounts) -> _AlphabetSeed:
    spell_reserved = set("".join(rules.reserved(options))) - set(" " + rules.ONLY_AS_BYTES)
    return _AlphabetSeed(options, sorted({*rules.alphabet_of(pieces), *spell_reserved}))


STYLE = Style(
    name="unigram",
    title="Unigram",
    defaults={
        "min_frequency": 2,
        "max_token_length": rules.MAX_LENGTH,
        "special_tokens": (),
        "smallest_size": None,
    },
    pipeline=rules.pipeline,
    rewrite=rules.as_learned,
    trainer=partial(UnigramTrainer, _seed),
    split=rules.SPLIT,
)
