"""Which files of a counted tree are wanted, and what those add up to. Nothing is read again."""

from collections import Counter
from collections.abc import Mapping

from explorer.analysis.count.tree import Node, lineage


class Ticks:
    """All is ticked but for `choices`, by relative path. A choice holds for all that is under its path,
    unless a deeper one differs. So a change takes time with the number of choices, and not of files.
    """

    def __init__(self, tree: Node, choices: Mapping[str, bool] | None = None) -> None:
        self.tree = tree
        self._nodes = {node.path: node for node in (tree, *tree.folders())}
        self._nodes |= {child.path: child for node in self._nodes.values() for child in node.children}
        self.choices = dict(choices or {})  # never changed in place; a path may be missing from the tree
        self._add_up()

    def set(self, node: Node, ticked: bool) -> None:
        """Tick or untick a file, or a folder and all that it holds."""
        self.choices = {path: on for path, on in self.choices.items() if node.path not in lineage(path)}
        if ticked != self._is_ticked(node.path):
            self.choices[node.path] = ticked
        self._add_up()

    def tokens(self, node: Node) -> int:
        """The tokens of the ticked files at or under this node."""
        return node.tokens * self._is_ticked(node.path) + self._tokens[node.path]

    def files(self, node: Node) -> int:
        return node.files * self._is_ticked(node.path) + self._files[node.path]

    def left_out(self, node: Node | None = None) -> list[Node]:
        """The fewest folders and files that hold exactly what is unticked."""
        node = node or self.tree
        if (files := self.files(node)) == node.files:
            return []
        return [each for child in node.children for each in self.left_out(child)] if files else [node]

    def _is_ticked(self, path: str) -> bool:
        return next((self.choices[each] for each in lineage(path) if each in self.choices), True)

    def _add_up(self) -> None:
        """What the choices under each folder add to it, or take from it."""
        self._tokens: Counter[str] = Counter()
        self._files: Counter[str] = Counter()
        for path, ticked in self.choices.items():
            if (node := self._nodes.get(path)) and (folders := lineage(path)[1:]):
                sign = ticked - self._is_ticked(folders[0])
                for folder in folders:
                    self._tokens[folder] += sign * node.tokens
                    self._files[folder] += sign * node.files
