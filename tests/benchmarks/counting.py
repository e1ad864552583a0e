"""`count` against gigatoken's `encode_files`, on short documents in JSON Lines and in Parquet.

The documents are the lines of the three corpora. Each run is a fresh process that is held to one core or
two, on Linux. Contenders take turns, the figures are medians, and the totals are checked to be the same.
"Counting" leaves out imports and opening the vocabulary, for both; "process" leaves out nothing.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def ours(vocabulary, file):
    import explorer
    import explorer.corpus.arrow_rows
    from explorer.analysis.count.counting import count_files
    from explorer.corpus.source import Corpus

    if file.endswith(".parquet"):
        import pyarrow.parquet  # noqa: F401
    tokenizer = explorer.load(vocabulary)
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
    count = {"ours": ours, "gigatoken": gigatoken}[library](vocabulary, file)
    start = time.perf_counter()
    print(json.dumps([count(), time.perf_counter() - start]))


def run(*arguments):
    """Tokens, seconds of counting, and seconds of the process."""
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
    from tests import vocabularies
    from tests.benchmarks.encoding import row

    row(
        "Vocabulary",
        "File",
        "MB/s",
        "× gigatoken",
        "Process × gigatoken",
        "Two cores × one",
        "Process, two cores × one",
    )
    with tempfile.TemporaryDirectory() as folder:
        files, megabytes = write(Path(folder), arguments.copies)
        for name in arguments.vocabulary or ("r50k", "llama3"):
            vocabularies.ours(name).save(vocabulary := Path(folder, f"{name}.json"))
            for title, file in files.items():
                contenders = ("ours", 1), ("gigatoken", 1), ("ours", 2)
                runs = [
                    [run(*each, vocabulary, file) for each in contenders] for _ in range(arguments.rounds)
                ]
                if len({tokens for results in runs for tokens, _, _ in results}) > 1:
                    sys.exit(f"The totals differ for {name} on {title}: {runs[0]}")
                one, peer, two = (
                    [statistics.median(figures) for figures in zip(*results, strict=True)]
                    for results in zip(*runs, strict=True)
                )
                ratios = peer[1] / one[1], peer[2] / one[2], one[1] / two[1], one[2] / two[2]
                row(name, title, round(megabytes / one[1]), *ratios)


if __name__ == "__main__":
    main()
