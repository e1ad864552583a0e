"""How `count` and `compare` encode each document."""

from contextlib import closing
from dataclasses import dataclass

from explorer.analysis.chat.batch import ChatCounter
from explorer.core.notes import add_special_notes
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus

UNUSED_TEMPLATE = "The template was not used, as no document is a chat."


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """As `Tokenizer.encode` takes them. A chat's template adds its own start and end tokens."""

    parse_special: bool = True
    add_special: bool = False
    template: str | None = None  # for chats, in place of the vocabulary's own

    def framing(self, tokenizer: Tokenizer) -> int:
        """The start and end tokens that each text gets."""
        return len(tokenizer.template.before) + len(tokenizer.template.after) if self.add_special else 0

    def notes(self, tokenizer: Tokenizer) -> tuple[str, ...]:
        """Those of the vocabulary's notes that bear on such a count."""
        return (*tokenizer.count_notes, *add_special_notes(tokenizer.notes if self.add_special else ()))

    def chat_counter(self, tokenizer: Tokenizer, corpus: Corpus) -> closing[ChatCounter]:
        columns = tuple(filter(None, (corpus.label, corpus.group, *corpus.columns)))
        return closing(ChatCounter(tokenizer, self.template, columns))
