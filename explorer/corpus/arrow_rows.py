"""Turns pyarrow's columns into batches of documents, with no Python object for each row."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as pj

from explorer.corpus.batch import BATCH_BYTES, DOCUMENT_BYTES, DocumentBatch, Tags
from explorer.corpus.fields import nothing_in
from explorer.corpus.input_file import InputFile
from explorer.native.boundary import ints


def is_utf8(data: bytes) -> bool:
    offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def schema_like(examples: dict[str, Any]) -> Any:
    """The schema of JSON whose fields, named with dots, have such values; None unless all are simple."""
    simple = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}
    if any(type(value) not in simple for value in examples.values()):
        return None

    def nested(kinds: dict[str, Any]) -> list[tuple[str, Any]]:
        inner: dict[str, dict[str, Any]] = {}
        for name, kind in kinds.items():
            head, _, rest = name.partition(".")
            inner.setdefault(head, {})[rest] = kind
        return [(head, rest[""] if "" in rest else pa.struct(nested(rest))) for head, rest in inner.items()]

    return pa.schema(nested({name: simple[type(value)] for name, value in examples.items()}))


def parse_lines(block: bytes, schema: Any) -> Any:
    """A table with a row for each line; None unless each line is one object with a value in every field."""
    data = np.frombuffer(block, np.uint8)
    starts = np.flatnonzero(data[:-1] == ord("\n")) + 1
    ends = np.append(starts - 1, len(data) - block.endswith(b"\n"))
    ends -= data[ends - 1] == ord("\r")
    # No value can then go on into the next line, so as many rows as lines means one on each.
    if data[0] != ord("{") or (data[starts] != ord("{")).any() or (data[ends - 1] != ord("}")).any():
        return None
    try:
        table = pj.read_json(
            pa.BufferReader(block),
            pj.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pj.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except (pa.ArrowException, OverflowError):
        return None
    table = flattened(table)
    return table if table.num_rows == len(ends) and not any(each.null_count for each in table) else None


def flattened(table: Any) -> Any:
    """A table whose structs have become columns with dotted names."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def batches(
    file: InputFile, table: Any, first_line: int, columns: Sequence[str], label: str | None, group: str | None
) -> Iterator[DocumentBatch]:
    """The cells of these text columns, row by row. Empty ones are skipped and listed."""
    arrays = [_whole(table[name]) for name in columns]
    arrays = [each if each.type == pa.string() else each.cast(pa.large_string()) for each in arrays]
    texts, width, count = arrays[0], len(columns), table.num_rows
    cells = np.arange(width * count)
    if width > 1:
        joined = pa.concat_arrays([each.cast(pa.large_string()) for each in arrays])
        texts = joined.take(cells % width * count + cells // width)
    blank = _flags(pc.utf8_is_space(texts).fill_null(True)) | (np.diff(_offsets(texts)) == 0)
    if blank.any():
        empty, reasons = cells[blank], [nothing_in(name) for name in columns]
        file.ledger.skip_rows(
            file.name, len(empty), ((first_line + at // width, reasons[at % width]) for at in map(int, empty))
        )
        texts, cells = texts.filter(~blank), cells[~blank]
    if not len(cells):
        return
    rows, offsets, data = cells // width, _offsets(texts), memoryview(texts.buffers()[2])
    labels, groups = (None if name is None else _tags(_whole(table[name])) for name in (label, group))
    weights = offsets + DOCUMENT_BYTES * np.arange(len(offsets))
    start = 0
    while start < len(rows):
        end = max(start + 1, int(np.searchsorted(weights, weights[start] + BATCH_BYTES, "right")) - 1)
        if weights[-1] - weights[start] < 1.5 * BATCH_BYTES:  # a small rest is not worth a batch of its own
            end = len(rows)
        own = rows[start:end]
        yield DocumentBatch(
            data[offsets[start] : offsets[end]].tobytes(),
            ints(offsets[start : end + 1] - offsets[start]),
            own + first_line,
            (file.name,),
            labels=labels and labels.take(own),
            groups=groups and groups.take(own),
        )
        start = end


def _whole(column: Any) -> Any:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _flags(array: Any) -> Any:
    return array.to_numpy(zero_copy_only=False)


def _offsets(texts: Any) -> Any:
    kind = np.int32 if texts.type == pa.string() else np.int64
    return np.frombuffer(texts.buffers()[1], kind, texts.offset + len(texts) + 1)[texts.offset :]


def _tags(array: Any) -> Tags:
    if pa.types.is_nested(array.type):
        return Tags.of(["" if value is None else str(value) for value in array.to_pylist()])
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    coded = array.dictionary_encode(null_encoding="encode")
    names = ["" if value is None else str(value) for value in coded.dictionary.to_pylist()]
    return Tags(names, ints(coded.indices.to_numpy()))
