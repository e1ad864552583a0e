"""The table that gives each algorithm its `Explainer`."""

from typing import Any

from explorer.analysis.explain.bpe import BPEExplainer
from explorer.analysis.explain.explainer import Explainer, Walk
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.analysis.explain.unigram import UnigramExplainer
from explorer.analysis.explain.wordlevel import WordLevelExplainer
from explorer.analysis.explain.wordpiece import WordPieceExplainer
from explorer.core.marks import Mark
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind

_EXPLAINERS: dict[str, type[Explainer[Any]]] = {
    "Byte-level BPE": BPEExplainer,
    "Character-level BPE": BPEExplainer,
    "SentencePiece BPE": BPEExplainer,
    "One token a byte": BPEExplainer,  # BPE before its first merge
    "WordPiece": WordPieceExplainer,
    "WordLevel": WordLevelExplainer,
    "Unigram": UnigramExplainer,
}


def explainer_for(tokenizer: Tokenizer) -> Explainer[Any]:
    return _EXPLAINERS.get(tokenizer.model.algorithm, Explainer)(tokenizer, tokenizer.model)


def walk(pieces: PieceIndex, token: int) -> Walk:
    """How the piece that holds a token came to be split. The encoding must not be a sampled one."""
    encoding = pieces.encoding
    if encoding.marks[token] & int(Mark.ADDED | Mark.TEMPLATE):
        whole = " is a special or added token. It is put in whole, so there are no steps to take."
        return Walk.single(pieces, token, encoding.ids.item(token), whole)
    return explainer_for(encoding.tokenizer).walk(pieces, token)


def kind_of(tokenizer: Tokenizer, id: int) -> str:
    """Where a token comes from: "base", "merged", "no merge", or its `Kind`, such as "special"."""
    kind = Kind(tokenizer.vocabulary.kinds[id])
    return explainer_for(tokenizer).origin(id) if kind is Kind.NORMAL else kind.name.lower()
