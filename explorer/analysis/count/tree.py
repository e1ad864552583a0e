"""Files' counts, totalled for each folder."""

from collections import defaultdict
from collections.abc import Sequence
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
    files: int
    children: tuple["Node", ...] = ()
    file: FileCount | None = None

    @property
    def slash(self) -> str:
        """What is written after its name."""
        return "/" if self.file is None else ""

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
            children.append(Node(first, file.relative, file.tokens, 1, file=file))
    children += [build_tree(folder, own, prefix + folder) for folder, own in inside.items()]
    children.sort(key=lambda child: (-child.tokens, child.name))
    return Node(name, path, sum(child.tokens for child in children), len(files), tuple(children))


def lineage(path: str) -> list[str]:
    """A relative path, and then each folder above it.

    >>> lineage("src/gui/app.py")
    ['src/gui/app.py', 'src/gui', 'src', '']
    """
    return [path, *lineage(path.rpartition("/")[0])] if path else [""]
