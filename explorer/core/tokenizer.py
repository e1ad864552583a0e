"""The `Tokenizer` class: the pipeline that every format is read into."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from explorer.base.errors import ExplorerError, WrongType
from explorer.base.phrases import counted
from explorer.core.added import AddedTokens
from explorer.core.batch import EncodingBatch, encode_texts
from explorer.core.blocks import BLOCK, encode_in_blocks
from explorer.core.decoders import Decoder, decode
from explorer.core.encoding import Encoding, ShortEncoding
from explorer.core.models import Model, Sampling
from explorer.core.normalizers import MARKER
from explorer.core.notes import CountNote
from explorer.core.pickling import PickledByFields
from explorer.core.splitters import PATTERN_CHOICES, splitters_for
from explorer.core.stream import Step, Stream
from explorer.core.text_input import checked_utf8
from explorer.core.token_map import TokenMap
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.native.boundary import ints
from explorer.native.scan import NO_SCANNER
from explorer.native.short_texts import ShortTextEncoder
from explorer.native.threads import check_threads

if TYPE_CHECKING:
    from explorer.core.chunks import Chunk

SPACE_MARKER = MARKER.encode()


@dataclass(frozen=True)
class Template:
    """The ids that `add_special` puts round a text."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    pair: tuple[tuple[int, int], ...] = field(default=(), compare=False)
    """How two texts are joined, kept for exports: (id, type id), with -1 and -2 for the texts."""


