"""Writes a model folder that transformers' AutoTokenizer opens."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.storage import atomic_writer, disk_errors
from explorer.core.added import AddedToken
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import tokenizer_json
from explorer.formats.pair_templates import pair_of
from explorer.formats.registry import MAIN_NAMES, MODEL_CONFIG, TOKEN_MAP, TOKENIZER_CONFIG
from explorer.formats.side_files import MODEL_FILES, ROLES, SIDE_FILES, TEMPLATE_FOLDER, config_of_settings
from explorer.formats.tokenizer_classes import CLASSES

TOKEN_MAP_VERSION = 1
"""token_map.json is a bare list, which other programs index by id. So its version stands in the config."""

_TOKENIZER_FILES = {
    *(name for name in MAIN_NAMES if not name.startswith("*")),
    *(name for name in SIDE_FILES if name not in MODEL_FILES),
    *("merges.txt", "spm.model", TEMPLATE_FOLDER, TOKEN_MAP),
}


def render(tokenizer: Tokenizer) -> dict[str, bytes]:
    """The content of each file, by name."""
    tokenizer = replace(tokenizer, roles=tokenizer.roles or _usual_roles(tokenizer))
    marked = tuple(pieces_read_from_text(tokenizer))
    tokenizer = replace(tokenizer, added=replace(tokenizer.added, tokens=tokenizer.added.tokens + marked))
    files = {
        "tokenizer.json": tokenizer_json.render(tokenizer)[0],
        TOKENIZER_CONFIG: json.dumps(_config(tokenizer), ensure_ascii=False, indent=2).encode() + b"\n",
    }
    if tokenizer.token_map:
        files[TOKEN_MAP] = (
            json.dumps(tokenizer.token_map.rows()[: len(tokenizer.vocabulary)]).encode() + b"\n"
        )
    return files


def _usual_roles(tokenizer: Tokenizer) -> dict[str, str]:
    """The roles of a well-known family, if this has all its special tokens, or just its one."""
    specials = {token.content for token in tokenizer.added.tokens if token.special}
    usual: dict[str, str] = {}
    for family in "bert", "roberta", "t5", "llama", "gpt2":
        tokens = set((roles := CLASSES[family].roles).values())
        if tokens == specials or (len(tokens) > 1 and tokens <= specials):
            usual = {**roles, **usual}
    return usual


def pieces_read_from_text(tokenizer: Tokenizer) -> list[AddedToken]:
    """The tokens that transformers will cut out of a text, though this tokenizer does not.

    They are the control and user-defined pieces of a SentencePiece model, and any other token with a role.
    """
    vocabulary, added = tokenizer.model.vocabulary, {token.id for token in tokenizer.added.tokens}
    ids = {vocabulary.ids.get(content.encode(), -1) for content in tokenizer.roles.values()}
    if vocabulary.scores is not None:
        ids |= set(vocabulary.ids_of(Kind.SPECIAL, Kind.ADDED))
    return [
        AddedToken(id, tokenizer.token_text(id), special=bool(vocabulary.kinds[id] != Kind.ADDED))
        for id in sorted(ids - added - {-1})
    ]


def _config(tokenizer: Tokenizer) -> dict[str, Any]:
    """It names the class that takes tokenizer.json as it is. A model's own class would rebuild the steps."""
    added = {token.content: token for token in tokenizer.added.tokens}
    roles = {role: content for role, content in tokenizer.roles.items() if content in added}
    has_segments = "cls_token" in roles and any(segment for _, segment in pair_of(tokenizer))
    config: dict[str, Any] = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        **{role: content for role, content in roles.items() if role in ROLES},
        "model_input_names": ["input_ids", *["token_type_ids"] * has_segments, "attention_mask"],
        **config_of_settings(tokenizer.settings),
        "added_tokens_decoder": {
            str(token.id): {key: value for key, value in vars(token).items() if key != "id"}
            for token in sorted(added.values(), key=lambda token: token.id)
        },
    }
    if own_roles := {role: content for role, content in roles.items() if role not in ROLES}:
        config["extra_special_tokens"] = own_roles
    elif others := [each for each, token in added.items() if token.special and each not in roles.values()]:
        config["additional_special_tokens"] = others
    if tokenizer.token_map:
        config["token_map_version"] = TOKEN_MAP_VERSION
    default = {"default": tokenizer.chat_template} if tokenizer.chat_template else {}
    if tokenizer.chat_templates:
        named = {**default, **tokenizer.chat_templates}
        config["chat_template"] = [{"name": name, "template": source} for name, source in named.items()]
    elif default:
        config["chat_template"] = tokenizer.chat_template
    return config


