"""The side files of a model folder: the roles of special tokens, added tokens, and the chat template."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken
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
from explorer.formats.registry import MODEL_CONFIG, TEMPLATE_FILE, TOKENIZER_CONFIG
from explorer.formats.tokenizer_classes import CLASSES, CLASSLESS_MODEL_TYPES, TokenizerClass
from explorer.formats.vocabulary_file import VocabularyFile

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
TEMPLATE_FOLDER = "additional_chat_templates"
MODEL_FILES = (MODEL_CONFIG, "generation_config.json")
"""They are the model's, not the tokenizer's, so a fault in one is no reason to refuse the folder."""
_NO_LIMIT = 1 << 31  # transformers writes 1e30 for a model without a longest input
_SIDES = {"padding_side": "Padding side", "truncation_side": "Truncation side"}
_LONGEST, _CLEAN_UP = "Longest input", "Clean-up of spaces in decoding"
_SETTINGS_KEYS = {
    "a model's config.json": ("architectures", "model_type"),
    "a tokenizer_config.json": (
        "tokenizer_class", "added_tokens_decoder", "model_max_length", "do_lower_case",
    ),
    "a list of special tokens": ("bos_token", "eos_token", "unk_token", "additional_special_tokens"),
    "a model's settings": ("transformers_version", "weight_map", "hidden_size"),
}  # fmt: skip

Named = AddedToken | str | None  # a special token with its flags and the id -1, or only its spelling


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
    """What the files say. `side_settings.with_side_files` applies it to a tokenizer."""

    config: Fields = field(default_factory=lambda: Fields({}))  # tokenizer_config.json
    class_name: str = ""  # from tokenizer_config.json, or else from config.json
    model_type: str = ""  # from config.json
    unreadable: str = ""  # why config.json could not be read
    added: tuple[AddedToken, ...] = ()
    named_roles: Mapping[str, Named] = field(default_factory=dict)  # None where a file says null
    other_named: tuple[AddedToken | str, ...] = ()  # special tokens without a role
    overruled: tuple[str, ...] = ()  # the tokens of the files that added_tokens_decoder replaces
    chat_templates: Mapping[str, str] = field(default_factory=dict)  # by name; a lone one is "default"
    stop_ids: tuple[int, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path) -> "SideFiles":
        side_files = cls()
        for name, merge in _SIDE_READERS.items():
            if (folder / name).exists():
                try:
                    with blaming(folder / name):
                        content = json_fields.parse(VocabularyFile.open(folder / name).data)
                        side_files = merge(side_files, Fields.of(content))
                except ExplorerError as error:
                    if name not in MODEL_FILES:
                        raise
                    if name == MODEL_CONFIG:
                        side_files = replace(side_files, unreadable=str(error))
        # As in transformers, templates in files of their own replace all those in the JSON files.
        files = {path.stem: path for path in sorted((folder / TEMPLATE_FOLDER).glob("*.jinja"))}
        if (folder / TEMPLATE_FILE).exists():
            files["default"] = folder / TEMPLATE_FILE
        templates = {name: _read_template(path) for name, path in files.items()}
        return replace(side_files, chat_templates=templates or side_files.chat_templates)

    @property
    def family(self) -> str:
        """The tokenizer class in lower case, such as "roberta"; or else the model's type."""
        named = self.class_name.removesuffix("Fast").removesuffix("Tokenizer").lower()
        return named or self.model_type.replace("-", "")

    @property
    def rebuilt_in_version_5(self) -> bool:
        """Whether transformers 5 builds the class's pipeline, rather than take the main file's."""
        if self.model_type in CLASSLESS_MODEL_TYPES:
            return False
        return self.family != ("convbert" if self.class_name else "llama")

    @property
    def tokenizer_class(self) -> TokenizerClass | None:
        return CLASSES.get(self.family)

    @property
    def named(self) -> list[AddedToken | str]:
        """The special tokens that are given without an id."""
        return [*filter(None, self.named_roles.values()), *self.other_named]

    @property
    def roles(self) -> dict[str, str]:
        return {role: spelling(token) for role, token in self.named_roles.items() if token}


def spelling(token: AddedToken | str) -> str:
    return token if isinstance(token, str) else token.content


def _with_model_config(found: SideFiles, fields: Fields) -> SideFiles:
    class_name, model_type = fields.get("tokenizer_class", str, ""), fields.get("model_type", str, "")
    return replace(_with_stop_ids(found, fields), class_name=class_name, model_type=model_type)


def _with_stop_ids(found: SideFiles, fields: Fields) -> SideFiles:
    """The tokens at which the model's generation stops."""
    stated = fields.values.get("eos_token_id")
    ids = tuple(id for id in (stated if isinstance(stated, list) else [stated]) if type(id) is int)
    return replace(found, stop_ids=ids or found.stop_ids)


