"""The base of the enumerations that sort tokens into kinds."""

from enum import IntEnum
from typing import Any, Self


class Described(IntEnum):
    """Members are numbered from 0, to fit an array of bytes. Each is written as its label and its meaning."""

    label: str
    meaning: str

    def __new__(cls, *words: Any) -> Self:
        member = int.__new__(cls, len(cls.__members__))
        member._value_ = int(member)
        member.label, member.meaning = words
        return member