@dataclass(frozen=True)
class Source:
    """Where a tokenizer was read from."""

    format: str = ""
    location: str = ""
    sha256: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Tokenizer(PickledByFields):
    """Added tokens, normalizers, splitters, a model and a template, applied in that order.

    It is immutable, and safe to use from several threads. Get one from `explorer.load` or `explorer.train`.
    """

    name: str
    model: Model
    _: KW_ONLY
    added: AddedTokens = field(default_factory=AddedTokens)
    normalizers: tuple[Step, ...] = ()
    splitters: tuple[Step, ...] = ()
    template: Template = Template()
    decoders: tuple[Decoder, ...] = ()
    source: Source = Source()
    roles: Mapping[str, str] = field(default_factory=dict)  # "bos_token": "<s>", as chat templates say
    chat_template: str | None = None  # the default one
    chat_templates: Mapping[str, str] = field(default_factory=dict)  # the others, by name: "tool_use"
    stop_ids: tuple[int, ...] = ()  # tokens that end a reply, besides the role "eos_token"
    settings: Mapping[str, str] = field(default_factory=dict)  # shown, and never applied to a count
    notes: tuple[str, ...] = ()
    variant: str = ""  # how a what-if differs from the original
    sampling: Sampling | None = None
    token_map: TokenMap | None = None  # if it was extended or pruned from a base

    def __repr__(self) -> str:
        return f"<Tokenizer {self.label!r}: {self.model.algorithm}, {self.vocabulary.size:,} tokens>"

    def __len__(self) -> int:
        """The number of tokens, special ones included."""
        return self.vocabulary.size

    def __bool__(self) -> bool:
        return True  # even for the word baseline, which starts with no tokens

    @property
    def label(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name

    @property
    def count_notes(self) -> tuple[str, ...]:
        """Those of `notes` that bear on a count, and so are shown beside one."""
        return tuple(note for note in self.notes if isinstance(note, CountNote))

    @property
    def merges(self) -> Merges:
        """By rank; empty unless the model is BPE."""
        return self.model.merges

    @property
    def vocabulary(self) -> Vocabulary:
        """The model's tokens and the added ones, each with its true kind."""
        model = self.model
        if self.added.tokens or model.byte_fallback or model.unknown is not None:
            return self._with_added
        return model.current_vocabulary

    @cached_property
    def _with_added(self) -> Vocabulary:
        model = self.model
        tokens = {id: (model.vocabulary[id], Kind.BYTE) for id in model.fallback_ids.tolist() if id >= 0}
        for token in reversed(self.added.tokens):  # of two names for one id, the first is shown
            tokens[token.id] = token.content.encode(), Kind.SPECIAL if token.special else Kind.ADDED
        if model.unknown is not None:
            tokens[model.unknown] = model.vocabulary[model.unknown], Kind.UNKNOWN
        return model.vocabulary.with_tokens(tokens)

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.normalizers, *self.splitters)

    @cached_property
    def local(self) -> bool:
        """Whether an edit changes only the tokens near it, so that the rest can be kept."""
        return self.model.local and self.sampling is None and all(step.local for step in self.steps)

    @cached_property
    def splits(self) -> bool:
        """Whether any splitter cuts, as some only rewrite."""
        return any(step.cuts for step in self.splitters)

    @property
    def digit_group(self) -> int:
        """The most digits of a long number in one piece; 0 if no splitter declares a limit."""
        return min((step.digit_group for step in self.splitters if step.digit_group), default=0)

    @cached_property
    def longest_added(self) -> int:
        """The bytes of the longest added token."""
        return max((len(token.content.encode()) for token in self.added.tokens), default=0)

    def encode(
        self,
        text: str | bytes,
        *,
        parse_special: bool = True,
        add_special: bool = False,
        threads: int | None = None,
        dropout: float = 0.0,
        seed: int = 0,
    ) -> Encoding:
        """The text's ids, and their spans in its UTF-8.

        `parse_special` reads the spelling of a special token as that token, and `add_special` adds the
        model's start and end tokens. A long text is shared among `threads`, by default one a core; the ids
        are the same however many. `dropout` skips each BPE merge with that probability, drawn from `seed`.
        """
        if type(text) is str and len(text) < 2 * BLOCK and text.isascii():  # the commonest needs no check
            data, replaced = text.encode(), 0
        elif not dropout and (long := encode_in_blocks(self, text, parse_special, threads)) is not None:
            return long.with_template() if add_special else long
        else:
            data, replaced = checked_utf8(text)
        short = None if dropout or (threads is not None and threads < 1) else self._short_texts
        if short and (packed := short.encode(data)):
            encoding = ShortEncoding.of(self, data, packed)
        else:
            tokenizer = self._with_dropout(dropout, seed)
            encoding = tokenizer.encode_stream(Stream.of(data), parse_special=parse_special, threads=threads)
        if replaced:
            encoding = replace(encoding, replaced_surrogates=replaced)
        return encoding.with_template() if add_special else encoding

    def count(self, text: str | bytes, *, parse_special: bool = True, add_special: bool = False) -> int:
        """The number of tokens in a text."""
        return len(self.encode(text, parse_special=parse_special, add_special=add_special))

    def encode_batch(
        self,
        texts: Iterable[str | bytes],
        *,
        parse_special: bool = True,
        add_special: bool = False,
        threads: int | None = None,
        dropout: float = 0.0,
        seed: int = 0,
    ) -> EncodingBatch:
        """Many texts at once. Each gets the ids that `encode` gives it with the same options."""
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
            raise TypeError(f"texts must be a list of str, not {type(texts).__name__}; encode takes one text")
        return encode_texts(
            self._with_dropout(dropout, seed), list(texts), parse_special, add_special, threads
        )

    def chunks(
        self, text: str, size: int, overlap: int = 0, *, parse_special: bool = True, add_special: bool = False
    ) -> "list[Chunk]":
        """The text in chunks that each have at most `size` tokens when encoded with these options.

        A chunk ends at the best break in reach: a paragraph, a line, a sentence or a word. It starts about
        `overlap` tokens before the end of the one before. Without overlap the chunks join to the exact text.
        """
        from explorer.core.chunks import chunk_text  # it loads the regex library

        if not isinstance(text, str):
            raise TypeError(f"text must be str, not {type(text).__name__}")
        for name, number in (("size", size), ("overlap", overlap)):
            if not isinstance(number, Integral):
                raise TypeError(f"{name} must be a whole number of tokens, not {type(number).__name__}")
        options = {"parse_special": parse_special, "add_special": add_special}
        return list(chunk_text(self, text, int(size), int(overlap), **options))

    def _with_dropout(self, dropout: float, seed: int) -> "Tokenizer":
        if dropout and not self.model.has_merges:
            raise self._not_bpe("Dropout")
        return self.sampled(dropout, seed) if dropout else self

    @cached_property
    def _short_texts(self) -> ShortTextEncoder | None:
        scanners, compiled = [step.scanner for step in self.steps], self.model.compiled
        if compiled is None or self.sampling or len(scanners) > 1 or NO_SCANNER in scanners:
            return None
        return ShortTextEncoder(compiled, scanners[0] if scanners else NO_SCANNER, self.added.spellings)

    def encode_stream(
        self, stream: Stream, *, parse_special: bool = True, threads: int | None = 1
    ) -> Encoding:
        """Encode each piece of a fresh stream as a text of its own, in one call for them all."""
        check_threads(threads)
        data, (stream, scanner) = stream.data, self.for_model(stream, parse_special)
        scan = None if scanner == NO_SCANNER else self.splitters[-1]
        ids, *spans = self.model.encode(stream, scanner, threads=threads, sampling=self.sampling)
        starts, ends = stream.original_spans(*spans)
        return Encoding(ids, starts, ends, data, self, (spans[0], spans[1]), stream, scan)

    def for_model(self, stream: Stream, parse_special: bool) -> tuple[Stream, int]:
        """What the model gets. A scanner that comes last runs in its loop, so its pieces are never stored."""
        scanner = self.splitters[-1].scanner if self.splitters else NO_SCANNER
        splitters = self.splitters if scanner == NO_SCANNER else self.splitters[:-1]
        return self._normalize(stream, parse_special).through(splitters), scanner

    def normalized(self, data: bytes, parse_special: bool = True) -> Stream:
        """The text as the splitters get it."""
        return self._normalize(Stream.of(data), parse_special)

    def prepare(self, data: bytes, parse_special: bool = True) -> Stream:
        """The pieces as the model gets them."""
        return self.normalized(data, parse_special).through(self.splitters)

    def _normalize(self, stream: Stream, parse_special: bool) -> Stream:
        stream = self.added.cut_raw(stream, parse_special).through(self.normalizers)
        return self.added.cut_normalized(stream, parse_special, self.normalizers)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of these ids, special tokens included. Bytes that are no whole character become U+FFFD."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        if isinstance(ids, str | Encoding) or not isinstance(ids, Iterable):
            hint = "; pass its .ids" if isinstance(ids, Encoding) else ""
            raise WrongType(f"ids must be a list of whole numbers, not {type(ids).__name__}{hint}")
        array = np.asarray(ids if isinstance(ids, np.ndarray) else list(ids))
        if array.size and (array.ndim != 1 or array.dtype.kind not in "iuO"):
            raise ExplorerError("Ids must be a flat list of whole numbers.")
        kinds = self.vocabulary.kinds
        wrong = (array < 0) | (array >= len(kinds))
        if wrong.any() or (wrong := kinds[ints(array)] == Kind.ABSENT).any():
            raise self._no_such_id(array[wrong][0])
        return decode(self.decoders, self._as_decoded, ints(array))

    @property
    def _as_decoded(self) -> Vocabulary:
        """`vocabulary`, with each added token spelled as the text that it matches."""
        return self._with_normalized if self.normalizers and self.added.tokens else self.vocabulary

    @cached_property
    def _with_normalized(self) -> Vocabulary:
        kinds, tokens = self.vocabulary.kinds, (token for token in self.added.tokens if token.normalized)
        return self.vocabulary.with_tokens(
            {t.id: (t.spelling(self.normalizers), kinds[t.id]) for t in tokens}
        )

    def token_bytes(self, id: int) -> bytes:
        """The bytes that a token stands for in text: "▁low" is b" low", "##er" b"er", "<0xAB>" one byte."""
        spelling, kind, model = self._spelling(id), self.vocabulary.kinds[id], self.model
        if kind == Kind.BYTE:
            return bytes.fromhex(spelling[3:5].decode())
        if kind in (Kind.SPECIAL, Kind.UNKNOWN):
            return spelling
        spelling = (spelling.removeprefix(model.prefix) or spelling).removesuffix(model.suffix)
        return spelling.replace(SPACE_MARKER, b" ") if self.marks_spaces else spelling

    def token_text(self, id: int) -> str:
        r"""A token for display: its markers kept, and the bytes of a partial character as `\xe9`."""
        return self._spelling(id).decode(errors="backslashreplace")

    @cached_property
    def marks_spaces(self) -> bool:
        """Whether its tokens spell a space as "▁"."""
        return any(step.marker == MARKER for step in self.steps)

    def _spelling(self, id: int) -> bytes:
        if not self.vocabulary.has(id):
            raise self._no_such_id(id)
        return self.vocabulary[id]

    def _no_such_id(self, id: int) -> ExplorerError:
        return ExplorerError(
            f"{self.label} has no token with id {id} (its highest is {len(self.vocabulary) - 1:,}). "
            "Check that the ids come from this vocabulary."
        )

    def truncated(self, n_merges: int) -> "Tokenizer":
        """The same tokenizer with only its first `n_merges` merges. Ids stay as they were."""
        if not self.model.has_merges:
            raise self._not_bpe("Keeping the first merges")
        if n_merges < 0:
            raise ExplorerError(f"The number of merges must be 0 or more, not {n_merges}.")
        count = min(n_merges, len(self.merges))
        label = self._varied(f"first {counted(count, 'merge')}")
        return replace(self, model=self.model.truncated(count), variant=label)

    def with_pattern(self, pattern: str) -> "Tokenizer":
        """The same tokenizer, cutting pieces by a named pattern or a regular expression."""
        label = self._varied(f"split: {pattern if pattern in PATTERN_CHOICES else 'own pattern'}")
        # Some splitters also rewrite the text, and the model cannot do without their markers.
        rewriters = (step.unsplit() for step in self.splitters if step.rewrites)
        return replace(self, splitters=(*splitters_for(pattern), *rewriters), variant=label)

    def sampled(self, amount: float, seed: int = 0) -> "Tokenizer":
        """The same tokenizer, encoding at random: by dropout for BPE, with smoothing alpha for Unigram."""
        if (parameter := self.model.sampling_parameter) is None:
            raise self._not_bpe("Dropout")
        if not 0 <= amount <= parameter.highest:
            raise ExplorerError(
                f"The {parameter.name} must be from 0 to {parameter.highest:,}, not {amount}."
            )
        label = self._varied(f"{parameter.name} {amount:g}, seed {seed}")
        return replace(self, sampling=Sampling(amount, int(seed)) if amount else None, variant=label)

    def _varied(self, change: str) -> str:
        return f"{self.variant}; {change}" if self.variant else change

    def _not_bpe(self, what: str) -> ExplorerError:
        return ExplorerError(f"{what} needs a BPE vocabulary, and {self.label} is {self.model.algorithm}.")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it in the format that the name ends in: .json, .tiktoken, .model, vocab.txt or .codes.

        A name that ends in a slash, or a folder that exists, gets a model folder for transformers.
        """
        from explorer import formats  # they import this module

        formats.save(self, os.fspath(path), overwrite=overwrite)
