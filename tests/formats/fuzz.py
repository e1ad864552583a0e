"""Mutate the sample files and open them: each must be refused in one line, or work.

python -m tests.formats.fuzz [SECONDS] [FIRST_SEED]
"""

import json
import random
import sys
import tempfile
import time
import traceback
from itertools import count
from pathlib import Path

from explorer import ExplorerError, formats
from tests.formats import samples
from tests.formats.checks import check_spans

VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2**31,
    2**70,
    10**400,
    0.5,
    float("nan"),
    "",
    " ",
    "a b",
    "\0",
    "\ud800",
    "▁",
    "(",
    "<s>",
]
VALUES += ["Sequence", "ByteLevel", "Unigram", "Metaspace", [], [[]], ["a", "b"], [1, 2], {}, {"type": "NFC"}]
BYTES = [
    b"\0",
    b"\xff",
    b"\xff" * 4,
    b"\xff\xff\xff\x7f",
    b"\0" * 8,
    b"\x80",
    b"\n",
    b"\r",
    b" ",
    b"9" * 12,
    b"\x09",
    b'"',
]


def mutated_json(rng, value):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.08:
        return rng.choice(VALUES)
    value = value.copy()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, roll = rng.choice(keys), rng.random()
    if roll < 0.1:
        del value[key]
    elif roll < 0.2:
        value[key] = value[rng.choice(keys)]
    elif roll < 0.25 and isinstance(value, dict):
        value[rng.choice([each for each in VALUES if isinstance(each, str)])] = value.pop(key)
    else:
        value[key] = mutated_json(rng, value[key])
    return value


def mutated_bytes(rng, data):
    for _ in range(rng.choice((1, 1, 2, 8))):
        near = rng.randint(0, min(len(data), 200))  # settings lie at either end
        at = rng.choice((near, len(data) - near, rng.randint(0, len(data))))
        other = rng.randint(0, len(data))
        new = rng.choice(
            (rng.choice(BYTES), rng.randbytes(1), bytes([rng.randrange(14)]), data[other : other + 20], b"")
        )
        data = (
            data[:at]
            if rng.random() < 0.05
            else data[:at] + new + data[at + rng.choice((len(new), len(new), 0, 3)) :]
        )
    return data


def attempt(seed, scratch):
    """Whether the mutant opened."""
    rng = random.Random(seed)
    sample, files = rng.choice(list(samples.folders().items()))
    name = rng.choice([name for name in files if name])
    if name.endswith(".json") and rng.random() < 0.8:
        data = json.dumps(mutated_json(rng, json.loads(files[name]))).encode()
    else:
        data = mutated_bytes(rng, files[name])
    try:
        tokenizer = formats.read(samples.place(scratch / sample, files | {name: data}), pattern="gpt2")
        encoding = tokenizer.encode(samples.TEXT, add_special=True)
        check_spans(encoding)
        tokenizer.decode(encoding.ids)
        for id in encoding.ids.tolist():
            tokenizer.token_text(id)
        formats.refusal(tokenizer, rng.choice(list(formats.EXPORTS)))
    except ExplorerError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 500, error
        return False
    return True


def main(seconds=600, first=0):
    deadline, opened, findings = time.monotonic() + seconds, 0, set()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in count(first):
            if time.monotonic() > deadline:
                break
            try:
                opened += attempt(seed, Path(scratch))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (place.filename, place.lineno) not in findings:
                    print(f"seed {seed}: {traceback.format_exc(-3)}", flush=True)
                findings.add((place.filename, place.lineno))
    print(f"{seed - first:,} mutants, {opened:,} opened, {len(findings)} findings")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
