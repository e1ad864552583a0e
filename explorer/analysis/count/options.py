"""How `count` and `compare` encode each document."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from explorer.analysis.count.chats import ChatCounter
from explorer.core.notes import add_special_notes
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """`parse_special` and `add_special` are as for `Tokenizer.encode`, and apply only to texts."""

    parse_special: bool = True
    add_special: bool = False
    template: str | None = None  # for chats, in place of the vocabulary's own

    def framing(self, tokenizer: Tokenizer) -> int:
        """The start and end tokens that each text gets."""
        return len(tokenizer.template.before) + len(tokenizer.template.after) if self.add_special else 0

    def notes(self, tokenizer: Tokenizer) -> tuple[str, ...]:
        """Those of the vocabulary's notes that bear on such a count."""
        return (*tokenizer.count_notes, *add_special_notes(tokenizer.notes if self.add_special else ()))

    def unapplied(self, chats: int) -> Iterator[str]:
        """A note for each option that does not apply, in a corpus with this many chats."""
        if self.template is not None and not chats:
            yield "The template was not used, as no document is a chat."
        if chats and not self.parse_special:
            yield "In chats, special tokens were not read as text: they were read as the model reads them."
        if chats and self.add_special:
            yield "Chats got no start and end tokens but those that their template writes."

    def chat_counter(self, tokenizer: Tokenizer, corpus: Corpus) -> closing[ChatCounter]:
        columns = tuple(filter(None, (corpus.label, corpus.group, *corpus.columns)))
        return closing(ChatCounter(tokenizer, self.template, columns))
