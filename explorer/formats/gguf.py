"""The vocabulary in a GGUF model, tokenized as llama.cpp does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.core import decoders, normalizers, splitters
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Regex
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.patterns import Scan
from explorer.core.stream import Step
from explorer.core.tokenizer import Source, Template, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import tables
from explorer.formats.file_errors import MAX_ADDED_TOKENS, check_limit, damaged, quoted, unsupported
from explorer.formats.gguf_header import read_header
from explorer.formats.json_fields import Fields
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "GGUF"
_PREFIX = "tokenizer.ggml."

# The file only names its split, by "pre". The table holds llama.cpp's names for each split that we have.
_SPLITS = {
    "gpt2": "gpt-2 phi-2 mpt olmo jais trillion granite-docling jina-es jina-de jina-v1-en jina-v2-es "
    "jina-v2-de jina-v2-code roberta-bpe gigachat a.x-4.0 mellum modern-bert exaone4",
    "llama3": "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 dbrx smaug-bpe "
    "chatglm-bpe glm4 glm5",
    "qwen2": "qwen2 deepseek-r1-qwen stablelm2 megrez hunyuan solar-open grok-2 kormo",
    "qwen35": "qwen35",
    "o200k": "gpt-4o llama4 kanana2 minimax-m2",
    "tekken": "tekken pixtral",
    "deepseek": "deepseek-v3 hunyuan-dense joyai-llm",
    "numbers": "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2",
}
_SPLIT_OF = {pre: split for split, names in _SPLITS.items() for pre in names.split()}
_ADDS_BOS = {"llama3", "llama-v3", "llama-bpe", "falcon3", "falcon-h1", "midm-2.0", "lfm2", "tekken",
             "pixtral"}  # fmt: skip
_LOOKS_UP = _ADDS_BOS | {"glm4", "glm5"}

_NAMED_TEMPLATE = "tokenizer.chat_template."
_ROLE_KEYS = {"bos_token": "bos", "eos_token": "eos", "unk_token": "unknown", "sep_token": "seperator",
              "pad_token": "padding", "cls_token": "cls", "mask_token": "mask"}  # fmt: skip
_DEFAULT_IDS = {
    "llama": {"unk_token": 0, "bos_token": 1, "eos_token": 2},
    "t5": {"pad_token": 0, "eos_token": 1, "unk_token": 2},
    "bert": {"pad_token": 0, "unk_token": 100, "bos_token": 101, "sep_token": 102, "mask_token": 103},
}
# llama.cpp takes these for control tokens even where the converter did not mark them.
_ALWAYS_CONTROL = ("<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>",
                   "<end_of_turn>", "<eos>", "<｜end▁of▁sentence｜>")  # fmt: skip


@dataclass(frozen=True)
class _Header:
    file_name: str
    fields: Fields  # the entries under tokenizer.ggml
    tokens: list[str]
    ids: dict[str, int]
    kinds: NDArray[np.uint8]
    roles: dict[str, int]

    def scored(self) -> Vocabulary:
        scores = _numbers(self.fields, "scores", len(self.tokens), 0)
        return tables.vocabulary_of(self.tokens, self.kinds, scores)

    def merges(self, vocabulary: Vocabulary) -> Merges:
        listed = self.fields.get("merges", list)
        pairs = [line if line.count(" ") == 1 else _halves(line) for line in listed]
        return tables.first_of_each_pair(tables.merges_of(pairs, self.ids, vocabulary))

    def role(self, role: str) -> int:
        if role not in self.roles:
            raise damaged(f"{_PREFIX}{_ROLE_KEYS[role]}_token_id is missing")
        return self.roles[role]

    def template(self, *, bos: bool, eos: bool = False) -> Template:
        def side(role: str, default: bool) -> tuple[int, ...]:
            wanted = self.fields.get(f"add_{role}", bool, default)
            return (self.roles[role],) if wanted and role in self.roles else ()

        return Template(side("bos_token", bos), side("eos_token", eos))


def _halves(merge: str) -> list[str]:
    """Split a merge as llama.cpp does: at the first space after its first character."""
    left, space, right = merge[1:].partition(" ")
    return [merge[:1] + left, right] if space else [merge]


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    return file.start.startswith(b"GGUF")


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    with file.path.open("rb") as stream:
        entries, sha256 = read_header(stream)
    fields = Fields(
        {k.removeprefix(_PREFIX): v for k, v in entries.items() if k.startswith(_PREFIX)}, _PREFIX[:-1]
    )
    kind = fields.get("model", str, "none")
    if kind in ("none", "no_vocab"):
        raise ExplorerError(
            "it is a GGUF file without a vocabulary. Open the model itself, or the first of its parts."
        )
    if kind not in _PIPELINES:
        raise unsupported(f"GGUF's tokenizer model {quoted(kind)}")
    if fields.get("metaspace_prepend_scheme", str, "never") != "never":
        raise unsupported("GGUF's metaspace_prepend_scheme")
    header = _header(file.path.name, fields, kind)
    general = Fields(entries)
    parts = _PIPELINES[kind](header, options)
    return Tokenizer(
        options.name or file.path.stem,
        added=_added(header, general.get("general.name", str, "").lower()),
        source=Source(f"{FORMAT} (hash of the header)", str(file.path), sha256),
        roles={role: header.tokens[id] for role, id in header.roles.items()},
        chat_template=general.optional("tokenizer.chat_template", str),
        chat_templates={
            key.removeprefix(_NAMED_TEMPLATE): general.get(key, str)
            for key in entries
            if key.startswith(_NAMED_TEMPLATE)
        },
        stop_ids=tuple(fields.get(key, int) for key in ("eot_token_id", "eom_token_id") if key in fields),
        **parts,
    )


def _numbers(fields: Fields, key: str, count: int, default: int) -> NDArray[Any]:
    values = fields.values.get(key)
    if values is None:
        return np.full(count, default)
    if not isinstance(values, np.ndarray) or len(values) < count:
        raise damaged(f"{fields.place(key)} should hold a number for each of the {count:,} tokens")
    with np.errstate(invalid="ignore"):  # a signalling NaN, which is refused later
        return values[:count].astype(np.float64)


def _header(file_name: str, fields: Fields, kind: str) -> _Header:
    tokens = [token or f"[EMPTY_{id}]" for id, token in enumerate(fields.get("tokens", list))]
    ids = {token: id for id, token in enumerate(tokens)}
    if len(ids) < len(tokens):
        twice = next(token for id, token in enumerate(tokens) if ids[token] != id)
        raise damaged(f"it has the token {quoted(twice)} twice")
    types = _numbers(fields, "token_type", len(tokens), Kind.NORMAL)
    marked = np.isin(types, [Kind.UNKNOWN, Kind.SPECIAL, Kind.ADDED, Kind.BYTE])
    kinds = np.where(marked, types, Kind.NORMAL).astype(
        np.uint8
    )  # llama.cpp emits "unused" tokens like any other
    kinds[[ids[token] for token in _ALWAYS_CONTROL if token in ids]] = Kind.SPECIAL
    stated = {role: fields.optional(f"{key}_token_id", int) for role, key in _ROLE_KEYS.items()}
    candidates = [*_DEFAULT_IDS.get(kind, {}).items(), *stated.items()]
    roles = {role: id for role, id in candidates if id is not None and 0 <= id < len(tokens)}
    return _Header(file_name, fields, tokens, ids, kinds, roles)


def _added(header: _Header, model_name: str) -> AddedTokens:
    """The added tokens. GGUF stores no stripping flags, so llama.cpp sets them by the model's name."""
    ids = np.flatnonzero(np.isin(header.kinds, [Kind.UNKNOWN, Kind.SPECIAL, Kind.ADDED])).tolist()
    check_limit(len(ids), MAX_ADDED_TOKENS, "special tokens")
    phi3 = "phi-3" in model_name or "phi3" in model_name
    pre = header.fields.get("pre", str, "")
    masks = {"<mask>"} if pre.startswith("jina-v2-") else {"[MASK]"} if pre == "modern-bert" else set()
    return AddedTokens(
        tuple(
            AddedToken(
                id,
                header.tokens[id],
                special=bool(header.kinds[id] != Kind.ADDED),
                lstrip=header.tokens[id] in masks,
                rstrip=phi3 and header.tokens[id] not in ("<unk>", "<s>", "<|endoftext|>"),
            )
            for id in ids
        )
    )


