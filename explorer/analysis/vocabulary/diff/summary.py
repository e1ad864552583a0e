"""The whole difference between two vocabularies, as a verdict, tables and a chart."""

from dataclasses import asdict, astuple, dataclass
from enum import StrEnum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.vocabulary.diff.chat_templates import template_differences
from explorer.analysis.vocabulary.diff.difference import Difference, Effect
from explorer.analysis.vocabulary.diff.documents import CorpusChanges, corpus_changes
from explorer.analysis.vocabulary.diff.examples import SEARCHED, search
from explorer.analysis.vocabulary.diff.pipeline import pipeline_differences
from explorer.analysis.vocabulary.diff.special_tokens import special_differences
from explorer.analysis.vocabulary.diff.tokens import TokenDiff, diff_tokens, first_different_merge
from explorer.analysis.vocabulary.token_search import containing, unescaped
from explorer.base.page import Page
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table, distinct
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.native.boundary import Ints

_TOKEN_COLUMNS = (Column("Token"), Column("Id in A", "d"), Column("Id in B", "d"))
RESPELLED = "They mark words differently, so tokens were matched by the text they stand for: ▁low as ' low'."


class DiffVerdict(StrEnum):
    SAME = "same"
    SPECIAL = "same-except-special"
    DIFFERENT = "different"


@dataclass(frozen=True, eq=False, repr=False)
class VocabularyDiff:
    """`differences` has the worst first. `documents` is None unless a corpus was given."""

    a: Tokenizer
    b: Tokenizer
    tokens: TokenDiff
    first_merge: int | None
    differences: tuple[Difference, ...]
    documents: CorpusChanges | None = None

    def __repr__(self) -> str:
        return f"<Diff of {self.a.label!r} and {self.b.label!r}: {self.headline}>"

    def _repr_html_(self) -> str:
        tables = [self.difference_table(), *([self.documents.table()] if self.documents else [])]
        return Page("Diff", self.headline, self.findings, tables, self.notes).fragment()

    def _with(self, effect: Effect) -> list[Difference]:
        return [each for each in self.differences if each.effect == effect]

    @property
    def verdict(self) -> DiffVerdict:
        if self._with(Effect.TEXT):
            return DiffVerdict.DIFFERENT
        return DiffVerdict.SPECIAL if self._with(Effect.SPECIAL) else DiffVerdict.SAME

    @property
    def proven(self) -> bool:
        """False if the verdict rests on a search for a text whose ids differ, which found none."""
        return self.verdict == DiffVerdict.DIFFERENT or not self._with(Effect.UNKNOWN)

    def passes(self, *, strict: bool = False) -> bool:
        """Whether no ids differ; with `strict`, also no chat template, decoding, role or stored setting."""
        others = any(map(self._with, (Effect.CHAT, Effect.DECODING, Effect.SETTING)))
        return self.verdict == DiffVerdict.SAME and not self.share_changed and not (strict and others)

    @property
    def share_changed(self) -> float | None:
        return self.documents.share if self.documents else None

    @property
    def headline(self) -> str:
        if self.verdict == DiffVerdict.DIFFERENT:
            return "Different: some ordinary text gets other ids."
        text = "all text" if self.proven else "all text tried"
        if self.verdict == DiffVerdict.SPECIAL:
            return f"The same ids for {text}, except for special tokens."
        return f"The same ids for {text}."

    @property
    def findings(self) -> list[str]:
        """The sentences that go under the headline."""
        found = [self._shared_tokens()]
        if self.documents:
            found.insert(0, self.documents.describe())
        if not self.proven:
            found.append(f"They are built differently, so this rests on a search of {SEARCHED}.")
        if self._with(Effect.CHAT):
            found.append("The chat template differs.")
        if settings := self._with(Effect.SETTING):
            names = ", ".join(each.title.removeprefix("Stored setting: ").lower() for each in settings)
            found.append(f"Settings that some libraries apply differ: {names}.")
        return found if self.differences else [*found, "Nothing else differs either."]

    def _shared_tokens(self) -> str:
        shared, same = self.tokens.shared, self.tokens.same_id
        if not shared:
            return "They share no tokens."
        start = f"They share {counted(shared, 'token')}"
        if same == shared:
            sides = ("A", self.tokens.only_a), ("B", self.tokens.only_b)
            own = "".join(f" {len(ids):,} more only in {side}." for side, ids in sides if len(ids))
            return f"{start}, and every one keeps its id.{own}"
        if 2 * same >= shared:
            return f"{start}, and {shared - same:,} of them changed id."
        few = "only 1 keeps its" if same == 1 else f"only {same:,} keep their" if same else "none keeps its"
        return f"{start}, but {few} id. Ids from one are wrong for the other."

    @property
    def notes(self) -> list[str]:
        notes = [RESPELLED] if self.tokens.respelled else []
        if self.first_merge is None and len(self.a.merges):
            notes.append(f"All {counted(len(self.a.merges), 'merge')} are the same, in the same order.")
        for side, tokenizer in (("A", self.a), ("B", self.b)):
            notes += (f"{side}: {note}" for note in tokenizer.count_notes)
        return [*notes, *(self.documents.ledger.notes() if self.documents else ())]

    def difference_table(self, *, brief: bool = False) -> Table:
        """One row for each difference. `brief` leaves out the example, and keeps each cell on one line."""
        titles = ("Difference", "It changes", "A", "B", "Example", "Under A", "Under B", "Details")
        rows: list[list[Cell]] = []
        for each in self.differences:
            cells = [each.title, each.effect.words, each.a, each.b]
            shown = astuple(each.example) if each.example else ("", "", "")
            details = "\n".join([*each.remarks, *each.lines])
            rows.append([*map(_on_one_line, cells)] if brief else [*cells, *shown, details])
        return Table("Differences", tuple(map(Column, titles[: 4 if brief else None])), rows)

    def as_json(self) -> dict[str, Any]:
        """What the command prints with --json."""
        tokens, documents = self.tokens, self.documents
        return {
            "verdict": self.verdict,
            "proven": self.proven,
            "headline": self.headline,
            "shared_tokens": tokens.shared,
            "same_id": tokens.same_id,
            "moved": tokens.shared - tokens.same_id,
            "only_a": len(tokens.only_a),
            "only_b": len(tokens.only_b),
            "first_different_merge": self.first_merge,
            "differences": [asdict(each) for each in self.differences],
            "share_changed": self.share_changed,
            "documents": documents and documents.documents,
            "first_changed": documents and [asdict(each) for each in documents.first],
            "skipped": documents and documents.ledger.as_json(),
            "notes": self.notes,
        }

    def token_tables(self, query: str = "") -> list[Table]:
        """Tables of shared and unshared tokens. A `query` keeps those that hold this text or have this id."""
        tokens, in_a, in_b = self.tokens, _matching(self.a, query), _matching(self.b, query)
        found, same = in_a[tokens.shared_a] | in_b[tokens.shared_b], tokens.shared_a == tokens.shared_b
        return [
            self._tokens("Moved", tokens.shared_a[found & ~same], tokens.shared_b[found & ~same]),
            self._tokens("Same id", tokens.shared_a[found & same], tokens.shared_b[found & same]),
            self._tokens("Only in A", tokens.only_a[in_a[tokens.only_a]], None),
            self._tokens("Only in B", None, tokens.only_b[in_b[tokens.only_b]]),
        ]

    def every_token(self) -> Table:
        tables = self.token_tables()

        def row(index: int) -> list[Cell]:
            for table in tables:
                if index < len(table.rows):
                    return [*table.rows[index], table.title]
                index -= len(table.rows)
            raise IndexError(index)

        size = sum(len(table.rows) for table in tables)
        return Table("Tokens", (*_TOKEN_COLUMNS, Column("Status")), LazyRows(size, row))

    def _tokens(self, title: str, in_a: Ints | None, in_b: Ints | None) -> Table:
        def row(index: int) -> list[Cell]:
            a, b = (None if ids is None else int(ids[index]) for ids in (in_a, in_b))
            return [self.b.token_text(b or 0) if a is None else self.a.token_text(a), a, b]

        return Table(title, _TOKEN_COLUMNS, LazyRows(max(len(i) for i in (in_a, in_b) if i is not None), row))

    def chart(self) -> Chart:
        tokens = self.tokens
        shared = [tokens.same_id, tokens.shared - tokens.same_id]
        names = distinct([self.a.label, self.b.label])
        series = (
            Series(names[0], [*shared, len(tokens.only_a)]),
            Series(names[1], [*shared, len(tokens.only_b)]),
        )
        return Chart("Each vocabulary's tokens", "Tokens", series, ["Same id in both", "Moved", "Its own"])


