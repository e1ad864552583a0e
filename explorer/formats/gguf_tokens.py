"""A GGUF file's tokens, with the types, roles and flags that llama.cpp gives them when it loads the file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.tokenizer import Template
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import tables
from explorer.formats.file_errors import MAX_ADDED_TOKENS, check_limit, damaged, quoted
from explorer.formats.gguf_splits import NO_DEFAULT_BOS
from explorer.formats.json_fields import Fields

_ROLE_KEYS = {"bos_token": "bos", "eos_token": "eos", "unk_token": "unknown", "sep_token": "seperator",
              "pad_token": "padding", "cls_token": "cls", "mask_token": "mask"}  # fmt: skip
_DEFAULT_IDS = {
    "gpt2": {"bos_token": 11, "eos_token": 11},
    "whitespace": {"bos_token": 11, "eos_token": 11},
    "llama": {"unk_token": 0, "bos_token": 1, "eos_token": 2},
    "t5": {"pad_token": 0, "eos_token": 1, "unk_token": 2},
    "bert": {"pad_token": 0, "unk_token": 100, "bos_token": 101, "sep_token": 102, "mask_token": 103},
}
_CUT_OUT = [Kind.UNKNOWN, Kind.SPECIAL, Kind.ADDED]
_LONGEST_MERGED = 256  # characters; it keeps the search for two halves short

# Tokens that end a model's answer. They are control tokens, whatever type the file gives them.
_ENDS = (
    "</s> <eos> <EOT> _<EOT> [EOT] [EOS] [e~[ <turn|> <end_of_turn> <end_of_utterance> <|call|> <|calls|> "
    "<|end|> <|end_of_text|> <|endoftext|> <|eom_id|> <|eot|> <|eot_id|> <|flush|> <|ifm|im_end|> <|im_end|> "
    "<|return|> <|tool_response> <｜end▁of▁sentence｜>"
)
# Fill-in-the-middle markers, by the keys that can name them. Without a key, one of these is a control token.
_FILL_MARKERS = {
    "fim_pre prefix": "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> "
    "<|prefix|> <|plamo:fim_prefix|>",
    "fim_suf suffix": "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> "
    "<|suffix|> <|plamo:fim_suffix|>",
    "fim_mid middle": "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> "
    "<|middle|> <|plamo:fim_middle|>",
    "fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    "fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    "fim_sep": "<|file_sep|> <|plamo:file_separator|>",
}
# The parts of a gpt-oss message. They are read from text even when special tokens are not.
_MESSAGE_PARTS = "<|channel|> <|constrain|> <|message|> <|start|>"


@dataclass(frozen=True)
class GgufTokens:
    fields: Fields  # the entries under tokenizer.ggml
    texts: list[str]
    ids: dict[str, int]
    kinds: NDArray[np.uint8]
    roles: dict[str, int]

    @classmethod
    def of(cls, fields: Fields) -> "GgufTokens":
        texts = [text or f"[EMPTY_{id}]" for id, text in enumerate(fields.get("tokens", list))]
        ids = {text: id for id, text in enumerate(texts)}
        if len(ids) < len(texts):
            twice = next(text for id, text in enumerate(texts) if ids[text] != id)
            raise damaged(f"it has the token {quoted(twice)} twice")
        types = _numbers(fields, "token_type", len(texts), Kind.NORMAL)
        # llama.cpp emits "unused" tokens like any other.
        kinds = np.where(np.isin(types, [*_CUT_OUT, Kind.BYTE]), types, Kind.NORMAL).astype(np.uint8)
        for text, kind in _overridden_kinds(fields, ids, kinds).items():
            kinds[ids[text]] = kind
        defaults = dict(_DEFAULT_IDS.get(fields.get("model", str), {}))
        if fields.get("pre", str, "") in NO_DEFAULT_BOS:
            defaults.pop("bos_token", None)
        stated = {role: fields.optional(f"{key}_token_id", int) for role, key in _ROLE_KEYS.items()}
        candidates = [*defaults.items(), *stated.items()]
        roles = {role: id for role, id in candidates if id is not None and 0 <= id < len(texts)}
        return cls(fields, texts, ids, kinds, roles)

    @property
    def scores(self) -> NDArray[np.float64]:
        return _numbers(self.fields, "scores", len(self.texts), 0)

    @property
    def stop_ids(self) -> tuple[int, ...]:
        """Besides the end token, llama.cpp stops at those that the header names or that it knows by name."""
        named = [self.fields.get(key, int) for key in ("eot_token_id", "eom_token_id") if key in self.fields]
        known = sorted(self.ids[text] for text in _ends(self.fields).split() if text in self.ids)
        known = [id for id in known if self.kinds[id] == Kind.SPECIAL and id != self.roles.get("eos_token")]
        return tuple(dict.fromkeys(named + known))

    def merges(self, vocabulary: Vocabulary) -> Merges:
        pairs = [line if line.count(" ") == 1 else _halves(line) for line in self.fields.get("merges", list)]
        return tables.first_of_each_pair(tables.merges_of(pairs, self.ids, vocabulary))

    def role(self, role: str) -> int:
        if role not in self.roles:
            raise damaged(f"{self.fields.place(f'{_ROLE_KEYS[role]}_token_id')} is missing")
        return self.roles[role]

    def template(self, *, bos: bool, eos: bool = False, force_bos: bool = False) -> Template:
        """`bos` and `eos` say whether a text gets that token when the file does not say."""

        def side(role: str, default: bool, forced: bool = False) -> tuple[int, ...]:
            wanted = forced or self.fields.get(f"add_{role}", bool, default)
            return (self.roles[role],) if wanted and role in self.roles else ()

        return Template(side("bos_token", bos, force_bos), side("eos_token", eos))

    def added(self, model_name: str, architecture: str) -> AddedTokens:
        """GGUF stores no stripping flags, so llama.cpp sets them by the names in the header."""
        ids = np.flatnonzero(np.isin(self.kinds, _CUT_OUT)).tolist()
        check_limit(len(ids), MAX_ADDED_TOKENS, "special tokens")
        pre, name = self.fields.get("pre", str, ""), model_name.lower()
        mask, phi3 = None, False
        if pre.startswith(("jina-v2-", "mmbert")) or architecture in ("nomic-bert-moe", "jina-bert-v3"):
            mask = "<mask>"
        elif "phi-3" in name or "phi3" in name:
            phi3 = True
        elif "modern-bert" in name:
            mask = "[MASK]"
        return AddedTokens(
            tuple(
                AddedToken(
                    id,
                    self.texts[id],
                    special=bool(self.kinds[id] != Kind.ADDED),
                    lstrip=self.texts[id] == mask,
                    rstrip=phi3 and self.texts[id] not in ("<unk>", "<s>", "<|endoftext|>"),
                )
                for id in ids
            )
        )

    def kinds_for_listed_merges(self) -> NDArray[np.uint8]:
        """Merges may use and make the control tokens that they name."""
        return np.where(self.kinds == Kind.BYTE, Kind.BYTE, Kind.NORMAL).astype(np.uint8)

    def kinds_for_scored_merges(self) -> NDArray[np.uint8]:
        """Any two neighbours that spell a token merge, whatever its type, and merge further."""
        kinds = self.kinds.copy()
        for id in np.flatnonzero(np.isin(kinds, _CUT_OUT)).tolist():
            text = self.texts[id][:_LONGEST_MERGED]
            halves = ((text[:at], text[at:]) for at in range(1, len(text)))
            if len(text) == 1 or any(left in self.ids and right in self.ids for left, right in halves):
                kinds[id] = Kind.NORMAL
            elif "▁" in text:  # the text has a space there when added tokens are looked for
                kinds[id] = Kind.SPECIAL
        return kinds


def _halves(merge: str) -> list[str]:
    """Split a merge at the first space after its first character."""
    left, space, right = merge[1:].partition(" ")
    return [merge[:1] + left, right] if space else [merge]


def _numbers(fields: Fields, key: str, count: int, default: int) -> NDArray[Any]:
    values = fields.values.get(key)
    if values is None:
        return np.full(count, default)
    if not isinstance(values, np.ndarray) or len(values) < count:
        raise damaged(f"{fields.place(key)} should hold a number for each of the {count:,} tokens")
    with np.errstate(invalid="ignore"):  # a signalling NaN, which is refused later
        return values[:count].astype(np.float64)


def _ends(fields: Fields) -> str:
    return _ENDS + " <|user|> <|observation|>" * (fields.get("pre", str, "") == "flint")


def _overridden_kinds(fields: Fields, ids: dict[str, int], kinds: NDArray[np.uint8]) -> dict[str, Kind]:
    """The tokens whose type llama.cpp sets by their spelling."""

    def present(spellings: str) -> list[str]:
        return [text for text in spellings.split() if text in ids]

    overrides = dict.fromkeys(present(_ends(fields)), Kind.SPECIAL)
    for keys, spellings in _FILL_MARKERS.items():
        named = any(0 <= fields.get(f"{key}_token_id", int, -1) < len(kinds) for key in keys.split())
        found = present(spellings)
        if found and not named and not any(kinds[ids[text]] == Kind.SPECIAL for text in found):
            overrides[found[0]] = Kind.SPECIAL
    overrides |= dict.fromkeys(present(_MESSAGE_PARTS), Kind.ADDED)
    # Where other tokens end the answer, <|end|> only ends a message and </s> is an HTML tag.
    if "<|end|>" in ids and present("<|call|> <|calls|>") and present("<|return|> <|flush|>"):
        overrides["<|end|>"] = Kind.ADDED
    plamo = ids.get("<|plamo:eos|>", -1) == fields.optional("eos_token_id", int)
    if "</s>" in ids and ("<|tool_response>" in ids or '<rfl:parameter name="' in ids or plamo):
        overrides["</s>"] = Kind.NORMAL
    return overrides
