"""`count` and `compare` against gigatoken's `encode_files`, on short documents in JSON Lines and in Parquet.

The documents are the lines of the three corpora. Each run is a fresh process that is held to one core or
two, on Linux. Contenders take turns, the figures are medians, and the totals are checked to be the same.
"Process" includes imports and opening the vocabulary, which the other columns leave out for both.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

COMMANDS = "count", "compare"


def ours(command, vocabulary, file):
    import explorer
    import explorer.corpus.arrow_rows
    from explorer.analysis.count.counting import count_files
    from explorer.corpus.source import Corpus

    if file.endswith(".parquet"):
        import pyarrow.parquet  # noqa: F401
    tokenizer, compare = explorer.load(vocabulary), explorer.compare
    if command == "compare":
        return lambda: compare(tokenizer, file, column="text", limit=512).as_json()["results"][0]["tokens"]
    return lambda: count_files(Corpus((file,), "text"), tokenizer).tokens


def gigatoken(vocabulary, file):
    import awkward
    import gigatoken

    tokenizer = gigatoken.Tokenizer(vocabulary)
    if file.endswith(".parquet"):
        source = gigatoken.ParquetFileSource([file], column="text")
    else:
        source = gigatoken.JsonlFileSource([file], field="text")
    return lambda: len(awkward.flatten(tokenizer.encode_files(source, parallel=False)))


def contend(library, cores, vocabulary, file):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
    count = gigatoken(vocabulary, file) if library == "gigatoken" else ours(library, vocabulary, file)
    start, processor = time.perf_counter(), time.process_time()
    print(json.dumps([count(), time.perf_counter() - start, time.process_time() - processor]))


def run(*arguments):
    """Tokens, seconds of counting on the clock and on the processor, and seconds of the process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", __spec__.name, "--contend", *map(str, arguments)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return *json.loads(printed), time.perf_counter() - start


def write(folder, copies):
    """The files, and the megabytes of text in each."""
    import pyarrow
    import pyarrow.parquet

    from tests.benchmarks.corpus import corpora

    texts = (path.read_bytes().decode() for path in corpora().values())
    lines = [line for text in texts for line in text.split("\n") if line.strip()] * copies
    rows = (json.dumps({"text": line}, ensure_ascii=False) + "\n" for line in lines)
    (folder / "a.jsonl").write_bytes("".join(rows).encode())
    pyarrow.parquet.write_table(pyarrow.table({"text": lines}), folder / "a.parquet")
    return {"JSON Lines": folder / "a.jsonl", "Parquet": folder / "a.parquet"}, len(
        "".join(lines).encode()
    ) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--copies", type=int, default=1, help="of the 30 MB")
    parser.add_argument("--vocabulary", action="append", help="default: r50k and llama3")
    parser.add_argument("--contend", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.contend:
        return contend(*arguments.contend)
    import numpy as np

    from tests import vocabularies
    from tests.benchmarks.encoding import row

    ratios = (
        "× gigatoken",
        "In CPU time",
        "Process × gigatoken",
        "Two cores × one",
        "Process, two cores × one",
    )
    row("Vocabulary", "File", "Command", "MB/s", *ratios)
    with tempfile.TemporaryDirectory() as folder:
        files, megabytes = write(Path(folder), arguments.copies)
        for name in arguments.vocabulary or ("r50k", "llama3"):
            vocabularies.ours(name).save(vocabulary := Path(folder, f"{name}.json"))
            for title, file in files.items():
                contenders = [("gigatoken", 1), *product(COMMANDS, (1, 2))]
                runs = [
                    [run(*each, vocabulary, file) for each in contenders] for _ in range(arguments.rounds)
                ]
                if len({each[0] for results in runs for each in results}) > 1:
                    sys.exit(f"The totals differ for {name} on {title}: {runs[0]}")
                peer, *own = np.median(runs, axis=0)[:, 1:]
                for command, one, two in zip(COMMANDS, own[::2], own[1::2], strict=True):
                    row(name, title, command, round(megabytes / one[0]), *peer / one, *(one / two)[::2])


if __name__ == "__main__":
    main()
