"""Gives a tokenizer the added and special tokens of its side files, numbered as transformers numbers them."""

from dataclasses import replace

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken
from explorer.core.byte_symbols import ALPHABET
from explorer.core.notes import CountNote
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats.file_errors import MAX_ADDED_TOKENS, MAX_TOKENS, check_limit, quoted
from explorer.formats.side_files import ROLES, Named, SideFiles, spelling
from explorer.formats.tokenizer_classes import PipelineKind, TokenizerClass

_T5_EXTRA_IDS = 100


class _AddedTokenTable:
    """A tokenizer's added tokens by spelling, as they grow."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.added = {token.content: token for token in tokenizer.added.tokens}
        self.tokenizer = tokenizer
        self._next_id = len(tokenizer.vocabulary)

    def id_of(self, content: str) -> int | None:
        if content in self.added:
            return self.added[content].id
        vocabulary, data = self.tokenizer.model.vocabulary, content.encode()
        if not self.tokenizer.model.byte_level:
            return vocabulary.ids.get(data)
        # transformers looks the spelling up in GPT-2's alphabet, where " low" is no token but "Ġlow" is.
        if set(content) <= set(ALPHABET):
            return vocabulary.ids.get(bytes(map(ALPHABET.index, content)))
        id = vocabulary.ids.get(data)
        return id if id is not None and vocabulary.kinds[id] != Kind.NORMAL else None

    def add(self, token: AddedToken) -> int:
        """Under the id that its spelling has, or else the next free one."""
        id = self.id_of(token.content)
        self.put(replace(token, id=self._next_id if id is None else id))
        return self.added[token.content].id

    def put(self, token: AddedToken) -> None:
        """Under its own id."""
        check_limit(token.id + 1, MAX_TOKENS, "ids")
        self.added[token.content] = token
        self._next_id = max(self._next_id, token.id + 1)


def with_tokens(
    tokenizer: Tokenizer, side_files: SideFiles, known: TokenizerClass | None, *, complete: bool
) -> Tokenizer:
    """`complete` says that the main file lists added tokens itself, as tokenizer.json does."""
    tokens = _AddedTokenTable(tokenizer)
    if known and known.pipeline == PipelineKind.T5 and not complete:
        count = side_files.config.count("extra_ids", MAX_ADDED_TOKENS, _T5_EXTRA_IDS)
        for number in reversed(range(count)):
            tokens.add(AddedToken(-1, f"<extra_id_{number}>"))
    notes = _add_listed(tokens, side_files, renumber=complete or known is not None, complete=complete)

    named: dict[str, Named] = {**(known.roles if known else {}), **side_files.named_roles}
    roles = {role: token for role in (*ROLES, *named) if (token := named.get(role))}
    standard = [token for role, token in roles.items() if role in ROLES]
    mask = roles.get("mask_token") if known and known.mask_takes_space else None
    is_listed = any(token.content == mask for token in side_files.added)
    if isinstance(mask, str) and not is_listed and not (mask in tokens.added and tokens.added[mask].lstrip):
        notes.append(f"transformers 4 and 5 differ on whether a space before {mask} counts.")
    # transformers 4 knows a role such as image_token only from this object.
    extra = side_files.config.values.get("extra_special_tokens")
    own_roles = [token for role, token in roles.items() if isinstance(extra, dict) and role in extra]
    for token in (*standard, *side_files.other_named, *own_roles):
        if (content := spelling(token)) not in tokens.added:
            tokens.add(AddedToken(-1, token, lstrip=token == mask) if isinstance(token, str) else token)
        elif not complete:
            tokens.put(replace(tokens.added[content], special=True))

    flagged = (token for token in (*tokens.added.values(), *side_files.named) if not isinstance(token, str))
    stripping = [token for token in flagged if token.lstrip or token.rstrip]
    if stripping and known and not known.strips_alike and not complete:
        name = quoted(stripping[0].content)
        notes.append(f"transformers 4 and 5 differ on whether a space beside {name} counts.")
    for role, content in known.disputed_roles.items() if known else ():
        if role not in named and content not in tokens.added:
            notes.append(
                f"transformers 4 and 5 differ on whether {content} is a token. Here it is plain text."
            )
            break
    if ignored := [content for content in side_files.overruled if content not in tokens.added]:
        notes.append(
            f"{quoted(ignored[0])} is read as plain text: only added_tokens.json or special_tokens_map.json "
            "names it, and transformers ignores those when tokenizer_config.json lists the added tokens."
        )
    if left := [role for role, token in roles.items() if spelling(token) not in tokens.added]:
        notes.append(
            f"{quoted(spelling(roles[left[0]]))}, the folder's {left[0]}, is read as plain text, as in "
            "transformers 4. Version 5 makes it a token."
        )
    return replace(
        tokenizer,
        added=replace(tokenizer.added, tokens=tuple(tokens.added.values())),
        roles={**tokenizer.roles, **{role: spelling(token) for role, token in roles.items()}},
        notes=(*tokenizer.notes, *map(CountNote, notes)),
    )


def _add_listed(
    tokens: _AddedTokenTable, side_files: SideFiles, *, renumber: bool, complete: bool
) -> list[str]:
    """Add the tokens that come with ids, and return notes. A class with its own code keeps the stated ids."""
    special = set(map(spelling, side_files.named))
    has_flags = "added_tokens_decoder" in side_files.config
    moved: list[AddedToken] = []
    restated: list[AddedToken] = []
    for token in sorted(side_files.added, key=lambda token: token.id):
        if not has_flags and complete and token.content in tokens.added:
            continue
        if not has_flags and token.content in special:
            token = replace(token, special=True, normalized=False)
        if not renumber:
            _require_free(tokens.tokenizer, token)
            tokens.put(token)
            continue
        is_new = tokens.id_of(token.content) is None
        if tokens.add(token) != token.id:
            (moved if is_new else restated).append(token)
    endings = (
        (moved, ", as in transformers."),
        (restated, ". transformers may use either id, and may count a space beside the token differently."),
    )
    return [
        f"The side files give {quoted(token.content)} the id {token.id:,}, which does not fit the "
        f"vocabulary. It has the id {tokens.added[token.content].id:,}{ending}"
        for misnumbered, ending in endings
        for token in misnumbered[:1]
    ]


def _require_free(tokenizer: Tokenizer, token: AddedToken) -> None:
    if tokenizer.vocabulary.has(token.id) and tokenizer.vocabulary[token.id] != token.content.encode():
        raise ExplorerError(
            f"the folder's side files give {quoted(token.content)} the id {token.id:,}, which here "
            f"is {quoted(tokenizer.token_text(token.id))}. Open the vocabulary file by itself for "
            "its own ids."
        )
