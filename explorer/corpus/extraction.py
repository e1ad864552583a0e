"""The text of PDF and Word files. Each function also remarks that it is extracted, and what it lacks."""

import logging

from explorer.base.errors import ExplorerError
from explorer.corpus.input_file import InputFile
from explorer.corpus.packing import check_office_file, check_unpacked, damage_errors, encrypted

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Text that Word does not show: moved away, deleted, or a second copy of a text box for older programs.
_UNSHOWN = (f"{_WORD}moveFrom", f"{_WORD}del", "{*}Fallback")

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # else each flaw that it mends is printed


def pdf_text(file: InputFile) -> str:
    """The pages' text, with a line break between pages."""
    import pypdf

    pages: list[str] = []
    size, length = file.size, 0
    with damage_errors(file.name, "a PDF"):
        try:
            for page in (all_pages := pypdf.PdfReader(file.binary).pages):
                pages.append(page.extract_text())
                check_unpacked(file.name, size, length := length + len(pages[-1]))
                file.share_read = len(pages) / len(all_pages)
                file.ledger.tick()
        except pypdf.errors.FileNotDecryptedError:
            raise encrypted(file.name) from None
        except pypdf.errors.LimitReachedError as error:
            raise ExplorerError(
                f"{file.name} unpacks past the limit for a PDF ({error}). Split it."
            ) from None
    blank = sum(not page.strip() for page in pages)
    if blank == len(pages):
        raise ExplorerError(f"{file.name} has no text: its pages may be scans. Run OCR on it first.")
    file.remark("Text was extracted from a PDF; another program may extract it differently")
    if blank:
        file.remark("Some pages of a PDF have no text, and may be scans")
    return "\n".join(pages)


def word_text(file: InputFile) -> str:
    """The body with its tables and text boxes, a paragraph a line, as if tracked changes were accepted."""
    import docx

    with damage_errors(file.name, "a Word file"):
        check_office_file(file.name, file.binary)
        body = docx.Document(file.binary).element.body
        for unshown in list(body.iter(*_UNSHOWN)):
            unshown.getparent().remove(unshown)
        # Not `Paragraph.text`, which passes over tracked insertions and the content of form fields.
        paragraphs: dict[object, list[str]] = {each: [] for each in body.iter(f"{_WORD}p")}
        for run in body.iter(f"{_WORD}r"):
            paragraphs.setdefault(next(run.iterancestors(f"{_WORD}p"), run), []).append(run.text)
    text = "\n".join(map("".join, paragraphs.values()))
    if not text.strip():
        raise ExplorerError(f"{file.name} has no text in its body. If it holds scans, run OCR on it first.")
    file.remark("Text was extracted from a Word file, without headers, footers, footnotes and comments")
    return text
