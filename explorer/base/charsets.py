"""Tell from bytes which character encoding they are in, and whether that is known or only guessed."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass

from explorer.base.errors import ExplorerError

ENCODINGS = {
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
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
    "iso8859-1": "one character for each byte",
}
"""The encodings worth a place in a menu, by Python's names. Any other that Python knows may be asked for."""

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
BOMS = {name: "\ufeff".encode(name) for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")}
HEAD_BYTES = 1 << 16

# Windows' Korean page is never guessed: its additions to EUC-KR accept almost any Shift JIS text.
_LEGACY = [name.replace("cp949", "euc_kr") for name in ENCODINGS if not name.startswith(("utf", "iso"))]
_TITLES = {"cp932": "Shift JIS", "cp949": "EUC-KR", "euc_jp": "EUC-JP", "iso8859-1": "Latin-1"}
_SIGNATURES = {
    b"%PDF-": "a PDF document",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "a gzip archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"PAR1\x15": "a Parquet table",
}
# The accented letters of each language that is written in a Latin code page.
_ACCENTS = {
    "cp1252": "àâæçéèêëîïôœùûüÿ äöüß áéíñóúü¿¡ áàâãçéêíóôõú àèéìòù åäöé æøåé áðéíóúýþæö àçèéíïòóúü",
    "cp1250": "ąćęłńóśźż áčďéěíňóřšťúůýž áäčďéíĺľňóôŕšťúýž áéíóöőúüű ăâîşţ čćđšž",
    "cp1254": "çğıİöşüâîû",
    "cp1257": "ąčęėįšųūž āčēģīķļņšūž",
}
_PUNCTUATION = "\u00a0‘’‚“”„«»–—…•·€£¥¢©®™°±×÷§¶²³½¼¾µºª´"
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class BinaryFile(ExplorerError):
    """The bytes are not text."""


class WrongEncoding(ExplorerError):
    """The bytes are not valid in the encoding that was named or found. Another might read them."""


@dataclass(frozen=True)
class Charset:
    """How a file's bytes stand for its text."""

    encoding: str
    bom: bool = False
    certain: bool = True


def encoding_title(encoding: str) -> str:
    """The name that people know: "Windows-1252" for "cp1252"."""
    title = re.sub(r"^CP(?=125|874)", "Windows-", encoding.upper())
    return _TITLES.get(encoding) or re.sub(r"-(?=[LB]E$)", " ", title)


def named_charset(encoding: str, head: bytes) -> Charset:
    """The encoding that the user asked for, with the byte order and mark that `head` shows."""
    spellings = {encoding_title(name).lower(): name for name in ENCODINGS}
    try:
        name = codecs.lookup(spellings.get(encoding.lower(), encoding)).name.removesuffix("-sig")
        # Python also has codecs for other jobs, such as "hex", "idna" and "unicode_escape".
        if not "a".encode(name) or re.search("escape|idna|punycode", name):
            raise LookupError(name)
    except (LookupError, ValueError):
        raise ExplorerError(
            f"There is no text encoding named {encoding!r}. Try utf-8, utf-16, cp1252 or latin-1."
        ) from None
    if name in ("utf-16", "utf-32"):
        big = head.startswith(BOMS[f"{name}-be"]) or _unmarked_utf16(head) == "utf-16-be"
        name += "-be" if big else "-le"
    return Charset(name, name in BOMS and head.startswith(BOMS[name]))


def detect_charset(name: str, head: bytes, blocks: Iterable[bytes]) -> Charset:
    """The encoding of the file `name`, which begins with `head`. `blocks`, its bytes, are read if needed."""
    for encoding, bom in BOMS.items():
        if head.startswith(bom):
            return Charset(encoding, bom=True)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise BinaryFile(f"{name} is a binary file ({kind}), not text. Extract its text first.")
    if utf16 := _unmarked_utf16(head):
        return Charset(utf16, certain=False)
    unusual = len(_CONTROLS.findall(head))
    binary = BinaryFile(f"{name} is a binary file, not text. To read it all the same, name its encoding.")
    if b"\0" in head and unusual > max(2, len(head) // 100):
        raise binary
    wide, sample = _first_invalid(blocks)
    if not sample:
        return Charset("utf-8")
    if b"\0" in head or unusual > max(2, len(head) // 100):
        raise binary
    # Legacy text seldom forms UTF-8 sequences by chance. Read as a code page, a UTF-8 file with one bad
    # byte would come out wrong everywhere; read as UTF-8, it fails with that byte's offset.
    broken = sample.decode("utf-8", "replace").count("\ufffd")
    if wide + _non_ascii(sample.decode("utf-8", "ignore")) > 2 * broken:
        return Charset("utf-8")
    return Charset(_guess_code_page(sample), certain=False)


def _non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _first_invalid(blocks: Iterable[bytes]) -> tuple[int, bytes]:
    """How many non-ASCII characters precede the first fault in the UTF-8, and the lines from there on."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    wide = 0
    try:
        for block in blocks:
            wide += _non_ascii(decoder.decode(block))
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        data = error.object
        start = max(data.rfind(b"\n", 0, error.start) + 1, error.start - 1024)
        sample = data[start : start + HEAD_BYTES]
        if start + HEAD_BYTES < len(data):  # do not end inside a character
            sample = sample[: sample.rfind(b"\n") + 1] or sample
        return wide + _non_ascii(data[:start].decode("utf-8", "ignore")), sample
    return wide, b""


def _unmarked_utf16(head: bytes) -> str | None:
    """UTF-16 shows in its high bytes: ASCII makes zeros, and an alphabet repeats one other low value."""
    controls = len(_CONTROLS.findall(head))
    if len(head) % 2 or not controls:
        return None
    # Ideographs have all sorts of high bytes, but a tenth of their low ones look like control characters.
    ideographic = (
        controls > len(head) / 40 and (len(head) > 40 or 0 in head) and bool(_first_invalid([head])[1])
    )
    found = []
    for encoding, high in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeDecodeError:
            continue
        odd = sum(not (character.isprintable() or character.isspace()) for character in text)
        zeros = high.count(0)
        alphabetic = zeros + max(map(high.count, range(1, 0x20))) > 0.7 * len(high) and (
            zeros or len(high) > 3
        )
        if odd <= len(text) // 20 and (alphabetic or ideographic):
            found.append((sum(map(text.count, " \n")), zeros, -len(set(high)), encoding))
    return max(found)[-1] if found else None


def _guess_code_page(sample: bytes) -> str:
    if latin := _latin_code_page(sample):
        return latin
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_LEGACY, preemptive_behaviour=False).best()
    return codecs.lookup(best.encoding).name.replace("euc_kr", "cp949") if best else "iso8859-1"


def _latin_code_page(sample: bytes) -> str | None:
    """For accents scattered among ASCII letters, which charset-normalizer often gives to the wrong page.

    Western text is by far the commonest. Another page is chosen only if it makes them one language's letters.
    """
    high = sample.translate(None, bytes(range(128)))
    if len(re.findall(rb"[\x80-\xff]{4}", sample)) * 20 > len(high):
        return None

    def fit(page: str, letters: str) -> float:
        allowed = set(letters + letters.upper() + _PUNCTUATION)
        return sum(character in allowed for character in high.decode(page, "replace")) / len(high)

    fits = {page: max(fit(page, letters) for letters in _ACCENTS[page].split()) for page in _ACCENTS}
    best = max(fits, key=fits.__getitem__)
    if fits[best] < 0.98 or len(set(high)) < 3:
        best = "cp1252" if fit("cp1252", _ACCENTS["cp1252"]) >= 0.7 else ""
    return best if best and "\ufffd" not in high.decode(best, "replace") else None
