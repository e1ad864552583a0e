"""Speed and peak memory of measuring 20,000 chats, against a loop over transformers' `apply_chat_template`.

Each run is a fresh process that reads JSON Lines. It is timed from the first row to the last, so imports and
the loading of the vocabulary are left out, and the start of our renderer process is not. The peer only
counts tokens; we also find the trained share and run the checks.
Usage: python -m tests.benchmarks.chats [CHATS [TEMPLATE_FILE]]
"""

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

ROUNDS = 3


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
        from explorer.analysis.chat.batch import ChatCounter

        tokenizer = explorer.load(folder)

        def count(rows):
            with ChatCounter(tokenizer, template) as counter:
                return sum(each.tokens for each in counter.count(rows))
    else:
        from transformers import PreTrainedTokenizerFast

        apply = PreTrainedTokenizerFast.from_pretrained(folder).apply_chat_template

        def count(rows):
            return sum(len(apply(row["messages"], chat_template=template)["input_ids"]) for row in rows)

    def usage():
        return [resource.getrusage(each) for each in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]

    with Path(file).open(encoding="utf-8") as lines:
        started, before = time.perf_counter(), usage()
        tokens = count(map(json.loads, lines))
        seconds, after = time.perf_counter() - started, usage()
    processor = sum(
        b.ru_utime + b.ru_stime - a.ru_utime - a.ru_stime for a, b in zip(before, after, strict=True)
    )
    peak = after[0].ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(json.dumps([tokens, seconds, processor, peak]))


def run(*arguments: object) -> list[float]:
    command = [sys.executable, "-m", "tests.benchmarks.chats", "measure", *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def main(count: int = 20_000, template: str = "") -> None:
    from tests.vocabularies import folder

    with tempfile.TemporaryDirectory() as temporary:
        file, model = Path(temporary, "chats.jsonl"), folder("smollm2")
        write(file, count)
        turns = [[run(who, file, model, template) for who in ("ours", "theirs")] for _ in range(ROUNDS)]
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
        main(*(int(each) for each in sys.argv[1:2]), *sys.argv[2:])
