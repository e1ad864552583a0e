"""Finds the assistant's replies in a rendered chat: the text that carries the loss in fine-tuning.

A template can mark them with `{% generation %}`. Otherwise a reply is what the template writes for an
assistant's message, after the header that a generation prompt also writes, up to and with the end token.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from explorer.analysis.chat.adaptation import PROBE, Adapter, try_render
from explorer.analysis.chat.environment import ChatTemplate, Rendering
from explorer.analysis.chat.requests import USER, Object
from explorer.core.text import common_start

Reply = tuple[int, int, int]  # start, end, and the index of its message

MAX_PREFIX_RENDERS = 200  # each renders the chat again, so their cost grows with the square of its length
_SPACE = re.compile(r"\s*")
_UP_TO_DELIMITER = re.compile(r".*[\s>\]:]", re.DOTALL)


class ReplyFinder:
    """Finds replies under one template and one choice of its variables."""

    def __init__(
        self, template: ChatTemplate, adapter: Adapter, variables: Object, end_tokens: tuple[str, ...]
    ) -> None:
        self._template, self._adapter, self._variables = template, adapter, variables
        self._end_tokens = end_tokens
        asked, prompted, answered = self._next_turns(adapter.adapt([USER], []))
        self._prompt = header = ""
        if asked and prompted:
            self._prompt = prompted.text[_shared(asked.text, prompted.text) :].lstrip()
        if asked and answered and PROBE in answered.text:
            starts = [start for start, _, index in answered.turns if index == 1]
            start = starts[0] if starts else _shared(asked.text, answered.text)
            header = answered.text[start : answered.text.rindex(PROBE)].lstrip()
        self._headers = self._prompt, header
        self._longest = max(map(len, self._headers))
        self._header_length = lru_cache(256)(self._measure_header)

    def _next_turns(self, messages: list[Object]) -> Iterator[Rendering | None]:
        """These messages as they are, with a generation prompt, and with the reply PROBE."""
        reply = self._adapter.adapt([{"role": "assistant", "content": PROBE}], [])
        for more, prompt in (([], False), ([], True), (reply, False)):
            variables = {**self._variables, "add_generation_prompt": prompt}
            yield try_render(self._template, [*messages, *more], variables)

    @cached_property
    def _header_after_tools(self) -> str:
        """What stands before a reply that follows tool results. Some templates close the results there."""
        _, prompted, answered = self._next_turns(messages := self._adapter.tool_round())
        if not (prompted and answered):
            return ""
        end = _shared(prompted.text, answered.text)
        start = next((start for start, _, index in answered.turns if index == len(messages)), end)
        return answered.text[start:end].lstrip()

    def find(self, rendering: Rendering, messages: list[Object], variables: Object) -> list[Reply] | None:
        """The replies, in order; None if they cannot be told from the rest."""
        text, replies = rendering.text, []
        turns = [turn for turn in rendering.turns if messages[turn[2]]["role"] == "assistant"]
        if not turns and (indices := [i for i, each in enumerate(messages) if each["role"] == "assistant"]):
            if len(indices) > MAX_PREFIX_RENDERS:
                return None
            turns = self._turns_by_prefix(text, messages, variables, indices)
            if not turns:
                return None
        for start, end, index in turns:
            turn = text[start:end]
            if end == len(text) and variables["add_generation_prompt"] and self._prompt:
                turn = turn.removesuffix(self._prompt)
            end, bare = start + len(turn.rstrip()), turn.lstrip()
            if bare.startswith(self._prompt) and self._prompt:
                header = len(self._prompt)
            else:
                header = self._header_length(bare[: self._longest])
                if messages[index - 1]["role"] == "tool" and bare.startswith(self._header_after_tools):
                    header = max(header, len(self._header_after_tools))
            if header:
                start += len(turn) - len(bare) + header
            if not text.endswith(self._end_tokens, start, end):
                end = self._past_end_token(text, end)
            replies.append((min(start, end), end, index))
        return replies

    def _measure_header(self, opening: str) -> int:
        """The length of a turn's header. It may be only a part of a generation prompt that opens <think>."""
        for header in self._headers:
            if length := _shared(header, opening):
                return length
        return 0

    def _past_end_token(self, text: str, end: int) -> int:
        """Move `end` past an end token that a template wrote after its loop, or with the next message."""
        space = _SPACE.match(text, end)
        at = space.end() if space else end
        return next((at + len(token) for token in self._end_tokens if text.startswith(token, at)), end)

    def _turns_by_prefix(
        self, text: str, messages: list[Object], variables: Object, indices: Sequence[int]
    ) -> list[Reply]:
        """For a template that does not write as it loops: what each reply adds to the chat before it."""
        closed, turns = {**variables, "add_generation_prompt": False}, []
        for index in indices:
            before, after = (try_render(self._template, messages[:n], closed) for n in (index, index + 1))
            if after is None:
                return []
            start, end = _shared(before.text, text) if before else 0, _shared(after.text, text)
            if start >= end:
                return []
            turns.append((start, end, index))
        return turns


def _shared(first: str, second: str) -> int:
    """The length of the start that two texts share: all of `first`, or else whole tags and words."""
    if second.startswith(first):
        return len(first)
    whole = _UP_TO_DELIMITER.match(first[: common_start(first, second)])
    return whole.end() if whole else 0


def marked_replies(rendering: Rendering, found: Sequence[Reply]) -> list[Reply]:
    """The spans that the template marks, each with the message of the last reply that starts by its end."""
    replies, at = [], 0
    for start, end in rendering.marked:
        while at + 1 < len(found) and found[at + 1][0] < end:
            at += 1
        replies.append((start, end, found[at][2] if found else -1))
    return replies
