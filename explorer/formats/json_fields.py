"""Parses untrusted JSON: its size and depth are checked first, and the type of each field as it is read."""

import binascii
import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.base.limits import JSON_DEPTH
from explorer.base.progress import Progress, silent
from explorer.formats.file_errors import check_limit, cut_short, damaged, decoded, quoted
from explorer.native.read import json_outline

MAX_VALUES = 12_000_000

_SLICE_BYTES = 1 << 17
_SLICED_LEVELS = 3  # the large tables lie no deeper than model.vocab
_KEY = re.compile(rb'\s*("(?:[^"\\]|\\.|(?!))*+")\s*:')
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}
_REQUIRED: Any = object()

T = TypeVar("T")


def parse(data: bytes, progress: Progress = silent) -> Any:
    shape = json_outline(data)
    check_limit(shape.depth, JSON_DEPTH, "levels of nesting")
    check_limit(shape.values, MAX_VALUES, "JSON values")
    if not shape.closed:
        raise cut_short("in the middle of its JSON")
    try:
        return _SlicedParser(len(data), progress).value(data, _SLICED_LEVELS)
    except ValueError as error:
        fault = error
    try:
        json.loads(decoded(data))  # only the whole text gives the fault's true place
    except json.JSONDecodeError as error:
        raise damaged(f"its JSON is faulty at line {error.lineno:,}, column {error.colno:,}") from error
    except ValueError as error:
        raise damaged("its JSON holds an absurdly long number") from error
    raise damaged("its JSON spells half of a surrogate pair, which is no character") from fault


@dataclass
class _SlicedParser:
    """One `json.loads` would hold the GIL, and so freeze the window, for up to a second. Slices do not."""

    total: int
    progress: Progress
    done: int = 0

    def value(self, data: bytes, levels: int) -> Any:
        data = data.strip(b" \t\r\n")
        brackets = data[:1] + data[-1:]
        if len(data) <= _SLICE_BYTES or not levels or brackets not in (b"{}", b"[]"):
            return self._load(data)
        commas = np.empty(data.count(b","), np.int32)
        shape = json_outline(data, commas)
        if not shape.members and not data[1:-1].strip():
            return self._load(data)
        ends = np.append(commas[: shape.members], len(data) - 1)
        whole: Any = {} if brackets == b"{}" else []
        start = member = 0
        while member < len(ends):
            member = max(member + 1, int(ends.searchsorted(start + _SLICE_BYTES)))
            end = int(ends[member - 1])
            part = self._members(data[start + 1 : end], brackets, levels)
            if isinstance(whole, dict):
                whole.update(part)
            else:
                whole.extend(part)
            start = end
        return whole

    def _members(self, data: bytes, brackets: bytes, levels: int) -> Any:
        """A run of small members, or one large one."""
        if not data.strip():
            raise ValueError("a stray comma")
        if len(data) <= _SLICE_BYTES:
            return self._load(brackets[:1] + data + brackets[1:])
        if brackets == b"[]":
            return [self.value(data, levels - 1)]
        if not (key := _KEY.match(data)):
            raise ValueError("a member without a key")
        return {self._load(key[1]): self.value(data[key.end() :], levels - 1)}

    def _load(self, data: bytes) -> Any:
        value = json.loads(data.decode())
        if _SURROGATE_ESCAPE.search(data):
            json.dumps(value, ensure_ascii=False).encode()  # fails on a lone surrogate
        self.done += len(data)
        self.progress(min(self.done, self.total), self.total)
        return value


def expect(value: object, kind: type[T], where: str) -> T:
    if type(value) is not kind:
        raise damaged(f"{where} should be {_TYPE_NAMES[kind]}, not {quoted(value)}")
    return value


def base64_bytes(text: str, where: str) -> bytes:
    try:
        return binascii.a2b_base64(text, strict_mode=True)
    except ValueError as error:
        raise damaged(f"{where} is not base64") from error


@dataclass(frozen=True)
class Fields:
    """A JSON object that knows its place in the file, for errors to name. A null counts as absent."""

    values: dict[str, Any]
    where: str = ""

    @classmethod
    def of(cls, value: object, where: str = "") -> "Fields":
        return cls(expect(value, dict, where or "its content"), where)

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def place(self, key: str) -> str:
        return f"{self.where}.{key}".removeprefix(".")

    def get(self, key: str, kind: type[T], default: T = _REQUIRED) -> T:
        if key in self:
            return expect(self.values[key], kind, self.place(key))
        if default is _REQUIRED:
            raise damaged(f"{self.place(key)} is missing")
        return default

    def optional(self, key: str, kind: type[T]) -> T | None:
        return self.get(key, kind) if key in self else None

    def count(self, key: str, limit: int, default: int = _REQUIRED) -> int:
        value = self.get(key, int, default)
        if not 0 <= value <= limit:
            raise damaged(f"{self.place(key)} is {quoted(value)}, outside 0 to {limit:,}")
        return value

    def character(self, key: str) -> str:
        if len(value := self.get(key, str)) != 1:
            raise damaged(f"{self.place(key)} should be one character, not {quoted(value)}")
        return value

    def choice(self, key: str, choices: dict[str, T], default: str = _REQUIRED) -> T:
        if (name := self.get(key, str, default)) not in choices:
            raise ExplorerError(
                f"{self.place(key)} is {quoted(name)}, which is not implemented. It can be "
                f"{', '.join(choices)}."
            )
        return choices[name]

    def child(self, key: str) -> "Fields":
        return Fields(self.get(key, dict), self.place(key))

    def children(self, key: str) -> list["Fields"]:
        return [Fields.of(item, f"{self.place(key)}[{i}]") for i, item in enumerate(self.get(key, list, []))]
