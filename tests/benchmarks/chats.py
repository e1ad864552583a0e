"""Speed and peak memory of `compare` on 20,000 chats, against a loop over `apply_chat_template`.

Each run is a fresh process that reads JSON Lines. It is timed from the first row to the last, so imports and
the loading of the vocabulary are left out, and the start of our renderer process is not. The peer only
counts tokens; we also find the trained share and all else that `compare` reports, and run the checks.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from explorer.base.storage import resource as bundled


def write(path: Path, count: int) -> None:
    """Chats of one to four exchanges, half with a system prompt. A tenth are not in English."""
    choose = random.Random(0)
    english = bundled("general-sample.txt").read_text(encoding="utf-8").split()
    others = [each.read_text(encoding="utf-8").split() for each in sorted(bundled("parallel").glob("*.txt"))]
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            words = choose.choice(others) if choose.random() < 0.1 else english
            roles = ["system"] * choose.randint(0, 1) + ["user", "assistant"] * choose.randint(1, 4)
            sizes = [choose.randint(5, 80 if role == "assistant" else 30) for role in roles]
            texts = [" ".join(choose.choices(words, k=size))[:600] for size in sizes]
            messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
            print(json.dumps({"messages": messages}, ensure_ascii=False), file=file)


def measure(who: str, file: str, folder: str, template_file: str = "") -> None:
    template = Path(template_file).read_text(encoding="utf-8") if template_file else None
    if who == "ours":
        import explorer

        tokenizer, compare = explorer.load(folder), explorer.compare

        def count():
            return compare(tokenizer, file, template=template, limit=1024).results[0]["tokens"]
    else:
        from transformers import PreTrainedTokenizerFast

        apply = PreTrainedTokenizerFast.from_pretrained(folder).apply_chat_template

        def count():
            with Path(file).open(encoding="utf-8") as lines:
                chats = (json.loads(line)["messages"] for line in lines)
                return sum(len(apply(each, chat_template=template)["input_ids"]) for each in chats)

    def usage():
        return [resource.getrusage(each) for each in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]

    started, before = time.perf_counter(), usage()
    tokens = count()
    seconds, after = time.perf_counter() - started, usage()
    processor = sum(
        b.ru_utime + b.ru_stime - a.ru_utime - a.ru_stime for a, b in zip(before, after, strict=True)
    )
    peak = after[0].ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(json.dumps([tokens, seconds, processor, peak]))


def run(*arguments: object) -> list[float]:
    command = [sys.executable, "-m", "tests.benchmarks.chats", "measure", *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    from tests.vocabularies import folder

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--template", default="", help="a file; default: SmolLM2's own")
    arguments = parser.parse_args()
    count, template = arguments.chats, arguments.template
    with tempfile.TemporaryDirectory() as temporary:
        file, model = Path(temporary, "chats.jsonl"), folder("smollm2")
        write(file, count)
        turns = [
            [run(who, file, model, template) for who in ("ours", "theirs")] for _ in range(arguments.rounds)
        ]
        ours, theirs = (
            [median(each) for each in zip(*runs, strict=True)] for runs in zip(*turns, strict=True)
        )
        assert ours[0] == theirs[0], (ours, theirs)
        rows = {f"ours, {count:,} chats": ours, f"transformers, {count:,}": theirs}
        once = file.read_bytes()
        with file.open("ab") as more:  # in parts, as a child's peak memory starts at its parent's size
            more.writelines([once] * 9)
        del once
        rows[f"ours, {10 * count:,} chats"] = run("ours", file, model, template)
    print(f"{'':26}{'tokens':>12}{'seconds':>9}{'CPU s':>8}{'peak MB':>9}")
    for title, (tokens, seconds, processor, peak) in rows.items():
        print(f"{title:26}{tokens:12,.0f}{seconds:9.2f}{processor:8.2f}{peak:9.0f}")
    print(f"{theirs[1] / ours[1]:.1f}x as fast on the clock, {theirs[2] / ours[2]:.1f}x in processor time")


if __name__ == "__main__":
    if sys.argv[1:2] == ["measure"]:
        measure(*sys.argv[2:])
    else:
        main()
