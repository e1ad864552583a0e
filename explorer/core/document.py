"""The exact text being edited, and its history. No Qt and no numpy: the window needs it at launch."""

from collections import deque
from dataclasses import dataclass

from explorer.base.errors import ExplorerError
from explorer.base.limits import EDITOR_BYTES, describe_size
from explorer.core.text import Text, utf8

MAX_UNDO_STEPS = 1_000
MAX_UNDO_BYTES = 2 * EDITOR_BYTES


@dataclass(frozen=True)
class Edit:
    """At byte `start` of `before`, the bytes up to `old_end` gave way to those up to `new_end` of `after`.

    The two texts share all that the edit left alone, so a step is undone at once whatever its size.
    """

    start: int
    old_end: int
    new_end: int
    before: Text
    after: Text
    revision: bool = False  # the text is still the same work, even if every byte was replaced

    @property
    def removed(self) -> range:
        return range(self.start, self.old_end)

    @property
    def inserted(self) -> range:
        return range(self.start, self.new_end)

    def inverse(self) -> "Edit":
        return Edit(self.start, self.new_end, self.old_end, self.after, self.before, self.revision)

    def joined(self, later: "Edit") -> "Edit | None":
        """Both as one step, if `later` goes on typing the same word or erasing in the same place."""
        if self.inserted and not later.removed and later.start == self.new_end:
            typed = later.after.read(later.start, later.new_end)
            if typed.isspace() and not self.after.read(self.new_end - 1, self.new_end).isspace():
                return None
            return Edit(self.start, self.old_end, later.new_end, self.before, later.after)
        if self.inserted or later.inserted or self.start not in (later.start, later.old_end):
            return None
        old_end = later.old_end + len(self.removed)
        return Edit(later.start, old_end, later.start, self.before, later.after)


class Document:
    """Owns the text that is tokenized. Widgets are views of it, since Qt alters what it is given."""

    def __init__(self) -> None:
        self.text = Text.of(b"")
        self.replaced_surrogates = 0  # in the latest insertion
        self._done: deque[Edit] = deque()
        self._undone: list[Edit] = []
        self._history_bytes = 0
        self._typing = False

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def replace(
        self, start: int, end: int, inserted: str | Text, *, typed: bool = False, revision: bool = False
    ) -> Edit:
        """Replace whole characters, from byte `start` to `end`. `typed` edits are undone by the word."""
        data, surrogates = (inserted, 0) if isinstance(inserted, Text) else utf8(inserted)
        size, text = data.size if isinstance(data, Text) else len(data), self.text
        check_size(text.size - (end - start) + size)
        self.replaced_surrogates = surrogates
        after = text.replaced(start, end, data)
        if size == end - start and after.difference(text, quickly=True)[0] == text.size:
            return Edit(start, end, end, text, text)
        edit = Edit(start, end, start + size, text, after, revision)
        self._apply(edit)
        self._undone.clear()
        joined = self._done[-1].joined(edit) if typed and self._typing else None
        if joined:
            self._done.pop()
        self._done.append(joined or edit)
        self._typing = typed
        self._history_bytes += _weight(edit)
        while len(self._done) > MAX_UNDO_STEPS or self._history_bytes > MAX_UNDO_BYTES:
            self._history_bytes -= _weight(self._done.popleft())
        return edit

    def undo(self) -> Edit | None:
        """Take back the last step, and return the edit that did so."""
        if not self._done:
            return None
        edit = self._done.pop()
        self._history_bytes -= _weight(edit)
        self._undone.append(edit)
        self._typing = False
        return self._apply(edit.inverse())

    def redo(self) -> Edit | None:
        if not self._undone:
            return None
        edit = self._undone.pop()
        self._history_bytes += _weight(edit)
        self._done.append(edit)
        return self._apply(edit)

    def forget_history(self) -> None:
        self._done.clear()
        self._undone.clear()
        self._history_bytes = 0
        self._typing = False

    def _apply(self, edit: Edit) -> Edit:
        self.text = edit.after
        return edit


def check_size(size: int) -> None:
    """Refuse a text of `size` bytes if the editor cannot hold it."""
    if size > EDITOR_BYTES:
        raise ExplorerError(
            f"That would be {describe_size(size)} of text, and the editor holds "
            f"{describe_size(EDITOR_BYTES)}. To count a larger text, add it in the Files tab."
        )


def _weight(edit: Edit) -> int:
    return len(edit.removed) + len(edit.inserted)
