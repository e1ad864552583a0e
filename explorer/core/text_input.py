"""Checks a text that a caller gives, and turns it into the UTF-8 that the C takes."""

from explorer.base.errors import ExplorerError
from explorer.core.text import utf8
from explorer.native.boundary import encoded

MAX_TEXT_BYTES = 2_000_000_000  # offsets are 32-bit


def checked_utf8(text: str | bytes, name: str = "text") -> tuple[bytes, int]:
    """The UTF-8, and how many lone surrogates were replaced. `name` is the argument's, for errors."""
    if isinstance(text, str):
        data, replaced = utf8(text, encoded)
    elif isinstance(text, bytes):
        try:
            text.isascii() or text.decode()
        except UnicodeDecodeError as error:
            raise ExplorerError(
                f"{'The text' if name == 'text' else name} is not UTF-8: byte {text[error.start]:#04x} at "
                f"offset {error.start}. Decode it with its own encoding first."
            ) from None
        data, replaced = text, 0
    else:
        hint = (
            "; encode_batch takes several texts" if name == "text" and isinstance(text, list | tuple) else ""
        )
        raise TypeError(f"{name} must be str or bytes, not {type(text).__name__}{hint}")
    check_text_size(len(data))
    return data, replaced


def check_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise ExplorerError(f"The text is {size:,} bytes. Encode it in parts of under 2 GB.")
