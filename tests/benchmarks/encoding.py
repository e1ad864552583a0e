"""Cold encoding by BPE and BERT, threads, splits, unbroken runs, opening and memory, against the peers.

Each run is the first encode of a `str` in a fresh process; contenders take turns, the figures are medians,
and everyone's ids are checked to be the same. We give spans too; the peers give ids only.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.core.added import AddedTokens
from explorer.core.stream import Stream
from explorer.native.threads import in_order
from tests import vocabularies
from tests.benchmarks.corpus import corpora

ROOT = Path(__file__).resolve().parents[2]
VOCABULARIES = {"GPT-2": "r50k", "Llama 3": "llama3", "o200k": "o200k"}
FAST_PEERS = ("gigatoken", "fastokens", "snaptokens", "tokenizers")
UNBROKEN = {
    "one letter": "a",
    "spaces": " ",
    "newlines": "\n",
    "digits": "0123456789",
    "DNA": "ACGT",
    "CJK": "".join(map(chr, range(0x4E00, 0x9FA6))),
}


def run(library, threads, name, text, scratch, split=""):
    tokenizer, file = vocabularies.ours(name), vocabularies.path(name)
    if library.split("_")[0] in FAST_PEERS and not (file := scratch / f"{name}.json").exists():
        # fastokens cannot read the gaps that o200k's special tokens leave between ids.
        (replace(tokenizer, added=AddedTokens()) if name == "o200k" else tokenizer).save(file)
    python = os.environ["TOKENIZERS_1_PYTHON"] if library == "tokenizers" else sys.executable
    command = [python, "-P", Path(__file__).with_name("contenders.py"), library, file, text, str(threads)]
    patterns = {"SPLIT_PATTERN": getattr(tokenizer.splitters[0], "regex", ""), "OTHER_SPLIT": split}
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **patterns}
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def race(contenders, name, text, rounds, scratch):
    """For each (library, threads), the median of each figure."""
    runs = [[run(*contender, name, text, scratch) for contender in contenders] for _ in range(rounds)]
    if len({result["ids"] for results in runs for result in results}) > 1:
        sys.exit(f"The ids differ for {name} on {text.name}: {list(zip(contenders, runs[0], strict=True))}")
    return [
        {key: statistics.median(result[key] for result in results) for key in ("seconds", "open", "peak")}
        for results in zip(*runs, strict=True)
    ]


def row(*cells):
    print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def real_text(rounds, scratch):
    contenders = [("explorer", 1), *((peer, 1) for peer in FAST_PEERS)]
    row("Vocabulary", "Corpus", "MB/s", *(f"× {peer}" for peer in FAST_PEERS), "Memory ÷ gigatoken")
    for title, name in VOCABULARIES.items():
        leads = []
        for corpus, path in corpora().items():
            ours, *others = race(contenders, name, path, rounds, scratch)
            ratios = [peer["seconds"] / ours["seconds"] for peer in others]
            leads.append(min(ratios))
            row(title, corpus, _speed(path, ours), *ratios, ours["peak"] / others[0]["peak"])
        row(title, "geometric mean against the fastest peer of each row", statistics.geometric_mean(leads))


def tiktoken(rounds, scratch):
    row("Vocabulary", "English: × tiktoken", "Opening ÷ tiktoken")
    for title, name in VOCABULARIES.items():
        ours, peer = race([("explorer", 1), ("tiktoken", 1)], name, corpora()["english"], rounds, scratch)
        row(title, peer["seconds"] / ours["seconds"], ours["open"] / peer["open"])


def bert(rounds, scratch):
    row("Corpus", "BERT, MB/s", "× nanotoken")
    for corpus, path in corpora().items():
        ours, peer = race([("explorer", 1), ("nanotoken", 1)], "bert", path, rounds, scratch)
        row(corpus, _speed(path, ours), peer["seconds"] / ours["seconds"])


def threads(rounds, scratch):
    row("Vocabulary", *(f"{corpus}: two threads × one" for corpus in corpora()))
    contenders = ("explorer", 1), ("explorer", 2)
    for title, name in {**VOCABULARIES, "BERT": "bert"}.items():
        results = [race(contenders, name, path, rounds, scratch) for path in corpora().values()]
        row(title, *(one["seconds"] / two["seconds"] for one, two in results))
    row("The most that this machine gives", statistics.median(_apart() for _ in range(3 * rounds)))


def _apart():
    """Two threads over one, when they share no work and touch no fresh memory."""
    tokenizer, stream = vocabularies.ours("r50k"), Stream.of(corpora()["english"].read_bytes())
    arguments = stream.data, (stream.starts, stream.ends, stream.ids), tokenizer.splitters[0].scanner
    rooms = np.ones((2, 2, 2 * len(stream.data)), np.int32)

    def seconds(count):
        start = time.perf_counter()
        list(in_order(lambda room: tokenizer.model.compiled.encode_into(*arguments, room), rooms, count))
        return time.perf_counter() - start

    seconds(2)
    return seconds(1) / seconds(2)


def splits(rounds, scratch):
    """Llama 3's vocabulary, cut by each pattern."""
    names = "llama3", "kimi", "seed", "ling"
    row("Corpus", *(f"{name} × llama3" for name in names[1:]))
    for corpus, path in corpora().items():
        runs = [
            [run("explorer", 1, "llama3", path, scratch, name)["seconds"] for name in names]
            for _ in range(rounds)
        ]
        llama, *others = map(statistics.median, zip(*runs, strict=True))
        row(corpus, *(llama / seconds for seconds in others))


def _speed(path, result):
    return round(path.stat().st_size / result["seconds"] / 1e6)


def unbroken(rounds, scratch):
    row(
        "1 MB unbroken",
        *(f"{title}: {what}" for title in VOCABULARIES for what in ("× gigatoken", "10 MB ÷ 1 MB")),
    )
    for kind, alphabet in UNBROKEN.items():
        text = "".join(random.Random(0).choices(alphabet, k=10**7 // len(alphabet[0].encode())))
        (large := scratch / "large.txt").write_bytes(text.encode())
        (small := scratch / "small.txt").write_bytes(text[: len(text) // 10].encode())
        cells = []
        for name in VOCABULARIES.values():
            ours, peer = race([("explorer", 1), ("gigatoken", 1)], name, small, rounds, scratch)
            (tenfold,) = race([("explorer", 1)], name, large, rounds, scratch)
            cells += [peer["seconds"] / ours["seconds"], tenfold["seconds"] / ours["seconds"]]
        row(kind, *cells)


def run_parts(description, *parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=[part.__name__ for part in parts], action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts:
            if not arguments.only or part.__name__ in arguments.only:
                part(arguments.rounds, Path(scratch))
                print()


def main():
    run_parts(__doc__, real_text, tiktoken, bert, threads, splits, unbroken)


if __name__ == "__main__":
    main()
