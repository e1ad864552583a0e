"""The vocabulary in a GGUF model, tokenized as llama.cpp does."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.core import decoders, normalizers, splitters
from explorer.core.expressions import Regex
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.notes import CountNote
from explorer.core.stream import Step
from explorer.core.tokenizer import Source, Template, Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import gguf_ollama, gguf_splits, tables
from explorer.formats.file_errors import damaged, quoted, unsupported
from explorer.formats.gguf_header import read_header
from explorer.formats.gguf_tokens import GgufTokens
from explorer.formats.json_fields import Fields
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "GGUF"
_PREFIX = "tokenizer.ggml"
_NAMED_TEMPLATE = "tokenizer.chat_template."
_ANY_LENGTH = 2**31 - 1
_RARE_CHARACTERS = "The file only names its split. llama.cpp can cut a few rare characters differently."
_FIRST_LETTERS = CountNote(
    "These are llama.cpp's ids. To strip accents it keeps only the first letter of each Korean syllable, so "
    "the model's own tokenizer gives Korean more tokens."
)
_Parts = dict[str, Any]  # arguments of `Tokenizer`


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    return file.start.startswith(b"GGUF")


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    with file.path.open("rb") as stream:
        entries, sha256 = read_header(stream)
    general = Fields(entries)
    own = {k.removeprefix(f"{_PREFIX}."): v for k, v in entries.items() if k.startswith(f"{_PREFIX}.")}
    if Fields(own, _PREFIX).get("model", str, "none") in ("none", "no_vocab"):
        raise ExplorerError(
            "it is a GGUF file without a vocabulary. Open the model itself, or the first of its parts."
        )
    architecture = general.get("general.architecture", str, "")
    changes, notes = gguf_ollama.corrected(Fields(own, _PREFIX), architecture)
    fields = Fields(own | changes, _PREFIX)
    if (kind := fields.get("model", str)) not in _PIPELINES:
        raise unsupported(f"GGUF's tokenizer model {quoted(kind)}")
    tokens = GgufTokens.of(fields)
    try:
        parts = _PIPELINES[kind](tokens, options)
    except PatternNeeded as error:
        raise PatternNeeded(f"{file.path.name} {error}") from None
    return Tokenizer(
        options.name or file.path.stem,
        added=tokens.added(general.get("general.name", str, ""), architecture),
        source=Source(f"{FORMAT} (hash of the header)", str(file.path), sha256),
        roles={role: tokens.texts[id] for role, id in tokens.roles.items()},
        chat_template=general.optional("tokenizer.chat_template", str),
        chat_templates={
            key.removeprefix(_NAMED_TEMPLATE): general.get(key, str)
            for key in entries
            if key.startswith(_NAMED_TEMPLATE)
        },
        stop_ids=tokens.stop_ids,
        notes=(*notes, *parts.pop("notes", ())),
        **parts,
    )


def _listed_bpe(tokens: GgufTokens, options: ReadOptions) -> _Parts:
    """BPE with a list of merges, over bytes or characters as the split's name decides."""
    fields = tokens.fields
    kind = fields.get("model", str)
    pre = "gemma4" if kind == "gemma4" else fields.get("pre", str, "") or "default"
    byte_level, marks_spaces = pre not in gguf_splits.CHARACTER_LEVEL, pre in gguf_splits.MARKS_SPACES
    cuts, notes = _splitters(pre, options.pattern)
    rewrites = gguf_splits.normalizers(pre)
    if kind == "whitespace":
        lowercase = fields.get("normalizer.lowercase", bool, pre != "whitespace")
        rewrites = (*rewrites, *[normalizers.Lowercase()] * lowercase)
        cuts = (splitters.WhitespaceSplit(), *cuts)
    scheme = fields.get("metaspace.prepend_scheme", str, "never")
    if scheme == "first" and marks_spaces:
        rewrites = (normalizers.MarkSpaces(prepend=normalizers.Scheme.FIRST), *rewrites[1:])
    elif scheme != "never":
        raise unsupported(f"the prepend scheme {quoted(scheme)} with the split {quoted(pre)}")

    vocabulary = tables.vocabulary_of(tokens.texts, tokens.kinds_for_listed_merges(), byte_level=byte_level)
    if byte_level and (missing := [byte for byte in vocabulary.missing_bytes if byte < 0x80]):
        # llama.cpp drops such a character after merging, so its neighbours do not merge.
        members = "".join(rf"\x{byte:02x}" for byte in missing)
        cuts = (*cuts, splitters.Split(Regex(f"[{members}]")))
    unknown = tokens.role("unk_token") if pre == "soprano" else None
    model = BPE(
        vocabulary,
        tokens.merges(vocabulary),
        byte_level=byte_level,
        byte_fallback=not byte_level and unknown is None,
        unknown=unknown,
        whole_piece=pre in gguf_splits.LOOKS_UP_PIECES,
    )
    if pre in gguf_splits.LOOKS_UP_LINE_BREAKS:
        runs = (id for text, id in tokens.ids.items() if text.startswith("\n\n") and not text.strip("\n"))
        if any(model.ranks[id] < 0 and tokens.kinds[id] == Kind.NORMAL for id in runs):
            notes.append(
                CountNote("llama.cpp finds tokens for runs of line breaks that no merge makes here.")
            )
    parts = {"model": model, "normalizers": rewrites, "splitters": cuts, "notes": notes}
    if not byte_level:
        prefixed = scheme == "first" or pre == "mmbert"
        decoder = decoders.SentencePieceDecoder(prefixed) if marks_spaces else decoders.ByteFallback()
        parts["decoders"] = (decoder,)
    template = tokens.template(bos=pre in gguf_splits.ADDS_BOS, force_bos=pre in gguf_splits.FORCES_BOS)
    return parts | {"template": template}


