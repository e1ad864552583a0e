"""The side files of a model folder: the roles of special tokens, added tokens, and the chat template."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken
from explorer.core.tokenizer import Template, Tokenizer
from explorer.formats import json_fields
from explorer.formats.file_errors import (
    MAX_ADDED_TOKENS,
    MAX_TOKENS,
    blaming,
    check_limit,
    damaged,
    decoded,
    quoted,
)
from explorer.formats.json_fields import Fields, expect
from explorer.formats.vocabulary_file import VocabularyFile

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
TOKENIZER_CONFIG = "tokenizer_config.json"
_NO_LIMIT = 1 << 31  # transformers writes 1e30 for a model without a longest input
_SETTINGS_KEYS = {
    "a model's config.json": ("architectures", "model_type"),
    "a tokenizer_config.json": (
        "tokenizer_class", "added_tokens_decoder", "model_max_length", "do_lower_case",
    ),
    "a list of special tokens": ("bos_token", "eos_token", "unk_token", "additional_special_tokens"),
    "a model's settings": ("transformers_version", "weight_map", "hidden_size"),
}  # fmt: skip


def settings_kind(values: Mapping[str, object]) -> str | None:
    """Which kind of settings file a JSON object is, if any. One with hundreds of keys is a vocabulary."""
    kinds = (name for name, keys in _SETTINGS_KEYS.items() if any(key in values for key in keys))
    return next(kinds, None) if len(values) < 256 else None


def added_token(fields: Fields, id: int, *, special: bool = False) -> AddedToken:
    """Read an added token from its entry in tokenizer.json or a side file."""
    special = fields.get("special", bool, special)
    return AddedToken(
        id,
        fields.get("content", str),
        special=special,
        normalized=fields.get("normalized", bool, not special),
        lstrip=fields.get("lstrip", bool, False),
        rstrip=fields.get("rstrip", bool, False),
        single_word=fields.get("single_word", bool, False),
    )


@dataclass(frozen=True)
class SideFiles:
    config: Fields = field(default_factory=lambda: Fields({}))  # tokenizer_config.json
    family: str = ""  # the tokenizer class in lower case, such as "roberta"; or else the model's type
    added: tuple[AddedToken, ...] = ()
    named: tuple[AddedToken, ...] = ()  # special tokens that are given by spelling alone: their id is -1
    roles: Mapping[str, str] = field(default_factory=dict)
    chat_template: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path) -> "SideFiles":
        side_files = cls()
        for name, merge in _SIDE_READERS.items():
            if (folder / name).exists():
                with blaming(folder / name):
                    side_files = merge(side_files, VocabularyFile.open(folder / name).data)
        return side_files

    def template(self, tokenizer: Tokenizer) -> Template:
        """The tokenizer's template, changed as add_bos_token and add_eos_token ask."""

        def side(role: str, own: tuple[int, ...]) -> tuple[int, ...]:
            wanted = self.config.optional(f"add_{role}", bool)
            if not wanted:
                return own if wanted is None else ()
            id = tokenizer.vocabulary.ids.get(tokenizer.roles.get(role, "").encode())
            return own if id is None or role not in tokenizer.roles else (id,)

        return Template(
            side("bos_token", tokenizer.template.before), side("eos_token", tokenizer.template.after)
        )

    def applied_to(self, tokenizer: Tokenizer, *, complete: bool) -> Tokenizer:
        """The tokenizer with these settings. If `complete`, it keeps its own template and token flags."""
        tokenizer = replace(
            tokenizer,
            added=replace(tokenizer.added, tokens=self._added_to(tokenizer, complete)),
            roles={**tokenizer.roles, **self.roles},
            chat_template=self.chat_template or tokenizer.chat_template,
            settings={**tokenizer.settings, **self.settings},
        )
        if not complete:
            return replace(tokenizer, template=self.template(tokenizer))
        if self.config.get("add_bos_token", bool, False) and not tokenizer.template.before:
            note = "tokenizer.json adds no start token, though tokenizer_config.json asks for one."
            return replace(tokenizer, notes=(*tokenizer.notes, note))
        return tokenizer

    def _added_to(self, tokenizer: Tokenizer, complete: bool) -> tuple[AddedToken, ...]:
        own = {token.content: token for token in tokenizer.added.tokens}
        listed: dict[str, AddedToken] = {}
        for token in self.added:
            if complete and token.content in own:
                continue
            there = tokenizer.vocabulary[token.id] if tokenizer.vocabulary.has(token.id) else None
            if there is not None and there != token.content.encode():
                raise ExplorerError(
                    f"the folder's side files give {quoted(token.content)} the id {token.id:,}, which here "
                    f"is {quoted(tokenizer.token_text(token.id))}. Open the vocabulary file by itself for "
                    "its own ids."
                )
            listed[token.content] = token
        for token in () if complete else self.named:
            id = tokenizer.vocabulary.ids.get(token.content.encode())
            if token.content in listed:
                listed[token.content] = replace(listed[token.content], special=True)
            elif id is not None and token.content not in own:
                listed[token.content] = replace(token, id=id)
        return tuple((own | listed).values())