def _with_ids(found: SideFiles, tokens: list[AddedToken]) -> SideFiles:
    check_limit(len(tokens), MAX_ADDED_TOKENS, "added tokens")
    for token in tokens:
        if not 0 <= token.id < MAX_TOKENS:
            raise damaged(
                f"{quoted(token.content)} has the id {quoted(token.id)}, outside 0 to {MAX_TOKENS - 1:,}"
            )
    return replace(found, added=(*found.added, *(token for token in tokens if token.content)))


def _with_added_tokens(found: SideFiles, fields: Fields) -> SideFiles:
    plain = partial(AddedToken, special=False, normalized=True)
    tokens = [plain(expect(id, int, quoted(text)), text) for text, id in fields.values.items()]
    return _with_ids(found, tokens)


def _named(value: object, where: str) -> Named:
    if value is None or isinstance(value, str):
        return value or None
    token = added_token(Fields.of(value, where), -1, special=True)
    return replace(token, special=True) if token.content else None


def _with_names(found: SideFiles, fields: Fields) -> SideFiles:
    """Add the special tokens that a file names. A role that an earlier file has given stays."""
    roles = {role: _named(fields.values[role], role) for role in ROLES if role in fields.values}
    for key, value in fields.values.items():  # a model's own roles, such as "image_token"
        if key.endswith("_token") and (
            isinstance(value, str) or (type(value) is dict and "content" in value)
        ):
            roles[key] = _named(value, key)
    others: list[AddedToken | str] = []
    for key in ("additional_special_tokens", "extra_special_tokens"):
        if isinstance(listed := fields.values.get(key), dict):
            roles |= {role: _named(value, key) for role, value in listed.items()}
        else:
            others += filter(None, (_named(value, key) for value in fields.get(key, list, [])))
    check_limit(len(roles) + len(others), MAX_ADDED_TOKENS, "special tokens")
    return replace(
        found, named_roles={**roles, **found.named_roles}, other_named=(*others, *found.other_named)
    )


def _with_chat_template(found: SideFiles, fields: Fields) -> SideFiles:
    if isinstance(fields.values.get("chat_template"), list):
        named = {
            each.get("name", str): each.get("template", str) for each in fields.children("chat_template")
        }
    elif isinstance(listed := fields.values.get("chat_template"), dict):
        named = {name: expect(source, str, "chat_template") for name, source in listed.items()}
    else:
        named = {"default": source} if (source := fields.optional("chat_template", str)) else {}
    return replace(found, chat_templates=named or found.chat_templates)


def _read_template(path: Path) -> str:
    with blaming(path):
        return decoded(VocabularyFile.open(path).data).replace("\r\n", "\n")


def _with_tokenizer_config(found: SideFiles, fields: Fields) -> SideFiles:
    if "added_tokens_decoder" in fields:  # transformers then reads neither of the two older files
        overruled = tuple(map(spelling, (*found.added, *found.named)))
        found = replace(found, added=(), named_roles={}, other_named=(), overruled=overruled)
    tokens = []
    for id, token in fields.get("added_tokens_decoder", dict, {}).items():
        if not (id.isascii() and id.isdigit() and len(id) < 20):
            raise damaged(f"added_tokens_decoder has the key {quoted(id)}, which is no id")
        tokens.append(added_token(Fields.of(token, f"added_tokens_decoder.{id}"), int(id)))
    longest = fields.values.get("model_max_length")
    limited = isinstance(longest, int) and 0 < longest < _NO_LIMIT
    settings = {_LONGEST: f"{longest:,} tokens"} if limited else {}
    settings |= {name: "left" for key, name in _SIDES.items() if fields.values.get(key) == "left"}
    if fields.values.get("clean_up_tokenization_spaces") is True:
        settings[_CLEAN_UP] = "on"
    return replace(
        _with_chat_template(_with_names(_with_ids(found, tokens), fields), fields),
        config=fields,
        class_name=fields.get("tokenizer_class", str, "") or found.class_name,
        settings=settings,
    )


def config_of_settings(settings: Mapping[str, str]) -> dict[str, object]:
    """The keys of tokenizer_config.json that give these `Tokenizer.settings`."""
    config: dict[str, object] = {key: settings[name] for key, name in _SIDES.items() if name in settings}
    if longest := "".join(filter(str.isdecimal, settings.get(_LONGEST, ""))):
        config["model_max_length"] = int(longest)
    return {**config, "clean_up_tokenization_spaces": _CLEAN_UP in settings}


# In the order in which they are read. A later chat template replaces an earlier one.
_SIDE_READERS: dict[str, Callable[[SideFiles, Fields], SideFiles]] = {
    MODEL_CONFIG: _with_model_config,
    "generation_config.json": _with_stop_ids,
    "added_tokens.json": _with_added_tokens,
    "special_tokens_map.json": _with_names,
    "chat_template.json": _with_chat_template,
    TOKENIZER_CONFIG: _with_tokenizer_config,
}
SIDE_FILES = (*_SIDE_READERS, TEMPLATE_FILE)
