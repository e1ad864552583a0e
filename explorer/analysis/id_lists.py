"""Writes and parses lists of ids for the clipboard. Does not import numpy."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, quoted
from explorer.base.progress import Progress, silent

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.native.boundary import Ints

_BATCH = 20_000
_IGNORED_LABEL = "-100"  # what PyTorch's loss passes over
_HOW = "Copy whole numbers, such as [15496, 995]."
_WORD = re.compile(r"[^\s,;\[\](){}]+")
_ONLY_NUMBERS = re.compile(r"[\d\s,;\[\](){}-]*+")
_ITEMS = r"(?:[-\d\s,;.…]|np\.u?int\d+\(-?\d+\)|(?!))*+"
_ROW = rf"\[{_ITEMS}\]"
_LIST = re.compile(
    rf"\[(?:\s*+{_ROW}[\s,.…]*+|(?!))++\]|{_ROW}|(?<=[:=])[ \t]*+-?\d++(?:[ ,\t]++-?\d++(?![\w.:])|(?!))++"
)
# What stands before a list: its name, and perhaps a constructor, as in "'input_ids': tensor(".
_NAME = re.compile(r"""(\w+)\\?["']?\s*[:=]\s*(?:[\w.]+\(\s*)?["']?$""")
_NAME_REACH = 80
_OTHER_LISTS = re.compile(r"mask|type_ids|position|offset|span|shape|size|stop|[be]os_|logprob|lengths?$")
_LIKELY_NAMES = ("^input_ids$", "ids$", "tokens$", "labels?$")  # the likeliest first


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


@dataclass(frozen=True)
class _FoundList:
    name: str
    words: list[str]
    rows: int

    @property
    def likelihood(self) -> tuple[int, int]:
        """How likely it is to be the ids: by its name, and then by its length."""
        ranks = (-rank for rank, name in enumerate(_LIKELY_NAMES) if re.search(name, self.name.lower()))
        return next(ranks, -len(_LIKELY_NAMES)), len(self.words)


def _lists(pasted: str) -> Iterator[_FoundList]:
    """The lists of numbers in a text, but for those that are named as something other than ids."""
    for found in _LIST.finditer(pasted):
        before = pasted[max(0, found.start() - _NAME_REACH) : found.start()]
        name = named[1] if (named := _NAME.search(before)) else ""
        words = _WORD.findall(re.sub(r"np\.u?int\d+", "", found[0]))
        each = _FoundList(name, words, max(1, found[0].count("[") - 1))
        has_likely_name = each.likelihood[0] > -len(_LIKELY_NAMES)
        is_index = re.search(r"\w$|Size\($", before)  # as in "python[4211]:" or "torch.Size([1, 9])"
        is_other = is_index or _OTHER_LISTS.search(name.lower())
        if not is_other and (has_likely_name or (words and found[0].startswith("["))):
            yield each


def find_ids(pasted: str) -> tuple[list[int], list[str]]:
    """The ids in "1 2", "[1, 2]", a printed tensor, an object or a log line; and notes on what was left."""
    lists, notes = [] if _ONLY_NUMBERS.fullmatch(pasted) else list(_lists(pasted)), []
    chosen = max(lists, key=lambda each: each.likelihood, default=_FoundList("", _WORD.findall(pasted), 1))
    if any(each.words != chosen.words for each in lists):
        which = f"the one named {quoted(chosen.name)}" if chosen.name else "the longest"
        notes.append(f"Of {len(lists):,} lists of numbers, {which} was taken.")
    if (rows := chosen.rows if lists else len(re.findall(_ROW, pasted))) > 1:
        notes.append(f"The {rows:,} rows of the batch were joined.")
    words = [word for word in chosen.words if word != _IGNORED_LABEL]
    if skipped := len(chosen.words) - len(words):
        if not words:
            raise ExplorerError("Every label is -100, which stands for no token. Copy the input ids instead.")
        notes.append(f"Skipped {counted(skipped, 'label')} of -100, which training ignores.")
    for word in words:
        if word in ("...", "…"):
            raise ExplorerError(f"The list was printed with “...” for some ids. {_HOW} Try .tolist().")
        if not (word.isascii() and word.isdigit() and len(word) < 10):
            raise ExplorerError(f"{quoted(word[:30])} is not an id. {_HOW}")
    return list(map(int, words)), notes


def decode_pasted(tokenizer: "Tokenizer", pasted: str) -> tuple[str, str]:
    """The text of pasted ids, and a caveat if some were left or that text does not encode to them again."""
    ids, notes = find_ids(pasted)
    if not ids:
        raise ExplorerError(f"There are no ids on the clipboard. {_HOW}")
    for id in sorted(set(ids)):
        if not tokenizer.vocabulary.has(id):
            raise ExplorerError(
                f"{tokenizer.label} has no token {id}. Choose the vocabulary that made these ids."
            )
    text = tokenizer.decode(ids)
    again = tokenizer.encode(text).ids.tolist()
    if again != ids and "\ufffd" in text:
        notes.append("Some of these ids hold only part of a character, which U+FFFD now stands for.")
    elif again != ids:
        count = counted(len(again), "token")
        notes.append(f"You pasted {counted(len(ids), 'id')}, but their text encodes differently, as {count}.")
    return text, " ".join(notes)
