"""Ranks tokens by how little training seems to have moved their embedding rows (Land and Bartolo, 2024).

In a model whose output layer shares the embedding, training pushes the rows of all the tokens that it never
sees in one direction. So a row that points the way of rows known to be unseen is suspect. In a model with an
output layer of its own, an unseen token's input row is only ever shrunk by weight decay, so a short row is.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.chat.template_sources import named_templates
from explorer.analysis.vocabulary.audit import dead_tokens
from explorer.analysis.vocabulary.audit.embeddings import Embedding, Matrix, find_embedding
from explorer.analysis.vocabulary.audit.findings import NEVER_IN_UTF8, byte_tokens
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.analysis.vocabulary.token_classes import Content
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Column, LazyRows, Table
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints, ints

CAVEAT = "This is a ranking, not a verdict: to confirm a suspect, ask the model to repeat it."
LISTED_SHARE = 0.02
_FEWEST_LISTED = 100
_FEWEST_UNSEEN = 3
_PADDING = 1024  # more spare rows than this are not there to round the size


@dataclass(frozen=True, eq=False)
class Ranking:
    """`scores` are by id, and NaN for an id with no row. The lower, the more suspect."""

    table: VocabularyTable
    embedding: Embedding
    scores: NDArray[np.float32]
    order: Ints  # every token that is ranked, the most suspect first
    unseen: Ints  # the ids that a tied model's rows were measured from
    method: str
    warnings: tuple[str, ...]

    @property
    def suspects(self) -> Ints:
        return self.order[: max(_FEWEST_LISTED, int(LISTED_SHARE * len(self.order)))]

    @property
    def measure(self) -> str:
        return "Cosine distance" if self.embedding.tied else "Row length"

    @property
    def median(self) -> float:
        return float(self.scores[self.order[len(self.order) // 2]])

    @property
    def notes(self) -> list[str]:
        matrix, embedding = self.embedding.matrix, self.embedding
        source = (
            f"From {matrix.name} in {matrix.file.name}, {matrix.rows:,} × {matrix.width:,}, "
            f"{'tied' if embedding.tied else 'not tied'} to the output layer ({embedding.evidence})."
        )
        others = [f"Not read: {', '.join(embedding.others[:3])}."] if embedding.others else []
        left_out = "Special tokens, placeholders, single bytes and parts of characters are not ranked."
        return [self.method, source, *others, left_out]

    def report(self, ids: Ints) -> Table:
        """A table of these tokens, which must be the start of `order`."""

        def cells(at: int) -> list[Cell]:
            id = int(ids[at])
            return [self.table.tokenizer.token_text(id), id, at + 1, float(self.scores[id])]

        score = Column(self.measure, ".4f", f"The lower, the more suspect. The median is {self.median:.4f}")
        columns = Column("Token"), Column("Id", "d"), Column("Place", ","), score
        return Table("Most likely to be under-trained", columns, LazyRows(len(ids), cells))

    def as_json(self) -> dict[str, Any]:
        matrix = self.embedding.matrix
        return {
            "file": str(matrix.file),
            "tensor": matrix.name,
            "rows": matrix.rows,
            "width": matrix.width,
            "tied": self.embedding.tied,
            "measure": self.measure.lower(),
            "scores": self.scores[self.suspects].tolist(),
            "median": self.median,
            "unseen": self.unseen.tolist(),
        }


def rank_tokens(
    table: VocabularyTable, weights: Path, tensor: str | None = None, progress: Progress = silent
) -> Ranking:
    embedding = find_embedding(weights, tensor)
    matrix, size = embedding.matrix, len(table.vocabulary)
    unseen, direction, warnings = ints([]), None, _size_warnings(matrix, size)
    method = "Rows are ranked by their length, as weight decay shrinks those that training never uses."
    if embedding.tied:
        unseen, source = _unseen(table, matrix.rows)
        direction = _mean_row(matrix, unseen, progress)
        method = f"Rows are ranked by their cosine distance from the mean of {source}."
        if not len(unseen):
            warnings.append("No token is known to be unseen in training, so this ranking is a weak one.")
    scores = np.full(max(size, matrix.rows), np.nan, np.float32)
    for first, block in matrix.blocks():
        progress(matrix.size + first * matrix.size // matrix.rows, 2 * matrix.size)
        scores[first : first + len(block)] = _scores(block, direction)
    ids = ints(np.setdiff1d(_ranked(table), unseen))
    if broken := np.count_nonzero(~np.isfinite(scores[ids[ids < matrix.rows]])):
        warnings.append(f"{counted(int(broken), 'row')} with NaN or infinity cannot be ranked.")
    ids = ids[np.isfinite(scores[ids])]
    if not len(ids):
        raise ExplorerError(
            f"{matrix.name} has no usable row for an ordinary token of {table.tokenizer.label}. "
            "Check that the weights are this vocabulary's."
        )
    order = ids[np.argsort(scores[ids], kind="stable")]
    return Ranking(table, embedding, scores[:size], order, unseen, method, tuple(warnings))


def _ranked(table: VocabularyTable) -> Ints:
    """The tokens to rank. Those that are rare by design are left out, as they would crowd out the rest."""
    ids = table.ids[~np.isin(table.classes.contents[table.ids], [Content.SPECIAL, Content.PARTIAL])]
    return ints(np.setdiff1d(ids, list(byte_tokens(table).values())))


def _size_warnings(matrix: Matrix, size: int) -> list[str]:
    sizes = f"The embedding has {matrix.rows:,} rows, and the vocabulary {size:,} ids"
    if matrix.rows < size:
        return [
            f"{sizes}: the model fails on ids from {matrix.rows:,} up, which are not ranked. "
            "Resize the embedding, or check that these weights are this vocabulary's."
        ]
    if matrix.rows > size + _PADDING:
        return [
            f"{sizes}. That is more than the usual padding: check that these weights are this vocabulary's."
        ]
    return [f"{sizes}. The rest are probably padding, which has no text."] if matrix.rows > size else []


def _unseen(table: VocabularyTable, rows: int) -> tuple[Ints, str]:
    """The surest tokens that training cannot have seen, and what they are."""
    tokenizer, bytes_ = table.tokenizer, byte_tokens(table)
    written = " ".join([*named_templates(tokenizer).values(), *tokenizer.roles.values()])
    special = table.ids[table.vocabulary.kinds[table.ids] == Kind.SPECIAL].tolist()
    framing = {*tokenizer.template.before, *tokenizer.template.after, *tokenizer.stop_ids}
    candidates = {
        "bytes that UTF-8 never uses": [bytes_[byte] for byte in NEVER_IN_UTF8 if byte in bytes_],
        "reserved placeholders": table.classes.placeholders.tolist(),
        "rows that have no token": [
            *np.flatnonzero(table.vocabulary.kinds == Kind.ABSENT),
            *range(len(table.vocabulary), rows),
        ],
        "tokens that no merge reaches": []
        if tokenizer.model.whole_piece
        else dead_tokens.unreachable(table).tolist(),
        "special tokens that have no role, which training has probably not seen": [
            id for id in special if id not in framing and tokenizer.token_text(id) not in written
        ],
    }
    for source, ids in candidates.items():
        if len(kept := [id for id in ids if id < rows]) >= _FEWEST_UNSEEN:
            return ints(sorted(kept)), f"the {len(kept):,} {source}"
    return ints([]), "all rows"


def _mean_row(matrix: Matrix, ids: Ints, progress: Progress) -> NDArray[np.float32]:
    """The mean of these rows, or of all if none is given, scaled to length 1."""
    total, chosen = np.zeros(matrix.width), np.full(matrix.rows, not len(ids))
    chosen[ids] = True
    for first, block in matrix.blocks():
        progress(first * matrix.size // matrix.rows, 2 * matrix.size)
        rows = block[chosen[first : first + len(block)]]
        total += rows[np.isfinite(rows).all(axis=1)].sum(axis=0, dtype=np.float64)
        if not chosen[first + len(block) :].any():
            break
    return (total / (np.linalg.norm(total) or 1)).astype(np.float32)


def _scores(block: NDArray[np.float32], direction: NDArray[np.float32] | None) -> NDArray[np.float32]:
    """A row of zeros was never trained, and so has distance 0."""
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
        if direction is None:
            return np.asarray(lengths)
        return np.where(lengths == 0, 0, 1 - np.einsum("ij,j->i", block, direction) / lengths)
