"""The tokens that a model receives for one chat, with where each came from and whether it is trained on."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.analysis.chat.checks import DOUBLED_START, LOSES_TEXT, NO_FINAL_REPLY
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.layout import TEMPLATE, TOOLS, UNPUBLISHED, Layout, Span, Variable
from explorer.analysis.chat.special_tokens import SEPARATOR, SpecialTokens
from explorer.analysis.chat.template_sources import chosen_template
from explorer.base.errors import ExplorerError
from explorer.base.html_parts import SHOWN_TOKENS, tokens_html
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.marks import Loss
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints

NOT_PUBLIC = -1  # the id of one of OpenAI's framing tokens


@dataclass(frozen=True, eq=False, repr=False)
class ChatTokens:
    """Token i has the id `ids[i]` and stands for the bytes `starts[i]` to `ends[i]` of `data`.

    `owners[i]` is the index of the message that it overlaps, or TEMPLATE, TOOLS or DOCUMENTS.
    """

    data: bytes
    ids: Ints
    starts: Ints
    ends: Ints
    owners: Ints
    assistant_mask: Ints  # 1 for each token that carries the loss in fine-tuning
    estimate: bool
    loss: Loss
    failed_checks: Mapping[str, str]  # what is wrong, by the name of the check
    remarks: tuple[str, ...]  # the notes that are not failed checks
    template_name: str = ""  # which of the vocabulary's templates was used
    marked: bool = False  # whether the template itself says what is trained on
    variables: Sequence[Variable] = ()  # the settings that the template reads
    unanswered: str = ""  # says that the chat ends in no reply, which is a fault only in training data

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<ChatTokens: {len(self):,} tokens{' (an estimate)' * self.estimate}>"

    def _repr_html_(self) -> str:
        shown = zip(
            self.ids[:SHOWN_TOKENS].tolist(), self.starts, self.ends, self.assistant_mask, strict=False
        )
        cells = [
            (
                self.data[start:end].decode(errors="backslashreplace"),
                ("id not public" if id == NOT_PUBLIC else f"id {id}") + ", trained on" * bool(trained),
            )
            for id, start, end, trained in shown
        ]
        count = f"{len(self):,} tokens{' (an estimate)' * self.estimate}, {self.trained_tokens:,} trained on"
        return tokens_html(cells, len(self), [count, *self.notes])

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def notes(self) -> tuple[str, ...]:
        """What a person should know before trusting this count, or training on this chat."""
        return (*self.remarks, *self.failed_checks.values())

    @property
    def content_tokens(self) -> int:
        return int(np.count_nonzero(self.owners >= 0))

    @property
    def template_tokens(self) -> int:
        """All that are no message's, those of the tools included."""
        return len(self) - self.content_tokens

    @property
    def tool_tokens(self) -> int:
        return int(np.count_nonzero(self.owners == TOOLS))

    @property
    def trained_tokens(self) -> int:
        return int(np.count_nonzero(self.assistant_mask))

    def message_tokens(self, messages: int) -> list[int]:
        """The tokens of each message, of which there are this many."""
        return list(np.bincount(self.owners[self.owners >= 0], minlength=messages).tolist())

    def public_ids(self) -> list[int | None]:
        return [None if id == NOT_PUBLIC else id for id in self.ids.tolist()]


def chat(tokenizer: Tokenizer, request: Any, template: str | os.PathLike[str] | None = None) -> ChatTokens:
    """What the model receives for a request: its `text`, `ids`, `assistant_mask` and `notes`.

    `request` is a list of messages or a whole request, in OpenAI's, Anthropic's or ShareGPT's shape, or the
    JSON of one. `template` replaces the model's own: Jinja source, the name of one of the model's templates,
    or a file. A generation prompt is added unless the assistant has the last message or the request says.
    """
    if not isinstance(request, str | bytes):
        try:
            request = json.dumps(request, default=_as_plain)
        except (TypeError, ValueError, RecursionError) as error:
            raise ExplorerError(f"The request is not JSON data: {error}. Give dicts and lists.") from None
    with ChatFormatter(tokenizer, chosen_template(template, [tokenizer])) as formatter:
        return chat_tokens(formatter, Conversation.of(request))


