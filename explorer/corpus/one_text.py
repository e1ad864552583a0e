"""One file as one text, for `encode` and the editor: also a PDF, a Word file or a compressed one."""

from contextlib import closing
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.limits import TEXT_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.base.textfile import TextFile, TextStream, read_text
from explorer.core.text import utf8
from explorer.corpus.input_file import InputFile
from explorer.corpus.packing import inner_suffix, is_compressed, unpacked
from explorer.corpus.readers import TableReader, TextReader, reader_by_suffix


def read_one_text(
    path: Path, charset: str | None = None, *, limit: int = TEXT_BYTES, progress: Progress = silent
) -> tuple[TextFile, list[str]]:
    """The text, and notes on how it was got. If there are any, it must never be saved over the file."""
    file = InputFile(path, charset)
    file.ledger.tick = lambda: progress(int(1000 * file.progress), 1000)
    reader = reader_by_suffix(file.suffix)
    if isinstance(reader, TextReader):
        with closing(file):
            data = utf8(reader.extract(file))[0]
        if len(data) > limit:
            raise ExplorerError(f"{path} has over {describe_size(limit)} of text, the limit. Split it.")
        return TextFile(data.decode(), "utf-8", bom=False, certain=True), file.ledger.notes()
    if reader and not reader.is_text:
        raise ExplorerError(f"{path} is a table, not one text. Use `count`, `compare` or the Files tab.")
    if not is_compressed(path):
        return read_text(path, charset, limit=limit), []
    with unpacked(path, file.name, file.ledger.tick, limit) as content:
        return TextStream(file.name, content, charset).read(), [f"Text was unpacked ({path})."]


def is_plain_text(path: Path) -> bool:
    """Whether its type allows that it is plain text, which may be saved over it."""
    reader = reader_by_suffix(inner_suffix(path))
    return not is_compressed(path) and (
        reader is None or (isinstance(reader, TableReader) and reader.is_text)
    )