def _class_family(fields: Fields) -> str:
    return fields.get("tokenizer_class", str, "").removesuffix("Fast").removesuffix("Tokenizer").lower()


def _with_model_config(found: SideFiles, data: bytes) -> SideFiles:
    """config.json is the model's, not the tokenizer's, so a fault in it is no reason to refuse the folder."""
    try:
        fields = Fields.of(json_fields.parse(data))
        return replace(
            found, family=_class_family(fields) or fields.get("model_type", str, "").replace("-", "")
        )
    except ExplorerError:
        return found


def _with_ids(found: SideFiles, tokens: list[AddedToken]) -> SideFiles:
    check_limit(len(tokens), MAX_ADDED_TOKENS, "added tokens")
    for token in tokens:
        if not 0 <= token.id < MAX_TOKENS:
            raise damaged(
                f"{quoted(token.content)} has the id {quoted(token.id)}, outside 0 to {MAX_TOKENS - 1:,}"
            )
    return replace(found, added=(*found.added, *(token for token in tokens if token.content)))


def _with_added_tokens(found: SideFiles, data: bytes) -> SideFiles:
    ids = Fields.of(json_fields.parse(data)).values.items()
    plain = partial(AddedToken, special=False, normalized=True)
    return _with_ids(found, [plain(expect(id, int, quoted(text)), text) for text, id in ids])


def _with_names(found: SideFiles, fields: Fields) -> SideFiles:
    def token(value: object, where: str) -> AddedToken:
        if isinstance(value, str):
            return AddedToken(-1, value)
        return replace(added_token(Fields.of(value, where), -1, special=True), special=True)

    roles = {role: token(fields.values[role], role) for role in ROLES if role in fields}
    others: list[AddedToken] = []
    for key in ("additional_special_tokens", "extra_special_tokens"):
        if isinstance(listed := fields.values.get(key), dict):
            roles |= {role: token(value, key) for role, value in listed.items()}
        else:
            others += (token(value, key) for value in fields.get(key, list, []))
    return replace(
        found,
        named=(*(token for token in (*roles.values(), *others) if token.content), *found.named),
        roles={**found.roles, **{role: token.content for role, token in roles.items()}},
    )


def _with_chat_template(found: SideFiles, fields: Fields) -> SideFiles:
    if isinstance(fields.values.get("chat_template"), list):
        named = {
            each.get("name", str): each.get("template", str) for each in fields.children("chat_template")
        }
        return replace(found, chat_template=named.get("default", found.chat_template))
    return replace(found, chat_template=fields.optional("chat_template", str) or found.chat_template)


def _with_tokenizer_config(found: SideFiles, data: bytes) -> SideFiles:
    fields = Fields.of(json_fields.parse(data))
    tokens = []
    for id, token in fields.get("added_tokens_decoder", dict, {}).items():
        if not (id.isascii() and id.isdigit() and len(id) < 20):
            raise damaged(f"added_tokens_decoder has the key {quoted(id)}, which is no id")
        tokens.append(added_token(Fields.of(token, f"added_tokens_decoder.{id}"), int(id)))
    longest = fields.values.get("model_max_length")
    limited = isinstance(longest, int) and 0 < longest < _NO_LIMIT
    return replace(
        _with_chat_template(_with_names(_with_ids(found, tokens), fields), fields),
        config=fields,
        family=_class_family(fields) or found.family,
        settings={"Longest input": f"{longest:,} tokens"} if limited else {},
    )


# A later file overrides an earlier one.
_SIDE_READERS: dict[str, Callable[[SideFiles, bytes], SideFiles]] = {
    "config.json": _with_model_config,
    "added_tokens.json": _with_added_tokens,
    "special_tokens_map.json": lambda found, data: _with_names(found, Fields.of(json_fields.parse(data))),
    "chat_template.json": lambda found, data: _with_chat_template(found, Fields.of(json_fields.parse(data))),
    TOKENIZER_CONFIG: _with_tokenizer_config,
    "chat_template.jinja": lambda found, data: replace(
        found, chat_template=decoded(data).replace("\r\n", "\n")
    ),
}
SIDE_FILES = tuple(_SIDE_READERS)