def _splitters(pre: str, pattern: str | None) -> tuple[tuple[Step, ...], list[str]]:
    """The steps, and the notes on them. The user's pattern is for a file that names no split of its own."""
    split = gguf_splits.SPLIT_OF.get(pre)
    if split in (None, "default") and pattern is not None:
        note = f"The file names no split that is the model's own. The pattern was given by you: {pattern}"
        return splitters.splitters_for(pattern), [note]
    if split is None:
        raise PatternNeeded(
            f"names the pre-tokenizer {quoted(pre)}, which is not implemented. Open the model's "
            "tokenizer.json, or give the pattern."
        )
    notes = [] if split == "lines" else [gguf_splits.NOTES.get(split, _RARE_CHARACTERS)]
    if pre in ("qwen2", "deepseek-r1-qwen", "qwen35"):
        notes.append("llama.cpp does not compose accents (NFC) first, as Qwen's own tokenizer does.")
    return gguf_splits.splitters(pre), notes


def _scored_bpe(tokens: GgufTokens, options: ReadOptions) -> _Parts:
    prefix = tokens.fields.get("add_space_prefix", bool, True)
    vocabulary = tables.vocabulary_of(tokens.texts, tokens.kinds_for_scored_merges(), tokens.scores)
    numbered = "merges" in tokens.fields and np.array_equal(tokens.scores, np.arange(len(vocabulary)))
    warning = CountNote(
        "The file's scores are only its ids, so it was probably converted wrongly. They are used, as in "
        "llama.cpp; the model's own tokenizer is likely to give fewer tokens."
    )
    return {
        "model": BPE(vocabulary, byte_level=False, unknown=tokens.roles.get("unk_token"), byte_fallback=True),
        "normalizers": (
            normalizers.SentencePieceNormalizer(add_dummy_prefix=prefix, remove_extra_whitespaces=False),
        ),
        "template": tokens.template(bos=True),
        "decoders": (decoders.SentencePieceDecoder(strip_prefix=prefix),),
        "notes": [warning] * numbered,
    }


def _unigram(tokens: GgufTokens, options: ReadOptions) -> _Parts:
    fields = tokens.fields
    charsmap = fields.values.get("precompiled_charsmap", np.empty(0, np.uint8))
    if not isinstance(charsmap, np.ndarray) or charsmap.itemsize != 1:
        raise damaged(f"{fields.place('precompiled_charsmap')} should be an array of bytes")
    prefix = fields.get("add_space_prefix", bool, False)
    normalizer = normalizers.SentencePieceNormalizer(
        charsmap.tobytes(),
        add_dummy_prefix=prefix,
        remove_extra_whitespaces=fields.get("remove_extra_whitespaces", bool, False),
        llama_cpp=True,
    )
    nfc = [normalizers.UnicodeForm("NFC", recent=True)] * fields.get("normalizer.nfc", bool, False)
    return {
        "model": Unigram(
            tables.vocabulary_of(tokens.texts, tokens.kinds, tokens.scores), tokens.role("unk_token")
        ),
        "normalizers": (*nfc, normalizer),
        "template": tokens.template(bos=False, eos=True),
        "decoders": (decoders.SentencePieceDecoder(strip_prefix=prefix),),
    }


def _wordpiece(tokens: GgufTokens, options: ReadOptions) -> _Parts:
    """The converter moved the marker from continuations ("##s") to word starts ("▁s"); this moves it back."""

    def respelled(token: str, kind: int) -> str:
        if kind != Kind.NORMAL or (token.startswith("[") and token.endswith("]")):
            return token
        return token[1:] if token.startswith("▁") and len(token) > 1 else f"##{token}"

    spellings = list(map(respelled, tokens.texts, tokens.kinds.tolist()))
    lowercase = tokens.fields.get("normalizer.lowercase", bool, True)
    strip_accents = tokens.fields.get("normalizer.strip_accents", bool, lowercase)
    vocabulary = tables.vocabulary_of(spellings, tokens.kinds)
    return {
        "model": WordPiece(vocabulary, tokens.role("unk_token"), max_chars=_ANY_LENGTH),
        "normalizers": (normalizers.GgufBertNormalizer(lowercase, strip_accents),),
        "splitters": (splitters.GgufBertSplit(),),
        "template": Template((tokens.role("bos_token"),), (tokens.role("sep_token"),)),
        "decoders": (decoders.WordPieceDecoder(),),
        "notes": [_FIRST_LETTERS] * strip_accents,
    }


_PIPELINES: dict[str, Callable[[GgufTokens, ReadOptions], _Parts]] = {
    **dict.fromkeys(("gpt2", "gemma4", "whitespace"), _listed_bpe),
    "llama": _scored_bpe,
    "t5": _unigram,
    "bert": _wordpiece,
}
