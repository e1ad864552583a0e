"""Texts that are kept to be compared: the pinned copy of the user's text, or a file."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from explorer.base.limits import MB, describe_size
from explorer.core.text import Text, utf8
from explorer.gui.state.workspace import Slot, Workspace

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

STORED_BYTES = 2 * MB  # a longer pinned text does not come back after a restart
_DRAFT = "pin"


class KeptText(Workspace):
    """A read-only text under the vocabulary A and the options of `main`. `name` is "" while there is none."""

    changed = Signal()

    def __init__(self, main: Workspace, parent: QObject) -> None:
        super().__init__(parent, sharing=main)
        self.main, self.name, self.note = main, "", ""
        main.encoding_changed.connect(self._follow)
        main.tab_changed.connect(self.tab_changed)

    def keep(self, text: Text, name: str, note: str = "") -> None:
        """`note` says how a file was read, if that could bear on its count."""
        self.name, self.note = name, note
        self.set_read_only_text(text, f"{name} is only shown here, and cannot be edited.")
        self._follow()
        self.changed.emit()

    def drop(self) -> None:
        self.keep(Text.of(b""), "")

    def _follow(self) -> None:
        self.set_options(self.main.options)
        tokenizer = self.main.tokenizer(Slot.A)
        if tokenizer and tokenizer is not self.tokenizer(Slot.A):
            self.set_vocabulary(Slot.A, tokenizer)


class Pin(KeptText):
    """The version of the user's text that edits are measured against. It is stored with the drafts."""

    @classmethod
    def of(cls, main: Workspace) -> "Pin":
        """A workspace has one, made when it is first asked for."""
        return main.findChild(cls) or cls(main)

    def __init__(self, main: Workspace) -> None:
        super().__init__(main, main)
        match main.drafts.get(_DRAFT, {}):
            case {"text": str(text), "name": str(name), "note": str(note)} if name:
                self.keep(Text.of(utf8(text)[0]), name, note)
        self.changed.connect(self._store)

    def pin_text(self) -> None:
        self.keep(self.main.text, "The pinned text")

    def _store(self) -> None:
        fits = self.text.size <= STORED_BYTES
        stored = {"text": self.text.string(), "name": self.name, "note": self.note} if fits else {}
        self.drafts.set(_DRAFT, stored if self.name else {})
        if not fits:
            self.notify(f"A pinned text of over {describe_size(STORED_BYTES)} is not kept after closing.")


def encodings_of(before: Workspace, after: Workspace) -> "tuple[LiveEncoding, LiveEncoding] | None":
    """None unless both are current, and of the same vocabulary and options."""
    old, new = before.encoding(Slot.A), after.encoding(Slot.A)
    if old is None or new is None or old.tokenizer is not new.tokenizer or before.options != after.options:
        return None
    return old, new
