"""How merges build a token out of smaller ones."""

from dataclasses import dataclass

from explorer.core.models import Model

MOST_MERGES = 128  # in one tree; a token can be a megabyte long


@dataclass(frozen=True)
class Tree:
    """A token and, if a merge made it, its two halves."""

    id: int
    children: tuple["Tree", ...] = ()
    rank: int = -1  # of the merge that joins the children
    text: str | None = None  # for a symbol that is no token, and so has no spelling to look up
    folded: bool = False  # it has children, but the tree grew too large to hold them


def tree_of(model: Model, id: int, rank: int | None = None) -> Tree:
    """The merges that really make a token: "lower" is ("lo" + "w") + ("e" + "r").

    `rank` chooses the last merge, where a vocabulary lists several ways to one token.
    """
    if rank is None:
        rank = int(model.ranks[id]) if id < len(model.ranks) else -1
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
