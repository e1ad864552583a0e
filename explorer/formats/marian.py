"""A Marian (OPUS-MT) folder: source.spm cuts the text into pieces, and vocab.json gives their ids."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.models import Sampling, Unigram
from explorer.core.models.base import Match
from explorer.core.stream import Stream
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import sentencepiece_model, tables
from explorer.formats.file_errors import blaming, damaged, quoted, unsupported
from explorer.formats.file_pair import lists_ids
from explorer.formats.read_options import ReadOptions
from explorer.formats.tokenizer_classes import CLASSES
from explorer.formats.vocabulary_file import VocabularyFile
from explorer.native.boundary import Ints, ints

FORMAT = "Marian's vocab.json + source.spm"
_PIECES = "source.spm"
_NOTE = (
    "This is the source side. Open target.spm to see how the target language is cut, with that file's ids."
)


@dataclass(frozen=True, eq=False)
class _Renumbered(Unigram):
    """Cuts as `source` does, and gives each piece the id of its spelling, or else the unknown token's."""

    _: KW_ONLY
    source: Unigram

    @cached_property
    def _new_ids(self) -> Ints:
        return ints([self.vocabulary.ids.get(piece, self.unknown) for piece in self.source.vocabulary.tokens])

    @cached_property
    def unknown_score(self) -> float:
        return self.source.unknown_score

    def encode(
        self, stream: Stream, scanner: int, *, threads: int | None = 1, sampling: Sampling | None = None
    ) -> tuple[Ints, Ints, Ints]:
        # Added tokens have their new ids already. They pass through as ids beyond the source's.
        shift = len(self._new_ids)
        shifted = replace(stream, ids=ints(np.where(stream.ids >= 0, stream.ids + shift, stream.ids)))
        old, starts, ends = self.source.encode(shifted, scanner, threads=threads, sampling=sampling)
        ids = ints(np.where(old >= shift, old - shift, self._new_ids.take(old, mode="clip")))
        for index in np.flatnonzero(old == self.source.unknown).tolist():  # the target side may have it
            ids[index] = self.vocabulary.ids.get(stream.data[starts[index] : ends[index]], ids[index])
        return ids, starts, ends

    def matches(self, piece: bytes) -> list[Match]:
        return [replace(match, id=int(self._new_ids[match.id])) for match in self.source.matches(piece)]


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    is_marian = options.side_files.family == "marian" or file.path.with_name(_PIECES).exists()
    return is_marian and lists_ids(file)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    ids, path = file.json or {}, file.path.with_name(_PIECES)
    if not path.exists():
        raise ExplorerError(f"it gives a Marian model's ids but no pieces. Put {_PIECES} in the same folder.")
    with blaming(path):
        source = sentencepiece_model.read(VocabularyFile.open(path), ReadOptions())
        if not isinstance(source.model, Unigram):
            raise unsupported("a Marian model whose pieces are made by BPE")
    vocabulary = tables.vocabulary_by_id(ids)
    roles = {**CLASSES["marian"].roles, **options.side_files.roles}
    if roles["unk_token"] not in ids:
        raise damaged(f"it lacks the unknown token, {quoted(roles['unk_token'])}")
    roles = {role: content for role, content in roles.items() if content in ids}

    pieces = source.model.vocabulary
    places = ints([pieces.ids.get(token, -1) for token in vocabulary.tokens])
    # A piece of the target language alone is unused: no cut of the source text is made for it.
    kinds = np.where(places >= 0, pieces.kinds[places], Kind.UNUSED) * (vocabulary.kinds != Kind.ABSENT)
    assert pieces.scores is not None
    scores = np.where(places >= 0, pieces.scores[places], source.model.unknown_score)
    model = _Renumbered(
        replace(vocabulary, kinds=kinds.astype(np.uint8), scores=scores),
        ids[roles["unk_token"]],
        sentencepiece=True,
        source=source.model,
    )
    specials = [AddedToken(ids[content], content) for content in dict.fromkeys(roles.values())]
    languages = [
        AddedToken(id, token, special=False)
        for token, id in ids.items()
        if token.startswith(">>") and token.endswith("<<")
    ]
    return replace(
        source,
        name=options.name or file.default_name,
        model=model,
        added=AddedTokens((*specials, *languages)),
        template=Template(after=(ids[roles["eos_token"]],) if "eos_token" in roles else ()),
        source=file.source(FORMAT),
        roles=roles,
        notes=(_NOTE,),
    )
