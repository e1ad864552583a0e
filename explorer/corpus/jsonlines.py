"""JSON Lines, and a JSON array of objects. A field inside another is named with dots: "request.prompt"."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, describe_size
from explorer.corpus.columns import find_column, no_such_column
from explorer.corpus.input_file import InputFile, Record
from explorer.corpus.ledger import Ledger

MAX_ARRAY_CHARACTERS = 200 * MB  # an array cannot be streamed
SAMPLED = 100  # the fields of this many records are the file's columns
_ITEM = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is common, and harmless


def recognizes(start: str, column: str) -> bool:
    return start.lstrip().startswith(('{"', '[{"'))


def columns(file: InputFile) -> list[str]:
    return list(_all_fields(list(islice(_objects(file, Ledger()), SAMPLED))))


def read(file: InputFile) -> Iterator[Record]:
    objects, column, label = _objects(file, file.ledger), file.column, file.label
    sample = list(islice(objects, SAMPLED))
    if not sample:
        return
    fields = _all_fields(sample)
    if column is None:
        texts = [name for name, value in fields.items() if isinstance(value, str)]
        if len(texts) != 1:
            raise no_such_column(file.name, texts or list(fields), None)
        column = texts[0]
    found = labelled = False
    for line, record in chain(sample, objects):
        text = _field(file.name, record, column)
        tag = _field(file.name, record, label) if label else None
        found, labelled = found or text is not None, labelled or tag is not None
        if text is None or (isinstance(text, str) and not text.strip()):
            file.skip(line, f"nothing in field {column!r}")
        elif not isinstance(text, str):
            file.skip(line, f"field {column!r} is not text")
        else:
            yield line, text, "" if tag is None else str(tag)
    if not found or (label and not labelled):
        raise no_such_column(file.name, list(fields), label if found else column)


def _all_fields(sample: list[tuple[int, dict[str, Any]]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for _, record in sample:
        for name, value in _flattened(record):
            if fields.get(name) is None:
                fields[name] = value
    return fields


def _flattened(record: dict[str, Any], depth: int = 4) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth:
            yield from ((f"{name}.{inner}", each) for inner, each in _flattened(value, depth - 1))
        else:
            yield name, value


def _field(file: str, record: dict[str, Any], name: str) -> Any:
    if name in record:
        return record[name]
    fields = list(_flattened(record))
    index = find_column(file, [field for field, _ in fields], name)
    return None if index is None else fields[index][1]


def _objects(file: InputFile, ledger: Ledger) -> Iterator[tuple[int, dict[str, Any]]]:
    """Numbered by line; or, where the file is not JSON Lines, in order from 1."""
    for number, value in _values(file.name, file.text.lines(), ledger):
        if isinstance(value, dict):
            yield number, value
        else:
            ledger.skip(file.name, number, "not a JSON object")


def _values(file: str, lines: Iterator[str], ledger: Ledger) -> Iterator[tuple[int, Any]]:
    begun = False
    for line, raw in enumerate(lines, 1):
        if not (text := raw.strip(" \t\r\n\ufeff\x1a")):
            ledger.skip(file, line, "empty row")
        elif not begun and (text == "{" or text.startswith("[")):
            yield from enumerate(_laid_out(file, chain([raw], lines)), 1)
        else:
            begun = True
            try:
                yield line, _DECODER.decode(text)
            except (ValueError, RecursionError) as error:
                ledger.skip(file, line, f"not JSON: {getattr(error, 'msg', 'too deep or too large')}")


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
