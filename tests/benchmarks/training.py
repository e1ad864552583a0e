"""Training 32,000 tokens on 30 MB with two threads, against tokenizers and gigabpe; and memory at 300 MB.

Each run is a fresh process, contenders take turns, and the figures are medians. Seconds leave out imports;
peak memory is that of the whole process. Ours and tokenizers' merges are checked to be the same.
"""

import argparse
import hashlib
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from tests.benchmarks.corpus import corpora

SIZE, THREADS = 32_000, 2
ROOT = Path(__file__).resolve().parents[2]


def explorer(paths, pattern="gpt2"):
    from explorer.training.api import train

    yield
    tokenizer = train(paths, SIZE, pattern, THREADS)
    yield
    yield [(merge.left, merge.right) for merge in tokenizer.merges]


def gigabpe(paths):
    import gigabpe

    yield
    gigabpe.train_bpe(paths, SIZE, pretokenizer="bytelevel", threads=THREADS)
    yield
    yield None  # it reads line by line, and so learns other merges


def tokenizers(paths, whole_files=False):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=SIZE, initial_alphabet=alphabet, show_progress=False)
    yield
    if whole_files:
        tokenizer.train_from_iterator((Path(path).read_bytes().decode() for path in paths), trainer)
    else:
        tokenizer.train(paths, trainer)  # line by line: its fastest and leanest way
    yield
    model = json.loads(tokenizer.to_str())["model"]
    yield [(model["vocab"][left], model["vocab"][right]) for left, right in model["merges"]]


# Each is a generator that pauses before and after the timed work, and then gives its merges.
CONTENDERS = {
    "explorer": explorer,
    "gigabpe": gigabpe,
    "tokenizers": tokenizers,
    "tokenizers, whole files": lambda paths: tokenizers(paths, whole_files=True),
    "explorer, no split": lambda paths: explorer(paths, "none"),
}


def peak_megabytes():
    status = Path("/proc/self/status")  # on Linux, getrusage would count the parent's peak too
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run_here(name, paths):
    stages = CONTENDERS[name](paths)
    next(stages)
    start, cpu = time.perf_counter(), time.process_time()
    next(stages)
    figures = {
        "seconds": time.perf_counter() - start,
        "cpu": time.process_time() - cpu,
        "peak": peak_megabytes(),
    }
    print(json.dumps({**figures, "merges": hashlib.sha256(repr(next(stages)).encode()).hexdigest()}))


def run(name, paths):
    command = [sys.executable, "-m", "tests.benchmarks.training", "--one", name, *map(str, paths)]
    environment = {**os.environ, "RAYON_NUM_THREADS": str(THREADS)}
    return json.loads(
        subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE).stdout
    )


def show(title, runs, ours=None):
    seconds, cpu, peak = (statistics.median(run[key] for run in runs) for key in ("seconds", "cpu", "peak"))
    ratios = f"{seconds / ours[0]:8.1f}x {peak / ours[1]:8.2f}x" if ours else ""
    print(f"{title:34}{seconds:8.2f}{cpu:8.2f}{peak:9.0f}{ratios}", flush=True)
    return seconds, peak


def main(words=()):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--one", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args(words)
    if arguments.one:
        return run_here(arguments.one[0], arguments.one[1:])

    paths = list(corpora().values())
    peers = [
        name for name in ("gigabpe", "tokenizers") if find_spec(name) or print(f"{name} is not installed.")
    ]
    runs = {name: [] for name in ("explorer", *peers)}
    for _ in range(arguments.rounds):
        for name, results in runs.items():
            results.append(run(name, paths))
    print(
        f"{'32,000 tokens, two threads':34}{'seconds':>8}{'CPU s':>8}{'peak MB':>9}{'time':>9}{'memory':>10}"
    )
    ours = show("explorer, 30 MB", runs["explorer"])
    for name in peers:
        show(f"{name}, 30 MB", runs[name], ours)

    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch) / "large.txt"
        with large.open("wb") as file:
            for path in paths * 10:
                file.write(path.read_bytes())
        show("explorer, 300 MB (the 30 ten times)", [run("explorer", [large])], ours)
    show("explorer, 10 MB as one piece", [run("explorer, no split", paths[:1])])
    if "tokenizers" in peers:
        if run("tokenizers, whole files", paths)["merges"] != runs["explorer"][0]["merges"]:
            sys.exit("The merges differ from those of tokenizers.")
        print("All merges equal those of tokenizers, given each file as one string.")


if __name__ == "__main__":
    main(sys.argv[1:])
