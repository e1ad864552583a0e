"""Parquet and Arrow files, through pyarrow. Rows are numbered from 1."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from explorer.corpus import fields
from explorer.corpus.batch import BATCH_BYTES, DocumentBatch
from explorer.corpus.columns import ColumnNeeded, find_column, no_such_column
from explorer.corpus.input_file import PART_BYTES, InputFile, Record, Section
from explorer.corpus.packing import Damaged, check_unpacked, damage_errors, encrypted, is_compressed

_MOST_ROWS = 1 << 14  # read at once
_REPEATED_ROWS = 512  # read at once where a row is a reference to a value of unknown size


class _Wanted:
    """The columns to read, as the file spells them."""

    def __init__(self, file: InputFile, schema: Any) -> None:
        self._file, kinds = file, _kinds(file, schema)
        self._names = names = list(kinds)
        texts = [name for name in names if _is_text(kinds[name])]
        chats = [name for name in names if _is_chat(kinds[name]) or name == fields.MESSAGES]
        self.texts = list(map(self._spelled, file.columns)) or [fields.choose_column(file, texts, chats)]
        self.label, self.group = (name and self._spelled(name) for name in (file.label, file.group))
        for name in self.texts:
            if name not in texts and name not in chats and "binary" not in str(kinds[name]):
                others = ", ".join(map(repr, texts + chats)) or "another file"
                raise ColumnNeeded(f"{file.name} holds {kinds[name]} in {name!r}, not text. Choose {others}.")
        self.has_chats = any(name in chats for name in self.texts)
        used = [*self.texts, self.label or "", self.group or "", *fields.REQUEST_FIELDS * self.has_chats]
        self.roots = [
            root for root in schema.names if any(f"{name}.".startswith(f"{root}.") for name in used)
        ]

    def _spelled(self, name: str) -> str:
        if (index := find_column(self._file.name, self._names, name)) is None:
            raise no_such_column(self._file.name, self._names, name)
        return self._names[index]

    def documents(self, rows: Any, first_line: int) -> Sequence[Record | DocumentBatch]:
        import pyarrow as pa

        from explorer.corpus import arrow_rows

        rows.validate(full=True)  # nothing else checks that its text is UTF-8
        if self.has_chats:
            numbered = enumerate(map(_as_request, rows.to_pylist()), first_line)
            return list(fields.records(self._file, numbered, self.texts, set()))
        table = arrow_rows.flattened(pa.Table.from_batches([rows]))
        return list(arrow_rows.batches(self._file, table, first_line, self.texts, self.label, self.group))


def _kinds(file: InputFile, schema: Any) -> dict[str, Any]:
    """Each column's type. pyarrow checks a schema's names and types only when they are used."""
    from explorer.corpus.arrow_rows import flattened

    with damage_errors(file.name, "a table"):
        str(schema.types)
        return {each.name: each.type for each in flattened(schema.empty_table()).schema}


def _is_text(kind: Any) -> bool:
    from pyarrow import types

    kind = kind.value_type if types.is_dictionary(kind) else kind
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def _is_chat(kind: Any) -> bool:
    from pyarrow import types

    listed = types.is_list(kind) or types.is_large_list(kind)
    return listed and types.is_struct(kind.value_type) and bool({"role", "from"} & {*kind.value_type.names})


def _as_request(row: dict[str, Any]) -> Any:
    """A row as it was before it got a schema, which some data sets avoid by storing JSON in a string."""
    for name in (fields.MESSAGES, "tools"):
        if isinstance(row.get(name), str) and row[name].startswith("["):
            with suppress(ValueError, RecursionError):
                row[name] = json.loads(row[name])
    return _without_nulls(row)


def _without_nulls(value: Any) -> Any:
    """A schema gives every message the fields that any has."""
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _source(file: InputFile) -> Any:
    """What pyarrow reads from. It reads a path without Python's lock."""
    return file.binary if is_compressed(file.path) else str(file.path)


