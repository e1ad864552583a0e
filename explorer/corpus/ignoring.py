"""Which files a walk leaves out: `.gitignore` files and the user's excludes. pathspec does the matching."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError

IGNORED, EXCLUDED = "ignored by .gitignore", "excluded"


@dataclass(frozen=True)
class _Patterns:
    spec: Any
    prefix: str = ""  # the way from where the patterns stand to the folder being listed

    def verdict(self, name: str) -> bool | None:
        """True to leave out, False to keep, and None where no pattern speaks of it."""
        verdict: bool | None = self.spec.check_file(self.prefix + name).include
        return verdict

    def inside(self, folder: str) -> "_Patterns":
        return replace(self, prefix=f"{self.prefix}{folder}/")


def _compiled(lines: Sequence[str]) -> Any:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


@dataclass(frozen=True)
class Rules:
    """The rules in force in one folder."""

    _excludes: tuple[_Patterns, ...] = ()
    _ignores: tuple[_Patterns, ...] = ()  # the deepest first, as it overrides the others

    @classmethod
    def excluding(cls, patterns: Sequence[str]) -> "Rules":
        try:
            tidy = [f"/{each[2:]}" if each.startswith("./") else each for each in patterns]
            return cls((_Patterns(_compiled(tidy)),) if tidy else ())
        except ValueError as error:
            raise ExplorerError(f"{error}. Write an exclude as in .gitignore, such as *.lock.") from None

    def reason(self, name: str, is_folder: bool) -> str:
        """Why this entry of the folder is left out; empty if it is not."""
        name += "/" * is_folder
        if any(each.verdict(name) for each in self._excludes):
            return EXCLUDED
        verdicts = (each.verdict(name) for each in self._ignores)
        return IGNORED if next((verdict for verdict in verdicts if verdict is not None), False) else ""

    def inside(self, folder: str) -> "Rules":
        return Rules(
            *(tuple(each.inside(folder) for each in kind) for kind in (self._excludes, self._ignores))
        )

    def with_file(self, path: Path) -> "Rules":
        """With the patterns of this folder's ignore file, if it has one."""
        if not path.is_file():
            return self
        lines = []
        for line in path.read_text("utf-8-sig", "surrogateescape").splitlines():
            with suppress(ValueError):  # git passes over a malformed pattern too
                _compiled([line])
                lines.append(line)
        return replace(self, _ignores=(_Patterns(_compiled(lines)), *self._ignores))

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
