"""A vocabulary's special tokens, as a chat needs them, and the tokenizing of laid-out chats."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.analysis.chat.checks import spelling_pattern
from explorer.analysis.chat.layout import ORDINARY, UNPUBLISHED, Layout, Span
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.encoding import Encoding
from explorer.core.stream import Stream
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native.boundary import ints

SEPARATOR = b"\n"  # between the chats of a batch, and part of none


@dataclass(frozen=True, eq=False)
class SpecialTokens:
    tokenizer: Tokenizer

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each special token's id, by its spelling."""
        listed = {token.content: token.id for token in self.tokenizer.added.tokens if token.special}
        return {**self.never_from_text, **listed}

    @cached_property
    def never_from_text(self) -> dict[str, int]:
        """The control tokens of tekken and .model files. Only a template's spelling of one is that token."""
        vocabulary, listed = self.tokenizer.vocabulary, {token.id for token in self.tokenizer.added.tokens}
        special = np.flatnonzero(vocabulary.kinds == Kind.SPECIAL).tolist()
        return {self.tokenizer.token_text(id): id for id in special if id not in listed and vocabulary[id]}

    @cached_property
    def start_id(self) -> int | None:
        before = self.tokenizer.template.before
        return self.ids.get(self.tokenizer.roles.get("bos_token", ""), before[0] if before else None)

    @cached_property
    def _control_tokens(self) -> AddedTokens:
        return AddedTokens(tuple(AddedToken(id, text) for text, id in self.never_from_text.items()))

    def for_renderer(self) -> dict[str, object]:
        tokenizer = self.tokenizer
        ends = [tokenizer.roles.get(role) for role in ("eos_token", "eot_token", "eom_token")]
        ends += (tokenizer.token_text(id) for id in tokenizer.stop_ids if tokenizer.vocabulary.has(id))
        return {
            "roles": dict(tokenizer.roles),
            "specials": [text for text in self.ids if text.strip()],
            "end_tokens": list(dict.fromkeys(filter(None, ends))),
            "never_from_text": list(self.never_from_text),
        }

    def pieces_sparing(self, data: bytes, messages: Sequence[Span]) -> list[Span]:
        """Pieces cut at the control tokens that the template wrote, and not at those inside a message."""
        in_message = np.zeros(len(data), bool)
        for start, end, _ in messages:
            in_message[start:end] = True
        cut = self._control_tokens.cut_raw(Stream.of(data), True)
        pieces: list[Span] = []
        for start, end, id in zip(cut.starts.tolist(), cut.ends.tolist(), cut.ids.tolist(), strict=True):
            id = ORDINARY if in_message[start] else id
            if id == ORDINARY and pieces and pieces[-1][2] == ORDINARY:
                start = pieces.pop()[0]
            pieces.append((start, end, id))
        return pieces

    def can_join(self, layouts: Sequence[Layout]) -> bool:
        """Whether these get the same ids in one call as each gets alone."""
        if self.tokenizer.sampling is not None or len({each.built_in for each in layouts}) != 1:
            return False
        if not any(step.anchored for step in self.tokenizer.steps):
            return True
        # Such a step treats the first character unlike the others, unless a special token stands there.
        raw = {
            token.content for token in self.tokenizer.added.tokens if token.special and not token.normalized
        }
        opening = spelling_pattern(raw | set(self.never_from_text))
        return all(opening.match(layout.data[:200].decode(errors="ignore")) for layout in layouts)

    def encode(self, layouts: Sequence[Layout]) -> Encoding:
        """The tokens of the layouts' texts, joined by SEPARATOR. An unpublished token gets some real id."""
        rows: list[Span] = []
        offset, uncut = 0, []
        for layout in layouts:
            if layout.pieces is not None:
                rows += ((start + offset, end + offset, id) for start, end, id in layout.pieces)
            elif layout.data:
                uncut.append((offset, offset + len(layout.data), ORDINARY))
            offset += len(layout.data) + len(SEPARATOR)
        data = SEPARATOR.join(layout.data for layout in layouts)
        stream = self._control_tokens.cut_raw(_stream(data, uncut), True)
        if rows:
            rows += zip(stream.starts.tolist(), stream.ends.tolist(), stream.ids.tolist(), strict=True)
            stream = _stream(data, sorted(map(tuple, rows)))
        return self.tokenizer.encode_stream(stream, parse_special=not layouts[0].built_in)


def _stream(data: bytes, pieces: Sequence[Span]) -> Stream:
    starts, ends, ids = np.array(pieces, np.int32).reshape(-1, 3).T
    return Stream(data, ints(starts), ints(ends), ints(np.where(ids == UNPUBLISHED, 0, ids)))
