"""JSON Lines, and a JSON array of objects.

A large file of UTF-8 with an object on each line is divided into sections, and pyarrow parses their blocks.
A block with anything irregular in it, and any other file, goes through `json` line by line, which can say
what is wrong with each. Both ways give the same documents.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from threading import Lock
from typing import Any

import numpy as np

from explorer.base.charsets import named_charset
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, describe_size
from explorer.base.storage import disk_errors
from explorer.corpus import fields
from explorer.corpus.batch import BATCH_BYTES, DocumentBatch
from explorer.corpus.columns import find_column, no_such_column
from explorer.corpus.fields import Row
from explorer.corpus.input_file import PART_BYTES, InputFile, Record, Section
from explorer.corpus.ledger import Ledger
from explorer.native.threads import in_order

MAX_ARRAY_CHARACTERS = 200 * MB  # an array cannot be streamed
SAMPLED = 100  # the fields of this many records are the file's columns
SMALL_BYTES = 1 << 20  # `json` reads such a file in less time than pyarrow takes to load
_ITEM = re.compile(r"[^\s,]")
_OBJECT_FIRST = re.compile(rb'(\xef\xbb\xbf)?\s*\{ *"')
_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is common, and harmless


def recognizes(start: str, column: str) -> bool:
    return start.lstrip().startswith(('{"', '[{"'))


def columns(file: InputFile) -> list[str]:
    return list(fields.all_fields(islice(_objects(file.name, file.text.lines(), Ledger()), SAMPLED)))


def read(file: InputFile) -> Iterator[Record | DocumentBatch]:
    divisible = file.section is None and file.path.is_file() and file.size > SMALL_BYTES
    if own := [file.section] if file.section else sections(file) if divisible else []:
        yield from _read_sections(file, own)
        return
    rows = _objects(file.name, file.text.lines(), file.ledger)
    if not (sample := list(islice(rows, SAMPLED))):
        return
    known, found = fields.all_fields(sample), set[str]()
    wanted = file.columns or (_chosen(file, known),)
    yield from fields.records(file, chain(sample, rows), wanted, found)
    for name in filter(None, (*wanted, file.label, file.group)):
        if name not in found:
            raise no_such_column(file.name, list(known), name)


def _chosen(file: InputFile, known: dict[str, Any]) -> str:
    chats = [name for name, value in known.items() if fields.is_messages(value)]
    texts = fields.without_id([name for name, value in known.items() if isinstance(value, str)], chats)
    if texts == ["text"] or (len(texts) == 1 and fields.MESSAGES not in chats):  # as in the first release
        for name in chats:
            file.remark(f"The column {name!r} holds chats, and was not read. To count those, name it")
        chats = []
    return fields.choose_column(file, texts, chats)


def _sampled_fields(file: InputFile) -> dict[str, Any]:
    """For a file that is taken for UTF-8."""
    file.binary.seek(0)
    lines = (line.decode(errors="replace") for line in file.binary)
    return fields.all_fields(islice(_objects(file.name, lines, Ledger()), SAMPLED))


def _spelled(file: InputFile, known: dict[str, Any], name: str) -> str | None:
    """The field of this name, if the sample has a value for it."""
    names = [each for each, value in known.items() if value is not None]
    return None if (index := find_column(file.name, names, name)) is None else names[index]


def sections(file: InputFile) -> list[Section]:
    """Runs of whole lines; none unless it is UTF-8, lines end in LF, and the first have the wanted fields."""
    size, head = file.size, file.binary.read(1024)
    if not _OBJECT_FIRST.match(head) or (file.charset and named_charset(file.charset, head).name != "utf-8"):
        return []
    edges = [0]
    with disk_errors("read", file.name):
        while edges[-1] < size:
            edges.append(min(file.binary.seek(edges[-1] + PART_BYTES) + len(file.binary.readline()), size))
    first_lines, reading = [1], Lock()

    def read_run(span: tuple[int, int]) -> bytes:
        with reading, disk_errors("read", file.name):
            return file.binary.read(span[1] - file.binary.seek(span[0]))

    # No other work can start before this has ended, so one thread reads while another counts.
    for count in in_order(lambda span: _line_count(read_run(span)), pairwise(edges), 2):
        file.ledger.tick()
        if count is None:
            return []
        first_lines.append(first_lines[-1] + count)
    known = _sampled_fields(file)
    wanted = file.columns or (_chosen(InputFile(file.path), known),)
    if not all(_spelled(file, known, name) for name in filter(None, (*wanted, file.label, file.group))):
        return []
    runs = zip(pairwise(edges), first_lines, strict=False)
    return [Section(start, end, line, end - start, known) for (start, end), line in runs]


def _line_count(block: bytes) -> int | None:
    """None unless it is UTF-8 whose lines end in LF."""
    from explorer.corpus.arrow_rows import is_utf8

    if not is_utf8(block) or (b"\r" in block and block.count(b"\r") != block.count(b"\r\n")):
        return None
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _blocks(file: InputFile, start: int, end: int) -> Iterator[bytes]:
    """Whole lines, about a batch at a time."""
    with disk_errors("read", file.name):
        file.binary.seek(start)
        while start < end and (block := file.binary.read(min(BATCH_BYTES, end - start))):
            if not block.endswith(b"\n"):
                block += file.binary.readline()
            start += len(block)
            yield block
    if start != end:
        raise ExplorerError(f"{file.name} changed while it was being read. Try again.")


def _read_sections(file: InputFile, own: list[Section]) -> Iterator[Record | DocumentBatch]:
    from explorer.corpus import arrow_rows

    known = own[0].fields
    wanted = file.columns or (_chosen(file, known),)
    texts = [_spelled(file, known, name) or name for name in wanted]
    label, group = (name and _spelled(file, known, name) for name in (file.label, file.group))
    examples = {name: known.get(name) for name in filter(None, (*texts, label, group))}
    schema = arrow_rows.schema_like(examples) if all(isinstance(examples[n], str) for n in texts) else None
    start, end, line, done = own[0].start, own[-1].end, own[0].first_line, 0
    for block in _blocks(file, start, end):
        done += len(block)
        file.share_read = done / (end - start)
        if schema is not None and (table := arrow_rows.parse_lines(block, schema)) is not None:
            yield from arrow_rows.batches(file, table, line, texts, label, group)
            line += table.num_rows
        else:
            lines = io.StringIO(block.decode(), newline="")
            yield from fields.records(file, _objects(file.name, lines, file.ledger, line), texts, set())
            line += block.count(b"\n")


def _objects(file: str, lines: Iterable[str], ledger: Ledger, first_line: int = 1) -> Iterator[Row]:
    """Numbered by line; or, where the file is not JSON Lines, in order from 1."""
    for number, value in _values(file, iter(lines), ledger, first_line):
        if isinstance(value, dict):
            yield number, value
        else:
            ledger.skip(file, number, "not a JSON object")


def _values(file: str, lines: Iterator[str], ledger: Ledger, first_line: int) -> Iterator[tuple[int, Any]]:
    begun = first_line > 1
    for line, raw in enumerate(lines, first_line):
        if not (text := raw.strip(" \t\r\n\ufeff\x1a")):
            ledger.skip(file, line, "empty row")
        elif not begun and (text == "{" or text.startswith("[")):
            yield from enumerate(_laid_out(file, chain([raw], lines)), 1)
        else:
            begun = True
            try:
                yield line, _DECODER.decode(text)
            except json.JSONDecodeError as error:
                column = raw.index(text) + error.pos + 1
                ledger.skip(file, line, f"not JSON: {error.msg.removesuffix(' at')} at column {column}")
            except (ValueError, RecursionError):
                ledger.skip(file, line, "not JSON: too deep or too large")


def _laid_out(file: str, lines: Iterator[str]) -> Iterator[Any]:
    """The items of an array, or indented objects one after another. One by one, so no call is long."""
    parts, size = [], 0
    for text in lines:
        parts.append(text)
        if (size := size + len(text)) > MAX_ARRAY_CHARACTERS:
            limit = describe_size(MAX_ARRAY_CHARACTERS)
            raise ExplorerError(f"{file} is one JSON value of over {limit}. Save it as JSON Lines.")
    text = "".join(parts).strip()
    parts.clear()
    is_array = text.startswith("[")
    at, end = (1, len(text) - 1) if is_array else (0, len(text))
    try:
        if is_array and not text.endswith("]"):
            raise ValueError("its array is never closed")
        while (item := _ITEM.search(text, at)) and item.start() < end:
            value, at = _DECODER.raw_decode(text, item.start())
            yield value
    except (ValueError, RecursionError) as error:
        raise ExplorerError(
            f"{file} is not valid JSON: {error}. Mend it, or save it as JSON Lines."
        ) from None
