"""Files' counts, totalled for each folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class FileCount:
    path: str  # as it was opened
    relative: str  # to the root, with "/" on every system
    tokens: int
    size: int  # bytes of text, as UTF-8
    documents: int
    extracted: bool = False  # from a PDF or Word file


@dataclass(frozen=True)
class Node:
    """A folder or a file. `path` is relative, and "" for the root. The largest child comes first."""

    name: str
    path: str
    tokens: int
    size: int
    files: int
    children: tuple["Node", ...] = ()
    file: FileCount | None = None

    def folders(self) -> list["Node"]:
        """The folders under it, each before its own."""
        inner = (child for child in self.children if child.file is None)
        return [each for child in inner for each in (child, *child.folders())]


def build_tree(name: str, files: Sequence[FileCount], path: str = "") -> Node:
    """The folder at `path`, which holds all these files."""
    prefix = f"{path}/" if path else ""
    children, inside = [], defaultdict(list)
    for file in files:
        first, slash, _ = file.relative[len(prefix) :].partition("/")
        if slash:
            inside[first].append(file)
        else:
            children.append(Node(first, file.relative, file.tokens, file.size, 1, file=file))
    children += [build_tree(folder, own, prefix + folder) for folder, own in inside.items()]
    children.sort(key=lambda child: (-child.tokens, child.name))
    tokens, size = sum(child.tokens for child in children), sum(child.size for child in children)
    return Node(name, path, tokens, size, len(files), tuple(children))


def outside(files: Iterable[FileCount], paths: Iterable[str]) -> tuple[FileCount, ...]:
    """The files that are neither one of these relative paths nor under one."""
    left_out = {path.strip("/") for path in paths}

    def kept(relative: str) -> bool:
        while relative and relative not in left_out:
            relative = relative.rpartition("/")[0]
        return relative not in left_out

    return tuple(file for file in files if kept(file.relative))
