"""A vocabulary's merges, or its tokens, as a table to search and sort."""

import re
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.explain.algorithms import explainer_for, kind_of
from explorer.analysis.vocabulary.token_classes import SCRIPTS, Content, TokenClasses, TokenTexts
from explorer.analysis.vocabulary.token_patterns import PatternSearch
from explorer.analysis.vocabulary.token_search import containing, text_order, unescaped, without_markers
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Column, LazyRows, Table
from explorer.core.normalizers import MARKER
from explorer.core.text import utf8
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Vocabulary
from explorer.native.boundary import Ints, ints

Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]

_NUMBER = r"([0-9][0-9,]{0,17})"
_NUMBERS = re.compile(rf"(?:(id|rank)\s*[: ]|(#))\s*{_NUMBER}(?:\s*[-–]\s*{_NUMBER})?\s*", re.IGNORECASE)


class Field(Enum):
    RANK = "Rank"
    LEFT = "Left"
    RIGHT = "Right"
    RESULT = "Result"
    TOKEN = "Token"
    ID = "Id"
    SCRIPT = "Script"
    KIND = "Kind"
    ORIGIN = "Origin"
    SCORE = "Score"
    BYTES = "Bytes"
    USES = "Uses"


@dataclass(frozen=True)
class Query:
    """Which rows to show. Without a `field`, exact matches come first and then the table's own order."""

    search: str = ""
    used: bool | None = None
    field: Field | None = None
    descending: bool = False
    regex: bool = False  # how `search` is read
    script: str | None = None  # one of `SCRIPTS`
    content: Content | None = None
    shortest: int = 0  # in bytes
    longest: int = 0  # 0 for no limit

    @property
    def filtered(self) -> bool:
        """Whether anything but the search leaves rows out."""
        return replace(self, search="") != self.cleared()

    def cleared(self) -> "Query":
        """Every row, in the same order."""
        return Query(field=self.field, descending=self.descending, regex=self.regex)


@dataclass(frozen=True, eq=False)
class TokenForms:
    """What a table of tokens shares with its table of merges. Each part is worked out when first needed."""

    marked: Vocabulary
    plain: Vocabulary  # each token as the bytes it stands for: " low" for "▁low"

    @cached_property
    def texts(self) -> TokenTexts:
        return TokenTexts.of(self.plain)

    @cached_property
    def classes(self) -> TokenClasses:
        return TokenClasses.of(self.texts, self.marked.kinds)

    @cached_property
    def plain_search(self) -> PatternSearch:
        return PatternSearch(self.texts.each)

    @cached_property
    def marked_search(self) -> PatternSearch:
        return PatternSearch(TokenTexts.of(self.marked).each)


