"""Chooses a vocabulary's chat format, and lays out a stream of chats with it."""

from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from explorer.analysis.chat.checks import message_problems
from explorer.analysis.chat.conversation import Conversation, Message, content_of
from explorer.analysis.chat.layout import REPLACED_SURROGATES, Layout, Variable
from explorer.analysis.chat.openai_formats import HARMONY_TOKENS, estimated_layout, harmony_layout
from explorer.analysis.chat.requests import USER
from explorer.analysis.chat.sandbox import LIMITS, MESSAGE_FAILURES, Limits, Sandbox, failure_error
from explorer.analysis.chat.special_tokens import SpecialTokens
from explorer.analysis.chat.template_sources import DEFAULT, TOOL_USE, named_templates
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.report import one_line
from explorer.core.text import utf8
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.columns import folded
from explorer.formats.known_ranks import KNOWN

Outcome = Layout | ExplorerError

_BATCH_CHATS, _BATCH_CHARACTERS = 256, 500_000
_MAX_RUNAWAYS = 3  # chats on which a template may pass a limit before the whole run is given up
_MAX_BLAMED = 200  # messages of a refused chat, of which the one at fault is looked for


class NoTemplate(ExplorerError):
    """The vocabulary has no chat template."""


class ChatFormatter:
    """Use it in a `with` block, which ends its renderer process.

    `template` is Jinja source or the name of one of the vocabulary's templates. `generation_prompt` is for
    requests that do not say; None adds one unless the assistant has the last message. `columns` are those of
    a dataset that the user chose for some purpose, such as grouping: no note calls them unapplied.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        template: str | None = None,
        *,
        generation_prompt: bool | None = None,
        columns: Collection[str] = (),
        limits: Limits = LIMITS,
    ) -> None:
        self.tokenizer, self.specials = tokenizer, SpecialTokens(tokenizer)
        self._template, self._generation_prompt, self._limits = template, generation_prompt, limits
        self._named = named_templates(tokenizer)
        self._columns = {folded(part) for name in columns for part in (name, *name.split("."))}
        self._is_harmony = all(token in self.specials.ids for token in HARMONY_TOKENS)
        self._is_openai = tokenizer.source.sha256 in (KNOWN["cl100k_base"].sha256, KNOWN["o200k_base"].sha256)
        self._sandbox: Sandbox | None = None
        self._answers: deque[dict[str, Any]] = deque()
        self._runaways = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = None
        self._answers.clear()

    @property
    def _is_built_in(self) -> bool:
        """Whether the format is one of OpenAI's, which need no template."""
        return self._template is None and not self._named and (self._is_harmony or self._is_openai)

    def require_format(self) -> None:
        """Raise unless requests that bring no template of their own can be laid out."""
        if not self._is_built_in and (self._template is not None or not self._named):
            self._template_for(Conversation(()))

    def _template_for(self, conversation: Conversation) -> tuple[str, str]:
        """The name of the vocabulary's template for this request (empty if it is another), and its source."""
        label, named = self.tokenizer.label, self._named
        wanted = conversation.options.get("chat_template") if self._template is None else self._template
        if wanted is not None and wanted not in named and "{" in wanted:
            return "", wanted
        if not named:
            raise NoTemplate(f"{label} has no chat template. Choose a chat model, or give a template file.")
        if wanted is None:
            wanted = TOOL_USE if conversation.functions and TOOL_USE in named else DEFAULT
        if wanted not in named:
            raise ExplorerError(
                f'{label} has no chat template named "{one_line(wanted)}". '
                f"Choose one of: {one_line(', '.join(named), 200)}."
            )
        return wanted, named[wanted]

    def lay_out(self, conversation: Conversation, progress: Progress = silent) -> Layout:
        """One chat, with the owner of each stretch of its text."""
        [[outcome]] = self.batches([conversation], progress, detailed=True)
        if isinstance(outcome, ExplorerError):
            raise outcome
        return outcome

    def batches(
        self, requests: Iterable[Any], progress: Progress = silent, *, detailed: bool = False
    ) -> Generator[list[Outcome], None, None]:
        """A layout or an error for each request, in order. The renderer works one batch ahead."""
        waiting: list[Conversation | Outcome] = []
        self._runaways = 0
        try:
            for batch in _batched(requests):
                previous, waiting = waiting, self._start(batch, detailed)
                yield from self._finish(previous, progress, detailed)
            yield from self._finish(waiting, progress, detailed)
        except BaseException:
            self.close()  # answers to this stream may still come
            raise

    def _start(
        self, batch: Sequence[Conversation | ExplorerError], detailed: bool
    ) -> list[Conversation | Outcome]:
        """Sends the chats that need a template, and leaves them in the list. The rest become outcomes."""
        templates: dict[str, int] = {}
        jobs: list[dict[str, Any]] = []
        started: list[Conversation | Outcome] = list(batch)
        for position, conversation in enumerate(batch):
            if isinstance(conversation, ExplorerError):
                continue
            try:
                prompt = conversation.wants_generation_prompt(self._generation_prompt)
                if self._is_built_in and "chat_template" not in conversation.options:
                    started[position] = self._built_in(conversation, prompt)
                    continue
                source = self._template_for(conversation)[1]
            except ExplorerError as error:
                started[position] = error
                continue
            jobs.append(
                {
                    "template": templates.setdefault(source, len(templates)),
                    "messages": conversation.messages,
                    "tools": conversation.functions,
                    "variables": conversation.variables,
                    "generation_prompt": prompt,
                    "continues": conversation.continues,
                    "detailed": detailed,
                }
            )
        if jobs:
            self._sandbox = self._sandbox or Sandbox(self.specials.for_renderer(), self._limits)
            self._sandbox.send(list(templates), jobs)
        return started

    def _built_in(self, conversation: Conversation, prompt: bool) -> Layout:
        if self._is_harmony:
            layout = harmony_layout(conversation, prompt, self.specials.ids)
        else:
            layout = estimated_layout(conversation, prompt)
        layout.notes += conversation.notes(self._columns)
        layout.failed |= message_problems(conversation.messages, "", bool(conversation.continues))
        return layout

    def _finish(
        self, started: list[Conversation | Outcome], progress: Progress, detailed: bool
    ) -> Iterator[list[Outcome]]:
        outcomes: list[Outcome] = []
        size = 0
        for each in started:
            outcome = self._outcome(each, progress, detailed) if isinstance(each, Conversation) else each
            outcomes.append(outcome)
            size += len(outcome.data) if isinstance(outcome, Layout) else 0
            if size > 4 * _BATCH_CHARACTERS:  # a template can make short chats long
                yield outcomes
                outcomes, size = [], 0
        if outcomes:
            yield outcomes

    def _answer(self, progress: Progress) -> dict[str, Any]:
        assert self._sandbox is not None
        if not self._answers:
            self._answers.extend(self._sandbox.receive(progress))
        return self._answers.popleft()

    def _outcome(self, conversation: Conversation, progress: Progress, detailed: bool) -> Outcome:
        answer = self._answer(progress)
        if failure := answer.get("failure"):
            if failure in MESSAGE_FAILURES:
                culprit = self._culprit(conversation, answer, progress) if detailed else ""
                return failure_error(answer, self._limits, culprit)
            self._runaways += failure != "unsafe"
            if failure == "syntax" or self._runaways >= _MAX_RUNAWAYS:
                raise failure_error(answer, self._limits)
            return failure_error(answer, self._limits)
        data, replaced = utf8(answer["text"])
        notes = answer["notes"] + conversation.notes(self._columns)
        if replaced:
            notes.append(REPLACED_SURROGATES)
        name, source = self._template_for(conversation)
        failed = message_problems(conversation.messages, source, bool(conversation.continues))
        layout = Layout(data, answer["trained"], failed | answer["failed"], notes, template_name=name)
        if "owners" in answer:
            layout.owners, layout.marked = answer["owners"], answer.get("marked", False)
            layout.variables = [Variable(**each) for each in answer.get("variables", ())]
            if answer["spared"]:
                layout.pieces = self.specials.pieces_sparing(data, answer["spared"])
        return layout

    def _culprit(self, conversation: Conversation, failed: dict[str, Any], progress: Progress) -> str:
        """The first message with which the chat fails in this way, unless a plain "Hi" fails so too."""
        messages = conversation.messages
        options = {key: each for key, each in conversation.options.items() if key != "continue_final_message"}
        starts: list[tuple[Message, ...]] = [(USER,)]
        starts += (messages[:count] for count in range(1, min(len(messages), _MAX_BLAMED) + 1))
        for count, start in enumerate(starts):
            self._start([replace(conversation, messages=start, options=options)], False)
            if self._answer(progress) == failed:
                if count:
                    return f"message {count} ({one_line(start[-1]['role'], 20)})"
                return (
                    "the tools"
                    if conversation.tools and self._works_without_tools(conversation, progress)
                    else ""
                )
        return ""

    def _works_without_tools(self, conversation: Conversation, progress: Progress) -> bool:
        [started] = self._start([replace(conversation, tools=())], False)
        return isinstance(started, Conversation) and "failure" not in self._answer(progress)


def _batched(requests: Iterable[Any]) -> Iterator[list[Conversation | ExplorerError]]:
    batch: list[Conversation | ExplorerError] = []
    size = 0
    for request in requests:
        try:
            conversation = Conversation.of(request)
            length = sum(len(content_of(message)) for message in conversation.messages)
            if length > LIMITS.characters:
                raise ExplorerError(
                    f"The chat has {length:,} characters, over the limit of {LIMITS.characters:,}. "
                    "Count it in parts."
                )
            batch.append(conversation)
            size += length
        except ExplorerError as error:
            batch.append(error)
        if len(batch) >= _BATCH_CHATS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
