"""Rows that are objects, as in JSON and Parquet. An inner field is named with dots: "request.prompt"."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from explorer.corpus.batch import Chat
from explorer.corpus.columns import ColumnNeeded, find_column, folded, no_such_column
from explorer.corpus.input_file import InputFile, Record

MESSAGES = "messages"
REQUEST_FIELDS = ("system", "tools")  # what belongs to a chat besides its messages

Row = tuple[int, dict[str, Any]]


def choose_column(file: InputFile, texts: Sequence[str], chats: Sequence[str]) -> str:
    """The column to read when none was named: `messages`, or the only one that holds text or chats."""
    candidates = [MESSAGES] if MESSAGES in chats else [*without_id(texts, chats), *chats]
    if not candidates:
        raise ColumnNeeded(f"{file.name} has no column that holds text. Choose another file.")
    if len(candidates) > 1:
        raise no_such_column(file.name, candidates, None)
    if candidates[0] in chats:
        file.remark(f"The column {candidates[0]!r} was read, as chats")
    else:
        file.remark(f"The column {candidates[0]!r} was read, as the only one that holds text")
    return candidates[0]


def without_id(texts: Sequence[str], chats: Sequence[str]) -> list[str]:
    """A ShareGPT row is an "id" and "conversations", and no one means to count the first."""
    return [name for name in texts if not chats or folded(name) != "id"]


def is_messages(value: Any) -> bool:
    """Whether it is a list of messages. The chat's renderer judges each of them."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and ("role" in first or "from" in first)


def all_fields(sample: Iterable[Row]) -> dict[str, Any]:
    """Each field's name, with the first value that it has."""
    fields: dict[str, Any] = {}
    for _, record in sample:
        for name, value in _flattened(record):
            if fields.get(name) in (None, []):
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


def _request(record: dict[str, Any], column: str, messages: list[Any]) -> Chat:
    """The object that holds `messages` is the request. Beside another name, only the usual fields are."""
    holder = record
    for name in column.split(".")[:-1]:
        holder = inner if isinstance(inner := holder.get(name), dict) else holder
    if holder.get(MESSAGES) is messages:
        return holder
    return {MESSAGES: messages, **{name: holder[name] for name in REQUEST_FIELDS if holder.get(name)}}


def records(
    file: InputFile, rows: Iterable[Row], columns: Sequence[str], found: set[str]
) -> Iterator[Record]:
    """The documents in these columns. `found` gains each wanted field that some row has a value for."""

    def tag(record: dict[str, Any], name: str | None) -> str:
        if name is None or (value := _field(file.name, record, name)) is None:
            return ""
        found.add(name)
        return str(value)

    for line, record in rows:
        label, group = tag(record, file.label), tag(record, file.group)
        for column in columns:
            if (value := _field(file.name, record, column)) is not None:
                found.add(column)
            if isinstance(value, str) and value and not value.isspace():
                yield line, value, label, group
            elif value is None or isinstance(value, str) or value == []:
                file.skip(line, nothing_in(column))
            elif is_messages(value):
                yield line, _request(record, column, value), label, group
            else:
                file.skip(line, f"field {column!r} is not text")


def nothing_in(column: str) -> str:
    return f"nothing in field {column!r}"
