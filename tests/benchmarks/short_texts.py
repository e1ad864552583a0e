"""Short documents: `encode_batch` against gigatoken, one `encode` a line against tiktoken, and a whole
`count` of a short file against a script that uses tiktoken.

The documents are the lines of the corpora. Runs are as in `encoding`: cold, in fresh processes, taking turns.
"""

import hashlib
import os
import statistics
import subprocess
import sys
import time

from tests import vocabularies
from tests.benchmarks.corpus import corpora
from tests.benchmarks.encoding import ROOT, VOCABULARIES, race, row, run_parts

SCRIPT = """
import sys, tiktoken
print(len(tiktoken.get_encoding("o200k_base").encode(open(sys.argv[1], encoding="utf-8").read())))
"""
O200K_ADDRESS = b"https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"


def batches(rounds, scratch):
    row("Vocabulary", *(f"{corpus}: × gigatoken" for corpus in corpora()))
    contenders = ("explorer_batch", 1), ("gigatoken_batch", 1)
    for title, name in VOCABULARIES.items():
        results = [race(contenders, name, path, rounds, scratch) for path in corpora().values()]
        row(title, *(peer["seconds"] / ours["seconds"] for ours, peer in results))


def lines(rounds, scratch):
    row("Vocabulary", *(f"{corpus}: × tiktoken" for corpus in corpora()))
    contenders = ("explorer_lines", 1), ("tiktoken_lines", 1)
    results = [race(contenders, "o200k", path, rounds, scratch) for path in corpora().values()]
    row("o200k", *(peer["seconds"] / ours["seconds"] for ours, peer in results))


def process(rounds, scratch):
    """Both find the vocabulary in tiktoken's cache, and have compiled bytecode after the first run."""
    (scratch / hashlib.sha1(O200K_ADDRESS).hexdigest()).write_bytes(vocabularies.path("o200k").read_bytes())
    (file := scratch / "short.txt").write_text("A naïve café in Zürich, and its menu.\n" * 50, "utf-8")
    folders = {"TIKTOKEN_CACHE_DIR": "", "TOKENIZER_EXPLORER_HOME": "home", "PYTHONPYCACHEPREFIX": "bytecode"}
    environment = {**os.environ, **{name: str(scratch / folder) for name, folder in folders.items()}}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(*words):
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, *words, file], cwd=ROOT, env=environment)
        return time.perf_counter() - start, int(printed.split()[0].replace(b",", b""))

    commands = ("-m", "explorer", "count", "-v", "o200k_base"), ("-c", SCRIPT)
    runs = [[run(*command) for command in commands] for _ in range(2 * rounds + 2)][1:]
    if len({count for results in runs for _, count in results}) > 1:
        sys.exit(f"The counts differ: {runs[0]}")
    ours, peer = (statistics.median(seconds for seconds, _ in results) for results in zip(*runs, strict=True))
    row("Whole process", "Ours, ms", "tiktoken, ms", "× tiktoken")
    row("count", round(1000 * ours), round(1000 * peer), peer / ours)


def main():
    run_parts(__doc__, batches, lines, process)


if __name__ == "__main__":
    main()
