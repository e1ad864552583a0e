"""New WordPiece vocabularies, with BERT's cased pipeline. Pairs are merged, and only the tokens are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from explorer.base.progress import Progress
from explorer.base.report import Column
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.decoders import WordPieceDecoder
from explorer.core.models import WordPiece
from explorer.core.normalizers import BertNormalizer
from explorer.core.splitters import BertSplit
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Vocabulary
from explorer.native.boundary import Ints
from explorer.native.train import PieceCounts, wordpiece_lengths
from explorer.training.interface import Style
from explorer.training.merge_seed import NAME, SOURCE, Seed, appended
from explorer.training.merging import MERGE_DEFAULTS, MergeHistory, MergeTrainer
from explorer.training.options import TrainingOptions
from explorer.training.piece_counts import Counted
from explorer.training.pieces import characters_in, code_points, encode_pieces

_ROLES = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
_LOSES = (
    "As in BERT, spacing and control characters are not kept, and a word with a character that training "
    "never saw in its place, or with over 100 characters, becomes [UNK]."
)


@dataclass(frozen=True, eq=False)
class WordPieceSeed(Seed):
    """An alphabet, or a WordPiece vocabulary to extend."""

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        """A word that is too long to encode is learned from all the same, as in tokenizers."""
        ids, ends = encode_pieces(self._any_length, pieces)
        ids[ids == self.model.unknown] = -1
        return ids, ends

    @cached_property
    def _any_length(self) -> WordPiece:
        return replace(cast(WordPiece, self.model), max_chars=2**31 - 1)

    def grown(self, left: Ints, right: Ints, spellings: Sequence[bytes], notes: tuple[str, ...]) -> Tokenizer:
        model = replace(self.model, vocabulary=appended(self.model.vocabulary, self.next_id, spellings))
        return replace(self.tokenizer, model=model, notes=(*self.tokenizer.notes, *notes))


class _Alphabet(WordPieceSeed):
    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        """Every token is one character, so two tables serve, without an encoder and its memory."""
        points, ends = code_points(pieces)
        starts = ends - np.diff(ends, prepend=0)
        ids, present = np.full((2, points.max() + 1), -1, np.int32), np.flatnonzero(np.bincount(points))
        for row, prefix in enumerate((b"", self.model.prefix)):
            forms = (prefix + chr(point).encode() for point in present.tolist())
            ids[row, present] = [self.model.vocabulary.ids.get(form, -1) for form in forms]
        symbols = ids[1, points]
        symbols[starts] = ids[0, points[starts]]
        return symbols, ends


@dataclass(frozen=True, eq=False, kw_only=True)
class WordPieceHistory(MergeHistory):
    """WordPiece takes the longest match and not the merges, so its lengths are measured apart from them."""

    samples: Sequence[Counted]

    def measured(self) -> "WordPieceHistory":
        model, first = cast(WordPiece, self.seed.model), self.seed.next_id
        grown = appended(model.vocabulary, first, self.spellings[first : first + len(self)])
        rules = grown.blob, grown.offsets, first, model.prefix, model.max_chars
        lengths = [wordpiece_lengths(*rules, sample.pieces) + sample.added for sample in self.samples]
        return replace(self, lengths=np.column_stack(lengths))


@dataclass(frozen=True, eq=False, kw_only=True)
class _LikelihoodHistory(WordPieceHistory):
    step_columns = (
        *MergeHistory.step_columns[:2],
        Column("Tied with", help="The next pair in line, where its score was the same."),
        MergeHistory.step_columns[3],
        Column("Score", ",.1f", "What the merge adds to the text's log likelihood."),
    )

    def step_row(self, step: int) -> tuple[str | float | None, ...]:
        return (*super().step_row(step), float(self.learned["score"][step]) / self.unit)


def wordpiece_trainer(
    make_seed: Callable[[TrainingOptions, PieceCounts], WordPieceSeed],
    options: TrainingOptions,
    samples: Sequence[Counted],
    progress: Progress,
) -> MergeTrainer:
    def make_history(*, seed: Seed, **fields: Any) -> MergeHistory:
        kind = _LikelihoodHistory if seed.by_likelihood else WordPieceHistory
        return kind(seed=seed, samples=samples, **fields)

    return MergeTrainer(make_seed, options, samples, progress, make_history)


def _bert(options: TrainingOptions, alphabet: Sequence[str] = ()) -> Tokenizer:
    specials = list(dict.fromkeys([*_ROLES.values(), *options.special_tokens]))
    tokens = [token.encode() for token in dict.fromkeys([*specials, *alphabet])]
    return Tokenizer(
        NAME,
        WordPiece(Vocabulary.of(tokens), specials.index("[UNK]"), warm=False),
        added=AddedTokens(tuple(AddedToken(*token) for token in enumerate(specials))),
        normalizers=(BertNormalizer(lowercase=False),),
        splitters=(BertSplit(),),
        template=Template((specials.index("[CLS]"),), (specials.index("[SEP]"),)),
        decoders=(WordPieceDecoder(),),
        source=SOURCE,
        roles=_ROLES,
        notes=(_LOSES,),
    )


def _seed(options: TrainingOptions, pieces: PieceCounts, *, by_likelihood: bool) -> WordPieceSeed:
    inner = [f"##{character}" for character in characters_in(pieces, initial=False)]
    made_of = "the special tokens, the text's characters and their ## forms make"
    return _Alphabet(_bert(options, [*inner, *characters_in(pieces)]), made_of, by_likelihood=by_likelihood)


BY_FREQUENCY = Style(
    name="wordpiece",
    title="WordPiece",
    defaults={**MERGE_DEFAULTS, "special_tokens": ()},
    pipeline=_bert,
    trainer=partial(wordpiece_trainer, partial(_seed, by_likelihood=False)),
    split="splits as BERT does",
)
BY_LIKELIHOOD = replace(
    BY_FREQUENCY,
    name="wordpiece-likelihood",
    title="WordPiece by likelihood",
    # This rule can grow one token a character at a time, far past the longest word that is ever encoded.
    defaults={**BY_FREQUENCY.defaults, "max_token_length": WordPiece.max_chars},
    trainer=partial(wordpiece_trainer, partial(_seed, by_likelihood=True)),
)
