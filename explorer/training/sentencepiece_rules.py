"""What the two SentencePiece styles share: the pipeline, the reserved tokens, and what a token may hold."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.storage import resource
from explorer.core import decoders
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Regex
from explorer.core.models import BPE, Model
from explorer.core.normalizers import MARKER, Prepend, Replace, Scheme
from explorer.core.splitters import Metaspace
from explorer.core.stream import Step, Stream
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Merges, Vocabulary
from explorer.formats.charsmaps import ESCAPE, ESCAPES
from explorer.native import text
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts
from explorer.training.merge_seed import NAME, SOURCE
from explorer.training.options import TrainingOptions
from explorer.training.pieces import characters_in, code_points, stream_of

MAX_LENGTH = 16
SPLIT = "splits before spaces and between scripts"
UNKNOWN = 0

_ROLES = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
ONLY_AS_BYTES = "\n\0\x1f"  # SentencePiece's trainer never sees the first, and reserves the others


def specials(options: TrainingOptions) -> list[str]:
    for token in options.special_tokens:
        if token in _BYTE_TOKENS or any(reserved in token for reserved in ESCAPES):
            raise ExplorerError(
                f"{token!r} cannot be a special token in this style, where {MARKER} stands for a space and "
                "<0x41> for a byte. Spell it otherwise."
            )
    return list(dict.fromkeys([*_ROLES.values(), *options.special_tokens]))


def reserved(options: TrainingOptions) -> list[str]:
    """The tokens that come before all learned ones."""
    return [*specials(options), *_BYTE_TOKENS]


def tokenizer_with(model: Model, options: TrainingOptions) -> Tokenizer:
    """The pipeline round a model whose first tokens are the `reserved` ones."""
    added = specials(options)
    start, end = added.index("<s>"), added.index("</s>")
    return Tokenizer(
        NAME,
        model,
        added=AddedTokens(tuple(AddedToken(*token) for token in enumerate(added))),
        normalizers=(*(Replace(*escape) for escape in ESCAPES.items()), Prepend(MARKER)),
        splitters=(Metaspace(prepend=Scheme.NEVER),),
        template=Template((start,), () if model.has_merges else (end,)),  # as a .model file is read
        decoders=_decoders(added),
        source=SOURCE,
        roles=_ROLES,
    )


def _decoders(added: Sequence[str]) -> tuple[decoders.Decoder, ...]:
    """Undo the pipeline, in steps that tokenizer.json can hold.

    The text after a special token got a marker too. So those tokens are flagged before all are fused.
    """
    flag = ESCAPE + "<"
    end_of_special = Regex(rf"(?<={'|'.join(map(re.escape, added))})(?![\s\S])")
    return (
        decoders.ReplaceDecoder(end_of_special, flag),
        decoders.ReplaceDecoder(MARKER, " "),
        decoders.ByteFallback(),
        decoders.Fuse(),
        decoders.StripDecoder(" ", 1, 0),
        decoders.ReplaceDecoder(flag + " ", ""),
        decoders.ReplaceDecoder(flag, ""),
        *(decoders.ReplaceDecoder(escaped, plain) for plain, escaped in reversed(ESCAPES.items())),
    )


def characters_only(options: TrainingOptions, alphabet: Sequence[str] = ()) -> Tokenizer:
    """BPE without a merge: the reserved tokens, then the alphabet."""
    vocabulary = Vocabulary.of([token.encode() for token in (*reserved(options), *alphabet)])
    model = BPE(
        vocabulary,
        Merges.of(),
        unknown=UNKNOWN,
        byte_level=False,
        fuse_unknown=True,
        byte_fallback=True,
        warm=False,
    )
    return tokenizer_with(model, options)


@dataclass(frozen=True)
class BetweenScripts(Step):
    table: Callable[[], text.Table]  # a function, so that steps can be compared
    cuts = True

    def apply(self, stream: Stream) -> Stream:
        return stream.cut(*text.cut_by_script(stream, self.table()))

    def describe(self) -> str:
        return "Split before each space and line feed, and between scripts"


def pipeline(options: TrainingOptions) -> Tokenizer:
    """Cuts text into words to count. `as_learned` marks their spaces, which is far less work."""
    return replace(
        characters_only(options), normalizers=(Prepend(" "),), splitters=(BetweenScripts(script_table),)
    )


def as_learned(words: PieceCounts) -> PieceCounts:
    """The words that `pipeline` counted, as the model will see them."""
    stream = stream_of(words).through(Replace(*rule) for rule in (*ESCAPES.items(), (" ", MARKER)))
    return by_lines(replace(words, data=stream.data, ends=stream.ends))


def by_lines(pieces: PieceCounts) -> PieceCounts:
    """SentencePiece reads lines and puts a marker before each: "\\nlow" is measured, but "▁low" learned."""
    starts_line = np.frombuffer(pieces.data, np.uint8)[pieces.starts] == ord("\n")
    firsts = _chosen(pieces, starts_line)
    words = _chosen(firsts, firsts.ends - firsts.starts > 1)
    marked = replace(
        words,
        data=words.data.replace(b"\n", MARKER.encode()),
        ends=ints(words.ends + (len(MARKER.encode()) - 1) * np.arange(1, len(words) + 1)),
        counts=np.zeros_like(words.counts),
    )
    unlearned = replace(firsts, weights=np.zeros_like(firsts.counts))
    return PieceCounts.joined([_chosen(pieces, ~starts_line), unlearned, marked])


def _chosen(pieces: PieceCounts, mask: NDArray[np.bool_]) -> PieceCounts:
    sizes = pieces.ends - pieces.starts
    data = np.frombuffer(pieces.data, np.uint8)[np.repeat(mask, sizes)].tobytes()
    ends = ints(np.cumsum(sizes[mask]))
    return PieceCounts(data, ends, pieces.counts[mask], pieces.learned[mask], pieces.unit)


def alphabet_of(pieces: PieceCounts) -> list[str]:
    """The characters that get tokens: the most frequent first, and then by code point."""
    counts = {MARKER: 0.0} | characters_in(pieces)
    kept = (character for character in counts if character not in ONLY_AS_BYTES)
    return sorted(kept, key=lambda character: (-counts[character], character))


def symbols_in(pieces: PieceCounts, alphabet: Sequence[str], first_id: int = 0) -> tuple[Ints, Ints]:
    """Each character's id, and where each piece's end. One outside the alphabet is -1 for each byte."""
    codes, (points, ends) = ints(list(map(ord, alphabet))), code_points(pieces)
    ids = np.full(max(codes.max(), points.max()) + 1, -1, np.int32)
    ids[codes] = first_id + np.arange(len(codes))
    symbols = ids[points]
    if not (long := np.flatnonzero((symbols < 0) & (points >= 0x80))).size:
        return symbols, ends
    repeats = np.ones(len(points), np.int32)
    repeats[long] += np.searchsorted([0x80, 0x800, 0x10000], points[long], "right")
    return np.repeat(symbols, repeats), np.cumsum(repeats, dtype=np.int32)[ends - 1]


def scripts_of(alphabet: Sequence[str]) -> Ints:
    """A group for each character, of which a token holds only one. Group 0 goes with any other.

    Punctuation and digits are one script, and so are Chinese characters and kana. A marker and combining
    marks are group 0.
    """
    return ints([0 if character == MARKER else script_table()[ord(character)] for character in alphabet])


@cache
def script_table() -> text.Table:
    """By code point. A space and a line feed go with any script, as each becomes a marker."""
    runs = json.loads(resource("scripts.json").read_bytes())
    table = np.repeat(np.array(runs["groups"], np.uint8), np.diff(runs["starts"], append=sys.maxunicode + 1))
    table[[ord(" "), ord("\n")]] = 0
    return table