def tokenizer_files(folder: Path) -> list[Path]:
    """The files of a tokenizer that the folder holds now. Left there, they could change a new one's ids."""
    with disk_errors("write", folder):
        paths = sorted(folder.iterdir()) if folder.exists() else []
    return [path for path in paths if any(fnmatchcase(path.name, name) for name in _TOKENIZER_FILES)]


def write(files: dict[str, bytes], folder: Path, *, overwrite: bool) -> list[Path]:
    """Returns the files written and, last, the subfolder to which an earlier tokenizer was moved, if any."""
    earlier = tokenizer_files(folder)
    if earlier and not overwrite:
        raise ExplorerError(
            f"{folder} already holds a tokenizer ({', '.join(path.name for path in earlier)}). Choose "
            "another folder, or ask to overwrite it, which moves those files to a subfolder."
        )
    names = (folder / f"previous-tokenizer-{number}" for number in count(1))
    aside = next(name for name in names if not name.exists())
    # Under other names first: nothing is moved until all is on the disk, and no link is written through.
    drafts = {folder / f".{name}.new": folder / name for name in files}
    with disk_errors("write", folder), ExitStack() as undo:
        for draft, content in zip(drafts, files.values(), strict=True):
            with atomic_writer(draft) as file:
                file.write(content)
            undo.callback(draft.unlink)
        if earlier:
            aside.mkdir()
            undo.callback(aside.rmdir)
        for old, new in [*((path, aside / path.name) for path in earlier), *drafts.items()]:
            _move(old, new)
            undo.callback(_move, new, old)
        undo.pop_all()
    return [*drafts.values(), *[aside] * bool(earlier)]


def cautions(tokenizer: Tokenizer, written: list[Path]) -> Iterator[str]:
    """Where the folder that `write` made is not simply this tokenizer, or does not fit the model in it."""
    if marked := pieces_read_from_text(tokenizer):
        yield (
            f"In the folder, text that spells {marked[0].content} or a token like it is read as that token, "
            "as transformers always does. Other text gets the same ids."
        )
    if not tokenizer.roles and any(token.special for token in tokenizer.added.tokens):
        assumed = ", ".join(f"{role} {token}" for role, token in _usual_roles(tokenizer).items())
        yield (
            "Nothing says which special token starts, ends or pads a text, so the folder names "
            f"{f'the usual ones: {assumed}' if assumed else 'none'}. Check its {TOKENIZER_CONFIG}."
        )
    if written[-1].is_dir() and (stale := {*os.listdir(written[-1])} - {path.name for path in written}):  # noqa: PTH208
        yield f"{', '.join(sorted(stale))} belonged to the earlier tokenizer: moved to {written[-1]}."
    with suppress(OSError, ValueError, LookupError, TypeError):  # the model's file is not ours to judge
        rows = json.loads(written[0].with_name(MODEL_CONFIG).read_bytes())["vocab_size"]
        if tokenizer.token_map and rows != len(tokenizer.vocabulary):
            yield (
                f"The model in this folder has {rows:,} embedding rows, made for other ids. Make "
                f"{len(tokenizer.vocabulary):,} from {TOKEN_MAP} before you use it."
            )


def _move(old: Path, new: Path) -> None:
    if old.is_symlink():  # as in the Hub's cache; a relative link would point elsewhere from a subfolder
        new.symlink_to(old.resolve())
        old.unlink()
    else:
        old.rename(new)
