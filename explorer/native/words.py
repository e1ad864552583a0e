"""Finds words, and counts those that a vocabulary cuts. `te_words.h` states what each call does."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints, ints
from explorer.native.compiled import check, create, ffi, lib, pointer


class Words(NamedTuple):
    """The words of documents that lie back to back. Each row of `spans` is a start and an end."""

    data: bytes
    offsets: Ints
    spans: Ints


class WordList(NamedTuple):
    """The word `text[starts[i]:ends[i]]` was cut into `tokens[i]` tokens, `occurrences[i]` times."""

    text: bytes
    starts: Ints
    ends: Ints
    tokens: Ints
    occurrences: NDArray[np.int64]

    def take(self, indices: NDArray[np.intp]) -> "WordList":
        columns = self.starts[indices], self.ends[indices], self.tokens[indices]
        return WordList(self.text, *columns, self.occurrences[indices])


def find_words(data: bytes, offsets: Ints | None = None) -> Words:
    """Without `offsets`, the data is one document. b"it's 4 low" has "it", "s" and "low"."""
    offsets = ints([0, len(data)] if offsets is None else offsets)
    edges = np.empty(len(data) + len(offsets), np.int32)
    count = lib.te_find_words((pointer(data), pointer(offsets), len(offsets) - 1), pointer(edges))
    return Words(data, offsets, edges[: 2 * count].reshape(-1, 2))


class WordCounts:
    def __init__(self, listed: WordList | None = None) -> None:
        self._handle = create("te_word_counts", lib.te_word_counts_new, lib.te_word_counts_free)
        if listed:
            self.add(listed)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCounts, (self.listed(),)

    def __len__(self) -> int:
        return int(lib.te_word_counts_size(self._handle, ffi.new("size_t *")))

    def measure(
        self, words: Words, tokens: tuple[Ints, Ints, Ints], unknown: int | None, longest: int
    ) -> int:
        """Counts the words that are cut, and returns how many are whole. `tokens`: starts, ends, ids."""
        documents = pointer(words.data), pointer(words.offsets), len(words.offsets) - 1
        pieces = *(pointer(ints(column)) for column in tokens), len(tokens[0])
        whole, unknown = ffi.new("size_t *"), -1 if unknown is None else unknown
        found = pointer(words.spans), len(words.spans)
        check(lib.te_word_counts_measure(self._handle, documents, *found, pieces, unknown, longest, whole))
        return int(whole[0])

    def add(self, listed: WordList) -> None:
        columns = map(pointer, (listed.starts, listed.ends, listed.tokens))
        occurrences = pointer(listed.occurrences)
        check(
            lib.te_word_counts_add(
                self._handle, pointer(listed.text), *columns, occurrences, len(listed.starts)
            )
        )

    def listed(self) -> WordList:
        size = ffi.new("size_t *")
        count = lib.te_word_counts_size(self._handle, size)
        text, occurrences = bytearray(size[0]), np.empty(count, np.int64)
        starts, ends, tokens = np.empty((3, count), np.int32)
        lib.te_word_counts_list(
            self._handle, pointer(text), *map(pointer, (starts, ends, tokens)), pointer(occurrences)
        )
        return WordList(bytes(text), starts, ends, tokens, occurrences)
