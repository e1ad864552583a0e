"""The tokens that a model receives for a conversation, and whether the template or a message gave each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from explorer.analysis.chat.attribution import attribute, marked_versions
from explorer.analysis.chat.conversation import MAX_BYTES, Conversation, content_of, is_only_text
from explorer.analysis.chat.sandbox import render
from explorer.analysis.compare.verdict import Count, caveat
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.textfile import read_text
from explorer.core.marks import Loss, Mark
from explorer.core.text import utf8
from explorer.core.tokenizer import Tokenizer
from explorer.formats.known_ranks import KNOWN
from explorer.native.boundary import Ints, ints

TEMPLATE = -1  # the owner of a token that no message holds
NOT_PUBLIC = -1  # the id of one of OpenAI's framing tokens
ESTIMATE = (
    "An estimate: OpenAI does not publish its chat framing. This counts 3 tokens and the role for each "
    "message, and 3 to start the reply."
)


class NoTemplate(ExplorerError):
    """The vocabulary has no chat template."""


@dataclass(frozen=True, eq=False)
class ChatTokens:
    """Spans index `data`. `owners` has the index of the message that each token overlaps, or TEMPLATE."""

    data: bytes
    ids: Ints
    starts: Ints
    ends: Ints
    owners: Ints
    estimate: bool
    loss: Loss
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def template_tokens(self) -> int:
        return int(np.count_nonzero(self.owners == TEMPLATE))

    @property
    def content_tokens(self) -> int:
        return len(self) - self.template_tokens

    def public_ids(self) -> list[int | None]:
        return [None if id == NOT_PUBLIC else id for id in self.ids.tolist()]


def read_template(path: Path | str) -> str:
    template = read_text(path, limit=MAX_BYTES).text
    if (
        '"chat_template"' in template
        and template.lstrip().startswith("{")
        and template.lstrip()[1] not in "%{#"
    ):
        raise ExplorerError(
            f"{path} is JSON, not a Jinja template. Open its folder as the vocabulary instead."
        )
    if "messages" not in template:
        raise ExplorerError(f"{path} is no chat template: it never uses `messages`. Choose a Jinja template.")
    return template


def chat_tokens(
    tokenizer: Tokenizer,
    conversation: Conversation,
    *,
    template: str | None = None,
    generation_prompt: bool = True,
    progress: Progress = silent,
) -> ChatTokens:
    """The ids of transformers' `apply_chat_template`. `template` replaces the vocabulary's own."""
    template = tokenizer.chat_template if template is None else template
    if template is None:
        if _is_openai_chat(tokenizer):
            return _estimate(tokenizer, conversation, generation_prompt)
        raise NoTemplate(
            f"{tokenizer.label} has no chat template. Choose a chat model, or give a template file."
        )
    shared = {"tools": list(conversation.tools) or None, "documents": None, **tokenizer.roles}
    versions = [list(conversation.messages), *marked_versions(conversation)]
    variables = [
        {**shared, "messages": each, "add_generation_prompt": generation_prompt} for each in versions
    ]
    text, *marked = render(template, variables, progress=progress)
    text = text or ""
    message_spans, certain = attribute(conversation, text, marked)
    encoding = tokenizer.encode(text)
    owners = np.full(len(encoding), TEMPLATE, np.int32)
    at = offset = 0
    for span in message_spans:
        start = offset + len(utf8(text[at : span.start])[0])
        at, offset = span.end, start + len(utf8(text[span.start : span.end])[0])
        if offset > start:
            first, last = (
                np.searchsorted(encoding.ends, start, "right"),
                np.searchsorted(encoding.starts, offset),
            )
            owners[first:last] = span.message
    notes = list(encoding.warnings)
    if not certain:
        notes.append("This template rewrites messages: the total is exact, its split into parts is not.")
    if conversation.tools and "tools" not in template:
        notes.append("This template has no place for tools, so they never reach the model.")
    for index, message in enumerate(conversation.messages):
        if content_of(message).strip() and index not in (span.message for span in message_spans):
            notes.append(f"The text of message {index + 1} ({message['role']}) never reaches the model.")
    special = {token.id for token in tokenizer.added.tokens if token.special}
    for index in np.flatnonzero((owners != TEMPLATE) & (encoding.marks & Mark.ADDED != 0)).tolist():
        if (id := int(encoding.ids[index])) in special:
            spelling = tokenizer.token_text(id)
            notes.append(
                f"Message {owners[index] + 1} spells {spelling}, which the model reads as that token."
            )
            break
    if encoding.loss.lost:
        notes.append(caveat(Count(tokenizer.label, len(encoding), encoding.loss)) + ".")
    spans = encoding.starts, encoding.ends
    return ChatTokens(encoding.data, encoding.ids, *spans, owners, False, encoding.loss, tuple(notes))


def _is_openai_chat(tokenizer: Tokenizer) -> bool:
    """Whether OpenAI's chat framing applies. Not to gpt-oss, which has GPT-4o's ranks but its own format."""
    hashes = (KNOWN["cl100k_base"].sha256, KNOWN["o200k_base"].sha256)
    return tokenizer.source.sha256 in hashes and all(t.content != "<|start|>" for t in tokenizer.added.tokens)


def _estimate(tokenizer: Tokenizer, conversation: Conversation, generation_prompt: bool) -> ChatTokens:
    data = bytearray()
    rows: list[tuple[int, int, int, int]] = []

    def frame(spelling: bytes) -> None:
        rows.append((NOT_PUBLIC, len(data), len(data) + len(spelling), TEMPLATE))
        data.extend(spelling)

    def write(text: str, owner: int = TEMPLATE) -> None:
        encoding = tokenizer.encode(text, parse_special=False)
        spans = (encoding.starts + len(data)).tolist(), (encoding.ends + len(data)).tolist()
        rows.extend(zip(encoding.ids.tolist(), *spans, [owner] * len(encoding), strict=True))
        data.extend(encoding.data)

    for index, message in enumerate(conversation.messages):
        frame(b"<|im_start|>")
        write(message["role"])
        if isinstance(message.get("name"), str):
            frame(b":")
            write(message["name"])
        frame(b"<|im_sep|>")
        write(content_of(message), index)
        frame(b"<|im_end|>")
    if generation_prompt:
        frame(b"<|im_start|>")
        write("assistant")
        frame(b"<|im_sep|>")
    notes = [ESTIMATE]
    if conversation.tools or not all(map(is_only_text, conversation.messages)):
        notes.append(
            "Tools, tool calls and images are not counted: OpenAI does not say how it lays them out."
        )
    ids, starts, ends, owners = map(ints, ints(rows).reshape(-1, 4).T)
    return ChatTokens(bytes(data), ids, starts, ends, owners, True, Loss(), tuple(notes))
