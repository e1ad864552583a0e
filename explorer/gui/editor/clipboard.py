"""Copies and pastes exact text, avoiding the Qt and PySide calls that would lose a character."""

import re

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from explorer.base.limits import MB
from explorer.gui.editor.positions import units

LONG_BYTES = 16 * MB  # from here on, a text is copied and pasted as UTF-8, which saves converting it
SURROGATE_SEARCH_CHARS = 4_000_000
_BLOCK_END = re.compile("(\r\n|[\r\n\u2029\ufdd0\ufdd1])")


def exact_mime_data(text: str | bytes) -> QMimeData:
    # Made by Qt: one made in Python crashes the process if the clipboard still holds it when Python ends.
    data = QPlainTextEdit().createMimeDataFromSelection()
    if isinstance(text, bytes):
        if len(text) >= LONG_BYTES and not text.startswith("\ufeff".encode()):
            data.clear()
            data.setData("text/plain", text)
            return data
        text = text.decode()
    data.setText(text)
    if text.startswith(("\ufeff", "\ufffe")) and data.text() != text:  # taken for a byte-order mark
        data.setText(f"\ufeff{text}")
    return data


def long_utf8(source: QMimeData) -> bytes | None:
    """The bytes of a text of `LONG_BYTES` or more; None for a shorter one."""
    kind = "text/plain;charset=utf-8"
    data = source.data(kind if source.hasFormat(kind) else "text/plain")
    return bytes(data.data()) if data.size() >= LONG_BYTES else None


def exact_text(source: QMimeData) -> str:
    text = source.text()
    if len(text) <= SURROGATE_SEARCH_CHARS and source is QApplication.clipboard().mimeData():
        text = _with_lone_surrogates(text)
    # Qt drops a leading U+FEFF when it decodes another program's bytes.
    marked = f"\ufeff{text}".encode(errors="surrogatepass")
    if any(source.data(kind).data() == marked for kind in ("text/plain;charset=utf-8", "text/plain")):
        return f"\ufeff{text}"
    return text


def _with_lone_surrogates(text: str) -> str:
    """PySide silently leaves them out of a string. A widget that Qt pastes into still has them."""
    ruler = QLineEdit(echoMode=QLineEdit.EchoMode.NoEcho, maxLength=2**31 - 1)  # quick: it lays nothing out
    ruler.paste()
    if ruler.cursorPosition() <= units(text):
        return text
    scratch = QPlainTextEdit()
    scratch.paste()
    document = scratch.document()
    parts = _BLOCK_END.split(text)
    if len(parts) == 2 * document.blockCount() - 1:
        for index in range(0, len(parts), 2):
            block = document.findBlockByNumber(index // 2)
            if block.length() - 1 > units(parts[index]):
                places = range(block.position(), block.position() + block.length() - 1)
                parts[index] = "".join(map(document.characterAt, places))
    return "".join(parts)