def _matchable(header: _Header) -> NDArray[np.uint8]:
    """Let merges use the control tokens that they name, as llama.cpp does."""
    return np.where(header.kinds == Kind.BYTE, Kind.BYTE, Kind.NORMAL).astype(np.uint8)


def _byte_bpe(header: _Header, options: ReadOptions) -> dict[str, Any]:
    pre = header.fields.get("pre", str, "")
    if pre == "gemma4":
        return _gemma4(header, options)
    notes = ["The file only names its split. llama.cpp approximates that split for a few rare characters."]
    steps: tuple[Step, ...]
    if _SPLIT_OF.get(pre) == "numbers":
        steps = (splitters.split_on(Regex(r"\p{N}")), Scan("gpt2"))
    elif pre in _SPLIT_OF:
        steps = splitters.splitters_for(_SPLIT_OF[pre])
    elif options.pattern is not None:
        steps = splitters.splitters_for(options.pattern)
        notes = [
            f"The file names no split that is implemented. The pattern was given by you: {options.pattern}"
        ]
    else:
        fault = (
            f"names the pre-tokenizer {quoted(pre)}, which is not implemented"
            if pre
            else "names no pre-tokenizer"
        )
        raise PatternNeeded(
            f"{header.file_name} {fault}. Open the model's tokenizer.json, or give the pattern."
        )
    if _SPLIT_OF.get(pre) in ("qwen2", "qwen35"):
        notes.append("llama.cpp does not compose accents (NFC) first, as Qwen's own tokenizer does.")
    vocabulary = tables.vocabulary_of(header.tokens, _matchable(header), byte_level=True)
    return {
        "model": BPE(vocabulary, header.merges(vocabulary), whole_piece=pre in _LOOKS_UP),
        "splitters": steps,
        "template": header.template(bos=pre in _ADDS_BOS),
        "notes": tuple(notes),
    }