@dataclass(frozen=True, eq=False)
class VocabularyTable:
    """Row r is the merge of rank r, or else the r-th token by id."""

    tokenizer: Tokenizer
    of_merges: bool
    vocabulary: Vocabulary
    forms: TokenForms
    ids: Ints  # by row
    ranks: Ints  # by row; -1 for a token that no merge makes

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> "VocabularyTable":
        """The table of a vocabulary's tokens. Its `.merges` is the table of merges."""
        vocabulary, known = tokenizer.vocabulary, tokenizer.model.ranks
        forms = TokenForms(vocabulary, without_markers(tokenizer, vocabulary))
        ids, ranks = ints(np.flatnonzero(vocabulary.kinds)), np.full(len(vocabulary), -1, np.int32)
        ranks[: len(known)] = known
        return cls(tokenizer, False, vocabulary, forms, ids, ranks[ids])

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def plain(self) -> Vocabulary:
        return self.forms.plain

    @property
    def classes(self) -> TokenClasses:
        return self.forms.classes

    @cached_property
    def merges(self) -> "VocabularyTable":
        """The table of merges, or of tokens if the model has no merges."""
        merges = self.tokenizer.merges
        if self.of_merges or not len(merges):
            return self
        return replace(self, of_merges=True, ids=merges.result, ranks=np.arange(len(merges), dtype=np.int32))

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        if self.of_merges:
            return (Field.RANK, Field.LEFT, Field.RIGHT, Field.RESULT, Field.ID, Field.BYTES, Field.USES)
        ranked = (Field.RANK,) if len(self.tokenizer.merges) else ()
        scored = (Field.SCORE,) if self.vocabulary.scores is not None else ()
        classes = Field.SCRIPT, Field.KIND, Field.ORIGIN
        return (Field.ID, Field.TOKEN, *classes, *ranked, *scored, Field.BYTES, Field.USES)

    @cached_property
    def lengths(self) -> Ints:
        return self.plain.lengths[self.ids]

    @property
    def positions(self) -> Ints:
        """By row, the rank in a table of merges, and the id in a table of tokens."""
        return self.ranks if self.of_merges else self.ids

    @cached_property
    def mean_lengths(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The mean position and the mean length of each of up to 100 runs of rows."""
        runs = np.arange(len(self)) * min(100, 1 + len(self) // 20) // max(1, len(self))
        sizes = np.bincount(runs)
        return np.bincount(runs, self.positions) / sizes, np.bincount(runs, self.lengths) / sizes

    def tokens(self, field: Field) -> Ints | None:
        """By row, the id of the token that a field shows, if it shows one."""
        merges = self.tokenizer.merges
        shown = {Field.LEFT: merges.left, Field.RIGHT: merges.right}
        return self.ids if field in (Field.RESULT, Field.TOKEN) else shown.get(field)

    def row_of(self, id: int, rank: int = -1) -> int | None:
        """The token's row. Among merges, that of `rank`, or else of the one which really makes it."""
        if self.of_merges and rank >= 0:
            return rank
        rows = np.flatnonzero(self.ids == id)
        return next((row for row in rows.tolist() if self.fires(row)), int(rows[0]) if len(rows) else None)

    def fires(self, row: int) -> bool:
        """Whether encoding can reach this row's merge. Some files list every way to make a token."""
        rank = self.ranks[row]
        return rank >= 0 and bool(self.tokenizer.model.ranks[self.ids[row]] == rank)

    def built_on(self, id: int) -> Ints:
        """The ranks of the merges that take this token as one of their halves."""
        merges = self.tokenizer.merges
        return ints(np.flatnonzero((merges.left == id) | (merges.right == id)))

    def holding(self, row: int) -> Ints:
        """The rows of the longer tokens whose text holds this row's."""
        text, found = self.plain[self.ids[row]], np.zeros(len(self.plain), bool)
        if text:
            found[containing(self.plain, text)] = True
        return ints(np.flatnonzero(found[self.ids] & (self.lengths > len(text))))

    def cell(self, row: int, field: Field, uses: Counts | None = None) -> Cell:
        id, scores = int(self.ids[row]), self.vocabulary.scores
        if (tokens := self.tokens(field)) is not None:
            return self.tokenizer.token_text(int(tokens[row]))
        match field:
            case Field.RANK:
                return int(self.ranks[row]) if self.ranks[row] >= 0 else None
            case Field.SCRIPT:
                return SCRIPTS[int(self.classes.scripts[id])]
            case Field.KIND:
                return Content(self.classes.contents[id]).label
            case Field.ORIGIN:
                return kind_of(self.tokenizer, id)
            case Field.SCORE:
                return None if scores is None else float(scores[id])
            case Field.BYTES:
                return int(self.lengths[row])
            case Field.USES:
                return None if uses is None else int(uses[row])
        return id

    def report(self, rows: Ints, fields: tuple[Field, ...], uses: Counts | None) -> Table:
        """For export. A spreadsheet reinterprets text, so each token is also given in hexadecimal."""

        def cells(at: int) -> list[Cell]:
            row = int(rows[at])
            return [*(self.cell(row, field, uses) for field in fields), self.plain[self.ids[row]].hex(" ")]

        columns = (*(Column(field.value) for field in fields), Column("Hex"))
        return Table("Merges" if self.of_merges else "Tokens", columns, LazyRows(len(rows), cells))

    def remark(self, row: int) -> str:
        """What is surprising about a row, if anything."""
        if self.of_merges and not self.fires(row):
            return "This merge is never applied: merges of lower rank always take its text first."
        return explainer_for(self.tokenizer).remark(int(self.ids[row]))

    def uses(self, ids: Ints) -> Counts:
        """By row, how often the merge fired to make `ids`, or how often the token is among them."""
        if self.of_merges:
            return explainer_for(self.tokenizer).merge_uses(ids)
        return np.bincount(ids, minlength=len(self.vocabulary))[self.ids]

    def select(
        self, query: Query, uses: Counts, progress: Progress = silent, *, among: Ints | None = None
    ) -> Ints:
        """The rows that `query` asks for, in its order. Given `among`, only those, by default in theirs."""
        found, exact = self._match(query.search, progress) if query.regex else self._search(query.search)
        found = found & self._passes(query, uses)
        rows = np.flatnonzero(found) if among is None else among[found[among]]
        if query.field not in self.fields:
            return ints(rows[np.argsort(~exact[rows], kind="stable")])
        keys = self._keys(query.field, uses)[rows].astype(np.float64)
        return ints(rows[np.argsort(-keys if query.descending else keys, kind="stable")])

    def _passes(self, query: Query, uses: Counts) -> Mask:
        passes = self.lengths >= query.shortest
        if query.longest:
            passes &= self.lengths <= query.longest
        if query.used is not None:
            passes &= (uses > 0) == query.used
        if query.script is not None:
            passes &= self.classes.scripts[self.ids] == SCRIPTS.index(query.script)
        if query.content is not None:
            passes &= self.classes.contents[self.ids] == query.content
        return passes

    def _keys(self, field: Field, uses: Counts) -> NDArray[Any]:
        if (tokens := self.tokens(field)) is not None:
            return self._text_order[tokens]
        if field in (Field.SCRIPT, Field.KIND):
            return (self.classes.scripts if field is Field.SCRIPT else self.classes.contents)[self.ids]
        if field is Field.ORIGIN:
            return 2 * self.vocabulary.kinds[self.ids] + (self.ranks >= 0)
        if field is Field.SCORE and self.vocabulary.scores is not None:
            return self.vocabulary.scores[self.ids]
        plain: dict[Field, NDArray[Any]] = {Field.RANK: self.ranks, Field.ID: self.ids, Field.USES: uses}
        return plain.get(field, self.lengths)

    @cached_property
    def _text_order(self) -> Ints:
        return text_order(self.vocabulary)

    def _match(self, pattern: str, progress: Progress) -> tuple[Mask, Mask]:
        """As `_search`. A pattern that names a marker, such as ^##, is matched against the marked tokens."""
        if not pattern:
            return self._search("")
        model, forms = self.tokenizer.model, self.forms
        markers = model.prefix.decode(), model.suffix.decode(), MARKER, "<0x"
        marked = any(marker and marker in pattern for marker in markers)
        found = (forms.marked_search if marked else forms.plain_search).matches(pattern, progress)
        return found[self.ids], np.zeros(len(self), bool)

    def _search(self, search: str) -> tuple[Mask, Mask]:
        """By row: whether it matches, and whether it is the very thing asked for."""
        if not search:
            return np.ones(len(self), bool), np.zeros(len(self), bool)
        if numbers := _NUMBERS.fullmatch(search):
            values = self.ids if (numbers[1] or "").lower() == "id" else self.ranks
            low, high = (int(number.replace(",", "")) for number in (numbers[3], numbers[4] or numbers[3]))
            found = (values >= low) & (values <= high)
            return found, found
        quoted = len(search) > 2 and search[0] == search[-1] == '"'
        found, exact = self._search_text(search[1:-1] if quoted else search)
        if re.fullmatch(_NUMBER, search):
            number = int(search.replace(",", ""))
            exact |= (self.ids == number) | (self.ranks == number)
        if quoted:
            exact |= self._search_text(search)[1]  # '","' is itself a common token
        return exact if quoted else found | exact, exact

    def _search_text(self, text: str) -> tuple[Mask, Mask]:
        found, exact = np.zeros((2, len(self.vocabulary)), bool)
        typed = utf8(text)[0]
        needles = {typed, unescaped(typed)}
        fold = text.islower()
        other_cases = {utf8(form)[0] for form in (text.upper(), text.title()) if fold and not text.isascii()}
        for vocabulary in {self.vocabulary, self.plain}:
            for needle in needles:
                ids = containing(vocabulary, needle)
                found[ids] = True
                exact[ids[vocabulary.lengths[ids] == len(needle)]] = True
            for needle in needles | other_cases if fold else ():
                found[containing(vocabulary, needle, fold=True)] = True
        return found[self.ids], exact[self.ids]
