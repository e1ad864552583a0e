"""How merges build a token out of smaller ones."""

from dataclasses import dataclass

from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind

MOST_MERGES = 128  # in one tree; a token can be a megabyte long


@dataclass(frozen=True)
class Tree:
    """A token and, if a merge made it, its two halves."""

    id: int
    children: tuple["Tree", ...] = ()
    rank: int = -1  # of the merge that joins the children
    text: str | None = None  # for a symbol that is no token, and so has no spelling to look up
    folded: bool = False  # it has children, but the tree grew too large to hold them


def tree_of(model: BPE, id: int, rank: int | None = None) -> Tree:
    """The merges that really make a token: "lower" is ("lo" + "w") + ("e" + "r").

    `rank` chooses the last merge, where a vocabulary lists several ways to one token.
    """
    nodes = [(id, int(model.ranks[id]) if id < len(model.ranks) else -1)]
    if rank is not None:
        nodes = [(id, rank)]
    # Breadth first, so that it is the finest detail of a huge tree that is folded away.
    first_child: dict[int, int] = {}
    for index, (_, made_by) in enumerate(nodes):
        if made_by >= 0 and len(first_child) < MOST_MERGES:
            merge = model.merges[made_by]
            first_child[index] = len(nodes)
            nodes += [(half, int(model.ranks[half])) for half in (merge.left, merge.right)]
    trees: dict[int, Tree] = {}
    for index, (token, made_by) in reversed(list(enumerate(nodes))):
        child = first_child.get(index)
        children = (trees[child], trees[child + 1]) if child else ()
        trees[index] = Tree(token, children, made_by, folded=made_by >= 0 and not children)
    return trees[0]


def kind_of(tokenizer: Tokenizer, id: int) -> str:
    """Where a token comes from: "base", "merged", "no merge", or its `Kind`, such as "special"."""
    kind, model = Kind(tokenizer.vocabulary.kinds[id]), tokenizer.model
    if kind is not Kind.NORMAL or not isinstance(model, BPE):
        return kind.name.lower()
    if model.ranks[id] >= 0:
        return "merged"
    plain = tokenizer.token_bytes(id)
    symbols = len(plain) if model.byte_level else len(plain.decode(errors="ignore").strip())
    return "base" if symbols <= 1 else "no merge"
