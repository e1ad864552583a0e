"""This checkout against an earlier commit: encoding, opening, training, `compare`, launch and typing.

Each job runs in a fresh process, the two sides take turns, and their results are checked to be the same.
A figure is the least of its rounds, in wall time, since other work only adds to it. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests import vocabularies
from tests.benchmarks.corpus import MB, corpora
from tests.benchmarks.workloads import write

ROOT = Path(__file__).resolve().parents[2]
VOCABULARIES = ("r50k", "llama3", "o200k", "bert", "t5", "t5-spm", "mistral-v1")


def install(commit, folder):
    """The commit's package, compiled, in a folder of its own."""
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder / "source"], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder / "source", check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", folder / "package", folder / "source"], check=True)
    return folder / "package"


def jobs(folder):
    """Each job's title, then its name in public_jobs.py and its arguments."""
    texts = corpora()
    for name in VOCABULARIES:
        yield f"load {name}", "load", vocabularies.path(name)
        for corpus, file in texts.items():
            for threads in (1, 2) if name in ("r50k", "llama3", "o200k") else (1,):
                title = f"encode {name}, {corpus}, threads={threads}"
                yield title, "encode", vocabularies.path(name), file, threads
    yield "train on 30 MB", "train", *texts.values()
    for name in ("100 MB.jsonl", "100 MB.txt"):
        write(folder / name, 100 * MB)
        yield f"compare {name}", "compare", vocabularies.path("r50k"), folder / name
    yield "launch", "launch"
    for name, size in (("10 KB", 10_000), ("9 MB", 9 * MB)):
        (folder / name).write_text(texts["english"].read_bytes()[:size].decode(errors="ignore"), "utf-8")
        for tab in ("Tokens", "Compare"):
            yield f"typing in {tab}, {name}", "typing", folder / name, tab


def run(package, job, folder):
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "PYTHONPATH": str(package), "TOKENIZER_EXPLORER_HOME": home}
        # With compiled bytecode, and with no model on the computer, as in window.py.
        environment |= {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
        environment |= dict.fromkeys(("HF_HUB_CACHE", "TIKTOKEN_CACHE_DIR", "OLLAMA_MODELS"), f"{home}/none")
        command = [sys.executable, "-P", Path(__file__).with_name("public_jobs.py"), *map(str, job)]
        environment["STARTED"] = str(time.monotonic())
        return json.loads(subprocess.check_output(command, env=environment, timeout=600))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="the jobs whose title has this in it, such as launch")
    arguments = parser.parse_args()
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as name:
        packages = install(arguments.commit, folder := Path(name)), ROOT
        print(f"{'':62}{arguments.commit[:9]:>9}{'now':>9}  now ÷ then")
        for title, *job in (each for each in jobs(folder) if arguments.only in each[0]):
            runs = {package: [] for package in packages}
            for number in range(arguments.rounds + 1):
                for package in packages[:: -1 if number % 2 else 1]:
                    runs[package].append(run(package, job, folder))
            first, *others = (each for side in runs.values() for each in side)
            assert all(each["result"] == first["result"] for each in others), (title, runs)
            for figure in first["figures"]:
                # The first round writes the bytecode.
                then, now = (min(each["figures"][figure] for each in side[1:]) for side in runs.values())
                print(f"{title:40}{figure:22}{then:9.1f}{now:9.1f}{now / then:8.2f}", flush=True)


if __name__ == "__main__":
    main()
