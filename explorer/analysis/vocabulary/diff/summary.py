"""The whole difference between two vocabularies, as a headline, tables and a chart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.vocabulary.diff.pipeline import Difference, differences
from explorer.analysis.vocabulary.diff.tokens import TokenDiff, diff_tokens, first_different_merge
from explorer.analysis.vocabulary.token_search import containing, unescaped
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table, distinct
from explorer.core.text import common_start
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints

_TOKEN_COLUMNS = (Column("Token"), Column("Id in A", "d"), Column("Id in B", "d"))
_CHANGES = {
    "merges": "merges", "model": "model", "scores": "scores", "pattern": "split",
    "normalizer": "normalizer", "added_token_flags": "added tokens", "template": "start and end tokens",
    "roles": "roles of special tokens", "chat_template": "chat template",
}  # fmt: skip
_CONTEXT = 16  # characters kept before the place where two long texts part
RESPELLED = "They mark words differently, so tokens were matched by the text they stand for: ▁low as ' low'."


@dataclass(frozen=True, eq=False)
class VocabularyDiff:
    a: Tokenizer
    b: Tokenizer
    tokens: TokenDiff
    first_merge: int | None
    differences: tuple[Difference, ...]

    @property
    def ids_moved(self) -> bool:
        return self.tokens.same_id < self.tokens.shared

    @property
    def _kinds(self) -> set[str]:
        return {each.kind for each in self.differences}

    @property
    def headline(self) -> str:
        shared, same = self.tokens.shared, self.tokens.same_id
        if not self.differences:
            return f"No difference: the same {counted(shared, 'token')}, ids and pipeline."
        if not shared:
            return "They share no tokens."
        if not self.ids_moved:
            sides = ("A", self.tokens.only_a), ("B", self.tokens.only_b)
            own = "".join(f" {len(ids):,} more only in {side}." for side, ids in sides if len(ids))
            if changed := [name for kind, name in _CHANGES.items() if kind in self._kinds]:
                own += f" Changed: {', '.join(changed)}."
            return f"They share {counted(shared, 'token')}, and every one keeps its id.{own}"
        few = (
            "none keeps its" if not same else "only 1 keeps its" if same == 1 else f"only {same:,} keep their"
        )
        kept = few if 2 * same < shared else f"{shared - same:,} of them changed"
        return f"They share {counted(shared, 'token')}, but {kept} id. Ids from one are wrong for the other."

    @property
    def notes(self) -> list[str]:
        notes = [RESPELLED] if self.tokens.respelled else []
        if self.first_merge is None and len(self.a.merges):
            notes.append(f"All {counted(len(self.a.merges), 'merge')} are the same, in the same order.")
        return notes

    def difference_table(self, *, brief: bool = False) -> Table:
        """One row for each difference. `brief` cuts a long cell to one line, near where A and B differ."""
        columns = tuple(map(Column, ("Difference", "A", "B", "Example", "Under A", "Under B")))
        rows: list[list[Cell]] = []
        for each in self.differences:
            cells = [each.title, each.a, each.b, "none found", "", ""]
            if (example := each.example) and brief:
                text = (
                    _on_one_line(example.text)
                    if example.text == example.text.strip()
                    else visible(example.text)
                )
                cells[3:] = f"“{text}”", *_from_parting(example.a, example.b)
            elif example:
                cells[3:] = f"“{example.text}”", example.a, example.b
            rows.append([_on_one_line(cell) if brief else cell for cell in cells])
        return Table("Differences", columns, rows)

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


def _from_parting(a: str, b: str) -> tuple[str, str]:
    start = common_start(a, b) - _CONTEXT
    return (f"…{a[start:]}", f"…{b[start:]}") if start > _CONTEXT else (a, b)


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


def diff_vocabularies(a: Tokenizer, b: Tokenizer, progress: Progress = silent) -> VocabularyDiff:
    tokens = diff_tokens(a, b)
    first_merge = first_different_merge(a, b, tokens)
    return VocabularyDiff(
        a, b, tokens, first_merge, tuple(differences((a, b), tokens, first_merge, progress))
    )