def _on_one_line(text: str) -> str:
    return "".join(character if character.isprintable() else visible(character) for character in text)


def _matching(tokenizer: Tokenizer, query: str) -> NDArray[np.bool_]:
    vocabulary = tokenizer.vocabulary
    found = np.full(len(vocabulary), not query)
    if query:
        found[containing(vocabulary, unescaped(query.encode(errors="replace")), fold=True)] = True
        if query.isdecimal() and len(query) < 10 and vocabulary.has(int(query)):
            found[int(query)] = True
    return found


def diff_vocabularies(
    a: Tokenizer, b: Tokenizer, corpus: Corpus | None = None, progress: Progress = silent
) -> VocabularyDiff:
    pair, tokens = (a, b), diff_tokens(a, b)
    first_merge = first_different_merge(a, b, tokens)
    found = []
    for each in chain(
        pipeline_differences(pair, tokens, first_merge),
        special_differences(pair),
        template_differences(pair, progress),
    ):
        progress(0, 0)
        found.append(each)
    documents = corpus_changes(pair, corpus, progress) if corpus else None
    effects = {each.effect for each in found}
    if Effect.UNKNOWN in effects and Effect.TEXT not in effects:
        excerpts = [each.excerpt for each in documents.first] if documents else []
        if example := search(pair, excerpts, progress):
            title = "Ordinary text, through one of the differences below"
            found.append(Difference("text", title, example.a, example.b, example, Effect.TEXT))
    found.sort(key=lambda each: list(Effect).index(each.effect))
    return VocabularyDiff(a, b, tokens, first_merge, tuple(found), documents)