def _open_parquet(file: InputFile) -> Any:
    import pyarrow.parquet as pq

    if file.size and file.binary.read(4) == b"PARE":
        raise encrypted(file.name)
    with damage_errors(file.name, "Parquet"):
        return pq.ParquetFile(
            _source(file), pre_buffer=False, buffer_size=1 << 20, page_checksum_verification=True
        )


def parquet_columns(file: InputFile) -> list[str]:
    with _open_parquet(file) as parquet:
        return list(_kinds(file, parquet.schema_arrow))


def parquet_sections(file: InputFile) -> list[Section]:
    """Runs of row groups."""
    with _open_parquet(file) as parquet:
        _Wanted(file, parquet.schema_arrow)  # a file that lacks a column stays whole, and is reported once
        groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
    size, total = file.size, sum(group.total_byte_size for group in groups)
    check_unpacked(file.name, size, total)
    sections, start, line = [], 0, 1
    weight = rows = 0
    for end, group in enumerate(groups, 1):
        weight, rows = weight + group.total_byte_size, rows + group.num_rows
        if weight >= PART_BYTES or end == len(groups):
            sections.append(Section(start, end, line, size * weight // (total or 1)))
            start, line, weight, rows = end, line + rows, 0, 0
    return sections


def read_parquet(file: InputFile) -> Iterator[Record | DocumentBatch]:
    """A row group that is damaged is listed, from its first row that could not be read."""
    with _open_parquet(file) as parquet:
        wanted, section = _Wanted(file, parquet.schema_arrow), file.section
        indices = range(section.start, section.end) if section else range(parquet.num_row_groups)
        groups = [parquet.metadata.row_group(index) for index in indices]
        check_unpacked(file.name, file.size, sum(group.total_byte_size for group in groups))
        first = line = section.first_line if section else 1
        total = sum(group.num_rows for group in groups)
        for index, group in zip(indices, groups, strict=True):
            end, row_bytes = line + group.num_rows, group.total_byte_size / (group.num_rows or 1)
            step = _REPEATED_ROWS if row_bytes < 8 else min(int(2 * BATCH_BYTES / row_bytes) + 1, _MOST_ROWS)
            try:
                with damage_errors("Their row group", "Parquet"):
                    for rows in parquet.iter_batches(step, [index], wanted.roots, use_threads=False):
                        documents = wanted.documents(rows, line)
                        line += rows.num_rows
                        file.share_read = (line - first) / total
                        yield from documents
            except Damaged as error:
                file.ledger.skip_rows(
                    file.name, end - line, [(line, f"rows {line:,} to {end - 1:,}. {error}")]
                )
            line = end


def _open_arrow(file: InputFile) -> tuple[Any, Iterator[Any]]:
    """The schema and the record batches, of either layout: Feather's, or the stream that `datasets` saves."""
    import pyarrow as pa

    file.binary.seek(0)
    indexed = file.binary.read(6) == b"ARROW1"
    file.binary.seek(0)
    with damage_errors(file.name, "Arrow"):
        if indexed:
            reader = pa.ipc.open_file(file.binary)
            return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
        reader = pa.ipc.open_stream(file.binary)
        return reader.schema, iter(reader)


def arrow_columns(file: InputFile) -> list[str]:
    return list(_kinds(file, _open_arrow(file)[0]))


def read_arrow(file: InputFile) -> Iterator[Record | DocumentBatch]:
    size, unpacked = file.size, 0
    with damage_errors(file.name, "Arrow"):  # a first pass, so that damage shows before any is counted
        for rows in _open_arrow(file)[1]:
            rows.validate(full=True)  # first: even `nbytes` follows the offsets, and crashes on bad ones
            check_unpacked(file.name, size, unpacked := unpacked + rows.nbytes)
            file.ledger.tick()
    schema, batches = _open_arrow(file)
    wanted, line, done = _Wanted(file, schema), 1, 0
    for rows in batches:
        for start in range(0, rows.num_rows, _MOST_ROWS):
            with damage_errors(file.name, "Arrow"):
                documents = wanted.documents(rows.select(wanted.roots).slice(start, _MOST_ROWS), line + start)
            yield from documents
        line, done = line + rows.num_rows, done + rows.nbytes
        file.share_read = done / (unpacked or 1)
