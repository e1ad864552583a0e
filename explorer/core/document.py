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
    """At byte `start`, `removed` gave way to `inserted`."""

    start: int
    removed: bytes
    inserted: bytes

    @property
    def old_end(self) -> int:
        return self.start + len(self.removed)

    @property
    def new_end(self) -> int:
        return self.start + len(self.inserted)

    def inverse(self) -> "Edit":
        return Edit(self.start, self.inserted, self.removed)

    def joined(self, later: "Edit") -> "Edit | None":
        """Both as one step, if `later` goes on typing the same word or erasing in the same place."""
        if self.inserted and not later.removed and later.start == self.new_end:
            if later.inserted.isspace() and not self.inserted[-1:].isspace():
                return None
            return Edit(self.start, self.removed, self.inserted + later.inserted)
        if self.inserted or later.inserted:
            return None
        if later.old_end == self.start:
            return Edit(later.start, later.removed + self.removed, b"")
        return Edit(self.start, self.removed + later.removed, b"") if later.start == self.start else None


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

    def replace(self, start: int, end: int, inserted: str, *, typed: bool = False) -> Edit:
        """Replace whole characters, from byte `start` to `end`. `typed` edits are undone by the word."""
        data, surrogates = utf8(inserted)
        check_size(self.text.size - (end - start) + len(data))
        self.replaced_surrogates = surrogates
        edit = Edit(start, self.text.read(start, end), data)
        if edit.removed == edit.inserted:
            return edit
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
        self.text = self.text.replaced(edit.start, edit.old_end, edit.inserted)
        return edit


def check_size(size: int) -> None:
    """Refuse a text of `size` bytes if the editor cannot hold it."""
    if size > EDITOR_BYTES:
        raise ExplorerError(
            f"That would be {describe_size(size)} of text, and the editor holds "
            f"{describe_size(EDITOR_BYTES)}. To count a larger text, add it as a corpus in Compare."
        )


def _weight(edit: Edit) -> int:
    return len(edit.removed) + len(edit.inserted)
