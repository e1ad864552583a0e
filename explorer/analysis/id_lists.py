"""Writes and parses lists of ids for the clipboard. Does not import numpy."""

import json
import re
from enum import Enum, auto
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, quoted
from explorer.base.progress import Progress, silent

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.native.boundary import Ints

_BATCH = 20_000
_NAMED_LIST = re.compile(r"""\b(?:input_)?ids["']?\s*[:=]\s*[\w.]*[(\[\s]*\[([^\]]*)\]""")
_ARRAY = re.compile(r"\s*[\w.]+\(\s*(\[.*\])[^\]]*", re.DOTALL)


class IdFormat(Enum):
    IDS = auto()  # 15496 995
    JSON = auto()  # [15496, 995]
    STRINGS = auto()  # ["Hello", " world"]


def spell_tokens(tokenizer: "Tokenizer", ids: "Ints", form: IdFormat, progress: Progress = silent) -> str:
    separator, parts = " " if form is IdFormat.IDS else ", ", []
    for first in range(0, len(ids), _BATCH):
        progress(first, len(ids))
        batch = ids[first : first + _BATCH].tolist()
        if form is IdFormat.STRINGS:
            batch = [json.dumps(tokenizer.token_text(id), ensure_ascii=False) for id in batch]
        parts.append(separator.join(map(str, batch)))
    return separator.join(parts) if form is IdFormat.IDS else f"[{separator.join(parts)}]"


def find_ids(pasted: str) -> list[int]:
    """From "1 2", "[1, 2]", "tensor([[1, 2]])", or an object with "ids" or "input_ids"."""
    found = _NAMED_LIST.search(pasted) or _ARRAY.fullmatch(pasted)
    words = re.findall(r"[^\s,;\[\](){}]+", found[1] if found else pasted)
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) < 10):
            raise ExplorerError(
                f"{quoted(word[:30])} is not an id. Copy whole numbers, such as [15496, 995]."
            )
    return list(map(int, words))


def parse_ids(pasted: str) -> list[int]:
    """As `find_ids`, for a clipboard, which must hold some."""
    if not (ids := find_ids(pasted)):
        raise ExplorerError("There are no ids on the clipboard. Copy whole numbers, such as [15496, 995].")
    return ids


def decode_pasted(tokenizer: "Tokenizer", pasted: str) -> tuple[str, str]:
    """The text of pasted ids, and a caveat if that text does not encode to them again."""
    ids = parse_ids(pasted)
    for id in sorted(set(ids)):
        if not tokenizer.vocabulary.has(id):
            raise ExplorerError(
                f"{tokenizer.label} has no token {id}. Choose the vocabulary that made these ids."
            )
    text = tokenizer.decode(ids)
    again = tokenizer.encode(text).ids.tolist()
    if again == ids:
        return text, ""
    if "\ufffd" in text:
        return text, "Some of these ids hold only part of a character, which U+FFFD now stands for."
    count = counted(len(again), "token")
    return text, f"You pasted {counted(len(ids), 'id')}, but their text encodes differently, as {count}."
