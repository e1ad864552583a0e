"""Speed and peak memory of `compare` at 100 MB and 1 GB, on many short documents and on one huge file.

Each run is a fresh process. The peer is a plain loop over tiktoken that only counts tokens, on the 100 MB.
Usage: python -m tests.benchmarks.workloads [MEGABYTES...]
"""

import json
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from tests.benchmarks.corpus import MB, corpora

PEER = """
import json, sys
from tests.vocabularies import reference
encode, count = reference("r50k"), 0
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    for text in (json.loads(line)["text"] for line in file) if sys.argv[1].endswith("l") else [file.read()]:
        count += len(encode(text))
print(json.dumps({"results": [{"tokens": count}]}))
"""


def write(path: Path, size: int) -> None:
    texts = [each.read_bytes().decode() for each in corpora().values()]
    if path.suffix == ".jsonl":
        lines = [[line for line in text.split("\n") if line.strip()] for text in texts]
        texts = [
            "".join(json.dumps({"text": line}, ensure_ascii=False) + "\n" for line in each) for each in lines
        ]
    with path.open("wb") as file:
        for data in cycle([text.encode() for text in texts]):
            room = size - file.tell()
            file.write(data[: data.rfind(b"\n", 0, room) + 1] if len(data) > room else data)
            if len(data) > room:
                return


def run(*arguments: str) -> tuple[dict, float, float]:
    """The first result, processor seconds, and peak megabytes."""
    # A child's peak starts at its parent's size, so a small process stands between us and it.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "u = resource.getrusage(resource.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *arguments]
    result, usage = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    seconds, peak = map(float, usage.split())
    return json.loads(result)["results"][0], seconds, peak * (1 if sys.platform == "darwin" else 1024) / MB


def main(megabytes: tuple[int, ...] = (100, 1000)) -> None:
    from tests.vocabularies import path

    print(f"{'corpus':24}{'documents':>12}{'CPU s':>8}{'MB/s':>7}{'peak MB':>9}  against tiktoken")
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix in (("short documents", ".jsonl"), ("one file", ".txt")):
            for size in megabytes:
                file = Path(folder, "corpus").with_suffix(suffix)
                write(file, size * MB)
                compare = "-m", "explorer", "compare", "-v", str(path("r50k")), str(file), "--json"
                result, seconds, peak = run(*compare, "--limit", "512")
                against = ""
                if size <= 100:
                    theirs, their_seconds, their_peak = run("-c", PEER, str(file))
                    assert theirs["tokens"] == result["tokens"], (theirs, result["tokens"])
                    against = f"{their_seconds / seconds:.1f}x as fast, {peak / their_peak:.2f}x the memory"
                file.unlink()
                title = f"{name}, {size:,} MB"
                print(
                    f"{title:26}{result['documents']:10,}{seconds:8.1f}{size / seconds:7.1f}{peak:9.0f} ",
                    against,
                )


if __name__ == "__main__":
    main(tuple(map(int, sys.argv[1:])) or (100, 1000))