def _as_plain(value: Any) -> Any:
    """The message objects of client libraries, and the arrays of data frames."""
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def chat_tokens(
    formatter: ChatFormatter, conversation: Conversation, progress: Progress = silent
) -> ChatTokens:
    """The ids of transformers' `apply_chat_template`."""
    tokenizer, layout = formatter.tokenizer, formatter.lay_out(conversation, progress)
    encoding = formatter.specials.encode([layout])
    ids = public_ids(encoding, [layout])
    owners = np.full(len(encoding), TEMPLATE, np.int32)
    spans = [span for span in layout.owners if span[2] != TEMPLATE]
    for first, last, span in zip(*overlapping(encoding, spans), spans, strict=True):
        owners[first:last] = span[2]
    failed, remarks = dict(layout.failed), [*layout.notes, *tokenizer.count_notes]
    unanswered = failed.pop(NO_FINAL_REPLY, "")
    if problem := doubled_start(formatter.specials, ids):
        failed[DOUBLED_START] = problem
    else:
        remarks += start_token_advice(tokenizer, ids)
    if encoding.loss.lost:
        failed[LOSES_TEXT] = encoding.loss.caveat(tokenizer.label) + "."
    return ChatTokens(
        layout.data,
        ids,
        encoding.starts,
        encoding.ends,
        owners,
        mask_of(encoding, layout.trained),
        layout.estimate,
        encoding.loss,
        failed,
        tuple(dict.fromkeys(remarks)),
        layout.template_name,
        layout.marked,
        layout.variables,
        unanswered,
    )


def public_ids(encoding: Encoding, layouts: Sequence[Layout]) -> Ints:
    """The ids of these layouts' tokens, with NOT_PUBLIC for OpenAI's framing."""
    hidden: list[int] = []
    offset = 0
    for layout in layouts:
        hidden += (offset + start for start, _, id in layout.pieces or () if id == UNPUBLISHED)
        offset += len(layout.data) + len(SEPARATOR)
    if not hidden:
        return encoding.ids
    ids = encoding.ids.copy()
    ids[np.searchsorted(encoding.starts, hidden)] = NOT_PUBLIC
    return ids


def overlapping(encoding: Encoding, spans: Sequence[Span]) -> tuple[Ints, Ints]:
    """For each span of bytes, the first token that overlaps it and the one after the last."""
    starts, ends = ints([span[0] for span in spans]), ints([span[1] for span in spans])
    firsts = np.searchsorted(encoding.ends, starts, "right")
    # A "▁" that was put before the span's text has no bytes, and goes with the text.
    firsts = np.minimum(firsts, np.searchsorted(encoding.starts, starts))
    return ints(firsts), ints(np.where(starts < ends, np.searchsorted(encoding.starts, ends), firsts))


def mask_of(encoding: Encoding, spans: Sequence[Span]) -> Ints:
    """1 for each token that overlaps a span."""
    firsts, lasts = overlapping(encoding, spans)
    size = len(encoding) + 1
    depth = np.cumsum(np.bincount(firsts, minlength=size) - np.bincount(lasts, minlength=size))
    return ints(depth[:-1] > 0)  # wider than a byte, whose sum would wrap at 256


def doubled_start(specials: SpecialTokens, ids: Ints) -> str:
    start = specials.start_id
    if start is None or len(ids) < 2 or ids[0] != start or ids[1] != start:
        return ""
    return (
        f"The start token {specials.tokenizer.token_text(start)} is doubled. "
        "Remove one from the template or from the first message."
    )


def start_token_advice(tokenizer: Tokenizer, ids: Ints) -> list[str]:
    """A note if the usual way to tokenize a text would add a second start token to this one."""
    before = tokenizer.template.before
    if not before or not len(ids) or ids[0] != before[0]:
        return []
    return [
        f"The template writes the start token {tokenizer.token_text(before[0])}, and the tokenizer adds its "
        "own. If you tokenize this text yourself, pass add_special_tokens=False, or it is doubled."
    ]
