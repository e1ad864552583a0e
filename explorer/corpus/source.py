"""`Corpus`: where the documents are, and how to read them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from explorer.base.textfile import PIPED_NAME, STANDARD_INPUT
from explorer.corpus.columns import folded

PATH_LABELS = ("file", "folder")  # what can label or group plain text, which has no columns
_NAMED_PATHS = 3


@dataclass(frozen=True)
class Corpus:
    """Files, folders, and `texts` in memory (as UTF-8).

    A cell of a text column is a document. So is a plain text file, exactly as it is, unless `lines` is set.
    """

    paths: tuple[Path | str, ...] = ()
    column: str | Sequence[str] | None = None
    label: str | None = None  # a column of classes, or one of PATH_LABELS
    lines: bool = False
    charset: str | None = None
    texts: tuple[bytes, ...] = ()
    _: KW_ONLY
    strings: Iterable[str] | None = None  # read once, as the cells of a column
    exact_strings: bool = False  # or else a last line break is not part of one, as with a file's lines
    group: str | None = None  # a column to total by, or one of PATH_LABELS
    gitignore: bool = False
    excludes: tuple[str, ...] = ()  # patterns as in .gitignore, relative to each folder in `paths`
    whole_files: bool = False  # CSV and JSON are plain text too, unless a column is named
    strict: bool = False  # a file in `paths` that cannot be read is an error, and not just listed

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that were named, each once."""
        names = (self.column,) if isinstance(self.column, str) else self.column or ()
        return tuple({folded(name): name for name in names if name}.values())

    def describe(self) -> str:
        """For a title. No folder above the paths is named, as a report may be sent on.

        >>> Corpus(("/home/me/a.csv", "b.csv"), "body", group="lang").describe()
        'a.csv, b.csv, column “body”, by “lang”'
        """
        names = [
            PIPED_NAME if path == STANDARD_INPUT else Path(os.path.abspath(path)).name or path  # noqa: PTH100
            for path in map(str, self.paths[:_NAMED_PATHS])
        ]
        more = f" and {len(self.paths) - len(names):,} more" * (len(self.paths) > len(names))
        parts = [", ".join(names) + more or "the texts"]
        if columns := self.columns:
            parts.append(f"column{'s' * (len(columns) > 1)} {' and '.join(f'“{name}”' for name in columns)}")
        return ", ".join(parts + [f"by “{self.group}”"] * bool(self.group))