def _gemma4(header: _Header, options: ReadOptions) -> dict[str, Any]:
    vocabulary = tables.vocabulary_of(header.tokens, _matchable(header))
    bos = (header.roles["bos_token"],) if "bos_token" in header.roles else ()  # whatever the file says
    return {
        "model": BPE(vocabulary, header.merges(vocabulary), byte_level=False, byte_fallback=True),
        "normalizers": (normalizers.Replace(" ", "▁"),),
        "splitters": (splitters.Split("\n", splitters.Behavior.CONTIGUOUS),),
        "template": Template(bos, header.template(bos=True).after),
        "decoders": (decoders.SentencePieceDecoder(strip_prefix=False),),
    }


def _score_bpe(header: _Header, options: ReadOptions) -> dict[str, Any]:
    prefix = header.fields.get("add_space_prefix", bool, True)
    unknown = header.roles.get("unk_token")
    return {
        "model": BPE(header.scored(), byte_level=False, unknown=unknown, byte_fallback=True),
        "normalizers": (
            normalizers.SentencePieceNormalizer(add_dummy_prefix=prefix, remove_extra_whitespaces=False),
        ),
        "template": header.template(bos=True),
        "decoders": (decoders.SentencePieceDecoder(strip_prefix=prefix),),
    }


def _unigram(header: _Header, options: ReadOptions) -> dict[str, Any]:
    charsmap = header.fields.values.get("precompiled_charsmap", np.empty(0, np.uint8))
    if not isinstance(charsmap, np.ndarray) or charsmap.itemsize != 1:
        raise damaged(f"{_PREFIX}precompiled_charsmap should be an array of bytes")
    prefix = header.fields.get("add_space_prefix", bool, False)
    normalizer = normalizers.SentencePieceNormalizer(
        charsmap.tobytes(),
        add_dummy_prefix=prefix,
        remove_extra_whitespaces=header.fields.get("remove_extra_whitespaces", bool, False),
        llama_cpp=True,
    )
    nfc = (
        (normalizers.UnicodeForm("NFC", recent=True),)
        if header.fields.get("normalizer.nfc", bool, False)
        else ()
    )
    return {
        "model": Unigram(header.scored(), header.role("unk_token")),
        "normalizers": (*nfc, normalizer),
        "template": header.template(bos=False, eos=True),
        "decoders": (decoders.SentencePieceDecoder(strip_prefix=prefix),),
    }


def _wordpiece(header: _Header, options: ReadOptions) -> dict[str, Any]:
    """The converter moved the marker from continuations ("##s") to word starts ("▁s"); this moves it back."""

    def respelled(token: str, kind: int) -> str:
        if kind != Kind.NORMAL or (token.startswith("[") and token.endswith("]")):
            return token
        return token[1:] if token.startswith("▁") and len(token) > 1 else f"##{token}"

    spellings = list(map(respelled, header.tokens, header.kinds.tolist()))
    lowercase = header.fields.get("normalizer.lowercase", bool, True)
    strip_accents = header.fields.get("normalizer.strip_accents", bool, lowercase)
    vocabulary = tables.vocabulary_of(spellings, header.kinds)
    return {
        "model": WordPiece(vocabulary, header.role("unk_token"), max_chars=_ANY_LENGTH),
        "normalizers": (normalizers.GgufBertNormalizer(lowercase, strip_accents),),
        "splitters": (splitters.GgufBertSplit(),),
        "template": Template((header.role("bos_token"),), (header.role("sep_token"),)),
        "decoders": (decoders.WordPieceDecoder(),),
    }


_ANY_LENGTH = 2**31 - 1
_PIPELINES: dict[str, Callable[[_Header, ReadOptions], dict[str, Any]]] = {
    "gpt2": _byte_bpe,
    "llama": _score_bpe,
    "t5": _unigram,
    "bert": _wordpiece,
    "gemma4": _gemma4,
}
