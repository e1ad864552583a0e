"""Counts one chat under several vocabularies, again and again as it is edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock

from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.tokens import ChatTokens, chat_tokens
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Tokenizer


@dataclass(frozen=True)
class ChatResult:
    """The tokens under one vocabulary, or else the reason why there are none."""

    tokenizer: Tokenizer
    chat: ChatTokens | None
    error: ExplorerError | None = None


class ChatComparer:
    """Keeps its renderer processes from one call to the next, as starting one takes far longer than a count.

    Any thread may use it. `release` ends the processes; a later call starts new ones.
    """

    def __init__(self, *, generation_prompt: bool | None = None) -> None:
        self._generation_prompt = generation_prompt
        self._lock = Lock()
        self._idle: dict[tuple[Tokenizer, str | None], ChatFormatter] = {}
        self._turn = 0  # rises at each call, so that only the latest keeps its processes

    def compare(
        self,
        tokenizers: Sequence[Tokenizer],
        conversation: Conversation,
        template: str | None = None,
        progress: Progress = silent,
    ) -> list[ChatResult]:
        """A result for each vocabulary. One that fails does not stop the others."""
        turn, kept = self._take()
        new = partial(ChatFormatter, generation_prompt=self._generation_prompt)
        keys = dict.fromkeys((each, template) for each in tokenizers)
        used = {key: kept.pop(key) if key in kept else new(*key) for key in keys}
        try:
            return [_result(used[each, template], conversation, progress) for each in tokenizers]
        finally:
            with self._lock:
                if turn == self._turn:
                    self._idle, used = used, {}
            for formatter in (*kept.values(), *used.values()):
                formatter.close()

    def release(self) -> None:
        for formatter in self._take()[1].values():
            formatter.close()

    def _take(self) -> tuple[int, dict[tuple[Tokenizer, str | None], ChatFormatter]]:
        with self._lock:
            idle, self._idle = self._idle, {}
            self._turn += 1
            return self._turn, idle


def _result(formatter: ChatFormatter, conversation: Conversation, progress: Progress) -> ChatResult:
    try:
        return ChatResult(formatter.tokenizer, chat_tokens(formatter, conversation, progress))
    except Cancelled:
        raise
    except ExplorerError as error:
        return ChatResult(formatter.tokenizer, None, error)
