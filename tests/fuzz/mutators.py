"""Ways to damage a file. Each takes a seeded `random.Random`, so that a case can be made again."""

import io
import json
import re
import zipfile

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
NUMBERS = [
    b"",
    b"0",
    b"1",
    b"-1",
    b"999",
    b"65536",
    b"1048576",
    b"2147483647",
    b"4294967295",
    b"9" * 30,
    b"1e999",
]


def parts_of(value):
    """Every key and value inside JSON data. In a wrong place, they reach further than random ones do."""
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield each
            yield from parts_of(each)


def mutated_json(rng, value, values=VALUES):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.08:
        return rng.choice(values)
    value = value.copy()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, roll = rng.choice(keys), rng.random()
    if roll < 0.1:
        del value[key]
    elif roll < 0.2:
        value[key] = value[rng.choice(keys)]
    elif roll < 0.3 and isinstance(value, dict):
        name = rng.choice([each for each in values if isinstance(each, str)])
        value[name] = value.pop(key) if roll < 0.25 else rng.choice(values)
    else:
        value[key] = mutated_json(rng, value[key], values)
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


def mutated_words(rng, data):
    """Changes a number, or drops, repeats or replaces a word, tag or line. Such text often still parses."""
    pattern = rng.choice((rb"\d+", rb"\d+", rb"\w+", rb"<[^<>]+>", rb".*\n"))
    if not (words := list(re.finditer(pattern, data))):
        return data
    word = rng.choice(words)
    others = NUMBERS if word[0].isdigit() else (b"", word[0] * 2, word[0] * 2000, rng.choice(words)[0])
    return data[: word.start()] + rng.choice(others) + data[word.end() :]


def mutated_zip(rng, data):
    """A sound archive with one damaged member, since a checksum stops most other damage at once."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        names = old.namelist()
        contents = [name for name in names if re.search("sheet|document|content|Strings|workbook", name)]
        chosen = rng.choice(rng.choice((names, contents, contents)))
        for name in names:
            new.writestr(name, mutated(rng, name, old.read(name)) if name == chosen else old.read(name))
    return result.getvalue()


def mutated(rng, name, data, values=VALUES):
    """Damage that suits the file's type."""
    roll = rng.random()
    if name.endswith(".json") and roll < 0.8:
        return json.dumps(mutated_json(rng, json.loads(data), values)).encode()
    if name.endswith(".jsonl") and roll < 0.6:
        lines = data.splitlines()
        at = rng.choice((0, rng.randrange(len(lines))))
        lines[at] = mutated(rng, ".json", lines[at], values)
        return b"\n".join(lines)
    if data.startswith(b"PK") and roll < 0.85:
        return mutated_zip(rng, data)
    if name.endswith((".xml", ".pdf", ".csv", ".txt")) and roll < 0.6:
        return mutated_words(rng, data)
    return mutated_bytes(rng, data)
