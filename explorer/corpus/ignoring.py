"""Which files a walk leaves out: `.gitignore` files and the user's excludes. pathspec does the matching."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError

IGNORED, EXCLUDED = "ignored by .gitignore", "excluded"


@dataclass(frozen=True)
class _Patterns:
    """Each pattern, last first, with whether it is for folders only."""

    patterns: tuple[tuple[Any, bool], ...]
    prefix: str = ""  # the way from where the patterns stand to the folder being listed

    @classmethod
    def of(cls, lines: Sequence[str], *, strict: bool = False) -> "_Patterns":
        from pathspec import GitIgnoreSpec

        patterns = []
        for line in reversed(lines):
            folders_only = line.rstrip(" ").endswith("/")
            try:
                spec = GitIgnoreSpec.from_lines(
                    [line.rstrip(" ")[:-1] if folders_only else line], backend="simple"
                )
            except ValueError:  # git passes over a malformed pattern
                if strict:
                    raise ExplorerError(
                        f"{line!r} is no pattern. Write it as in .gitignore: *.lock"
                    ) from None
                continue
            patterns += [(each, folders_only) for each in spec.patterns if each.include is not None]
        return cls(tuple(patterns))

    def verdict(self, name: str, is_folder: bool) -> bool | None:
        """True to leave out, False to keep, and None where no pattern speaks of it."""
        for pattern, folders_only in self.patterns:
            match = pattern.regex.search(self.prefix + name) if is_folder or not folders_only else None
            # pathspec's one group marks a match of a folder above. That had its own verdict, perhaps from
            # another file, so as in git it has no say here.
            if match and match.lastgroup is None:
                return bool(pattern.include)
        return None

    def inside(self, folder: str) -> "_Patterns":
        return replace(self, prefix=f"{self.prefix}{folder}/")


@dataclass(frozen=True)
class Rules:
    """The rules in force in one folder."""

    _excludes: tuple[_Patterns, ...] = ()
    _ignores: tuple[_Patterns, ...] = ()  # the deepest first, as it overrides the others

    @classmethod
    def excluding(cls, patterns: Sequence[str]) -> "Rules":
        tidy = [each.removeprefix(".") if each.startswith("./") else each for each in patterns]
        return cls((_Patterns.of(tidy, strict=True),) if tidy else ())

    def reason(self, name: str, is_folder: bool) -> str:
        """Why this entry of the folder is left out; empty if it is not."""
        if any(each.verdict(name, is_folder) for each in self._excludes):
            return EXCLUDED
        verdicts = (each.verdict(name, is_folder) for each in self._ignores)
        return IGNORED if next((verdict for verdict in verdicts if verdict is not None), False) else ""

    def reason_for_path(self, path: Path) -> str:
        """The same for a file some folders down."""
        *folders, name = path.parts or ("",)
        rules = self
        for folder in folders:
            if reason := rules.reason(folder, True):
                return reason
            rules = rules.inside(folder)
        return rules.reason(name, False)

    def inside(self, folder: str) -> "Rules":
        return Rules(
            *(tuple(each.inside(folder) for each in kind) for kind in (self._excludes, self._ignores))
        )

    def with_file(self, path: Path) -> "Rules":
        """With the patterns of this folder's ignore file, if it has one."""
        if not path.is_file():
            return self
        lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
        return replace(self, _ignores=(_Patterns.of(lines), *self._ignores))

    def with_repository(self, folder: Path) -> "Rules":
        """With the patterns that reach this folder from above it in its repository, if it is in one.

        A folder that they ignore was named all the same, so they do not apply inside it.
        """
        root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        if root is None or not folder.is_dir():
            return self
        rules = Rules().with_file(root / ".git" / "info" / "exclude")
        for name in folder.relative_to(root).parts:
            rules, root = rules.with_file(root / ".gitignore"), root / name
            rules = Rules() if rules.reason(name, True) else rules.inside(name)
        return replace(self, _ignores=rules._ignores)
