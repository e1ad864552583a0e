"""Searching and sorting a merge table, against the same in plain Python."""

import re
import statistics
import time

import numpy as np

from explorer.analysis.vocabulary.table import Field, Query, VocabularyTable
from tests.vocabularies import ours


def milliseconds(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def main():
    tokenizer = ours("gguf-llama-bpe")
    table = VocabularyTable.of(tokenizer).merges
    tokens, uses = [table.vocabulary[id] for id in table.ids.tolist()], np.zeros(len(table), np.int64)

    def search(text):
        needle = text.encode()
        return (
            lambda: table.select(Query(text), uses),
            lambda: [row for row, token in enumerate(tokens) if needle in token.lower()],
        )

    cases = {f"search {text!r}": search(text) for text in ("e", " inter")}

    def match(pattern):
        texts, compiled = [token.decode(errors="replace") for token in tokens], re.compile(pattern)
        return (
            lambda: table.select(Query(pattern, regex=True), uses),
            lambda: [row for row, text in enumerate(texts) if compiled.search(text)],
        )

    cases |= {f"regex {each}": match(each) for each in (r"^ ?\d{3}$", r"(?i)^ un.*able$", r"(.)\1{5}")}
    cases["first sort by text"] = (
        lambda: VocabularyTable.of(tokenizer).merges.select(Query(field=Field.RESULT), uses),
        lambda: sorted(range(len(tokens)), key=tokens.__getitem__),
    )
    print(f"{tokenizer.label}, {len(table):,} rows; CPU time")
    for name, (fast, plain) in cases.items():
        assert sorted(fast().tolist()) == sorted(plain())
        mine, theirs = milliseconds(fast), milliseconds(plain)
        print(f"{name:24} {mine:6.1f} ms   plain Python {theirs:6.1f} ms   ratio {theirs / mine:.1f}")


if __name__ == "__main__":
    main()
