"""Charsets (character encodings): their names, and which one a file is in. chardet does the detecting."""

import codecs
import re
from dataclasses import dataclass

from explorer.base.errors import ExplorerError

CHARSETS = {
    "utf-8": "Unicode",
    "utf-16-le": "Unicode",
    "utf-16-be": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "euc_jp": "Japanese",
    "iso2022_jp": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
    "iso8859-1": "one character for each byte",
}
"""The charsets that menus offer, by Python's names. Any other that Python knows may be named."""

BOMS = {name: "\ufeff".encode(name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")}
SAMPLE_BYTES = 200_000

_TITLES = {"cp932": "Shift JIS", "cp949": "EUC-KR", "euc_jp": "EUC-JP", "iso8859-1": "Latin-1"}
_NEVER_DETECTED = ("utf-7", "hz")  # ordinary ASCII can look like these


class BinaryFile(ExplorerError):
    """The bytes are not text."""


class WrongCharset(ExplorerError):
    """The bytes are not valid in the charset that was named or detected. Another might read them."""


@dataclass(frozen=True)
class Charset:
    """How a file's bytes stand for its text. If it is not `certain`, the user must be told."""

    name: str
    bom: bool = False
    certain: bool = True


def charset_title(charset: str) -> str:
    """The name that people know: "Windows-1252" for "cp1252"."""
    title = re.sub(r"^CP(?=125|874)", "Windows-", charset.upper()).replace("ISO2022_", "ISO-2022-")
    return _TITLES.get(charset) or re.sub(r"-(?=[LB]E$)", " ", title)


def named_charset(charset: str, head: bytes) -> Charset:
    """The charset of this name, with the byte order and mark of a file that begins with `head`."""
    spellings = {charset_title(name).lower(): name for name in CHARSETS}
    try:
        name = codecs.lookup(spellings.get(charset.lower(), charset)).name.removesuffix("-sig")
        # Python also has codecs for other jobs, such as "hex", "idna" and "unicode_escape".
        if not "a".encode(name) or re.search("escape|idna|punycode", name):
            raise LookupError(name)
    except (LookupError, ValueError):
        raise ExplorerError(
            f"There is no text encoding named {charset!r}. Try utf-8, utf-16, cp1252 or latin-1."
        ) from None
    if name in ("utf-16", "utf-32"):  # the name leaves the byte order open
        big = head.startswith(BOMS[f"{name}-be"]) or _detect(head)[0] == f"{name}-be"
        name += "-be" if big else "-le"
        return Charset(name, bom := head.startswith(BOMS[name]), certain=bom or not big)
    return Charset(name, name in BOMS and head.startswith(BOMS[name]))


def detect_charset(file: str, sample: bytes) -> Charset:
    """The charset of a file, from a sample of it. Where chardet names none, it is UTF-8 or not text."""
    name, kind = _detect(sample)
    if name and sample.isascii() and sample.decode(name, "replace") == sample.decode():
        name = "utf-8"  # ASCII, even if it declares a code page
    found = named_charset(name or "utf-8", sample)
    doubtful = name is None or (found.name.startswith(("utf-16", "utf-32")) and not found.bom)
    if kind == "application/pdf" or (doubtful and not _is_text(sample, found.name)):
        raise BinaryFile(f"{file} is a binary file, not text. Extract its text, or name its encoding.")
    return Charset(found.name, found.bom, certain=found.bom or found.name == "utf-8")


def _is_text(sample: bytes, charset: str) -> bool:
    """Whether it decodes, and to hardly any NUL characters. chardet takes some images for UTF-16."""
    try:
        text = codecs.getincrementaldecoder(charset)().decode(sample, final=len(sample) <= SAMPLE_BYTES)
    except UnicodeDecodeError:
        return False
    return text.count("\0") <= (2 if charset == "utf-8" else 0)


def _detect(sample: bytes) -> tuple[str | None, str | None]:
    """Python's name for the charset, and the media type."""
    import chardet

    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER_DETECTED,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"], found["mime_type"]
