import json
import random

import pytest

from explorer.analysis.explain.rewrites import REWRITES, compact_json, savings, trim_lines, unescape_json
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import reference_ids


def exactly(source):
    """JSON with its numbers as they are spelled, and its keys in order, repeats included."""
    return json.loads(
        source, parse_int=lambda n: ("n", n), parse_float=lambda n: ("n", n), object_pairs_hook=tuple
    )


def random_json(rng, depth=0):
    def gap():
        return rng.choice(["", " ", "\n  ", "\t", "\r\n"])

    def string():
        parts = ["a", " ", "é", "{", "]", ": ", r"\"", r"\\", r"\/", r"\n", r"\u0939", r"\u0022", r"\u005c",
                 r"\u0000", r"\ud83d\ude00", r"\ud83d", r"\ude00", r"\\u0041", r"\u2028", "\xa0"]  # fmt: skip
        return '"' + "".join(rng.choices(parts, k=rng.randrange(4))) + '"'

    def several(item):
        return ",".join(gap() + item() + gap() for _ in range(rng.randrange(4)))

    kind = rng.randrange(2) if not depth else rng.randrange(2 * (depth > 3), 4)
    if kind == 0:
        return "{" + several(lambda: string() + gap() + ":" + gap() + random_json(rng, depth + 1)) + "}"
    if kind == 1:
        return "[" + several(lambda: random_json(rng, depth + 1)) + "]"
    numbers = ["1.10", "-0", "1E+400", "12345678901234567890123", "0.1000000000000000055", "true", "null"]
    return string() if kind == 2 else rng.choice(numbers)


def test_json_rewrites_keep_numbers_key_order_and_repeated_keys():
    rng = random.Random(0)
    unescaped = 0
    for _ in range(1000):
        source = random_json(rng)
        compact, plain = compact_json(source), unescape_json(source)
        assert exactly(compact) == exactly(plain) == exactly(source)
        assert not set(compact) & set("\n\t\r")
        plain.encode()  # no lone surrogate was let out
        unescaped += plain != source
    assert unescaped > 100


@pytest.mark.parametrize(
    ("text", "compact"),
    [
        ('{ "b": 1.10, "a": "x y", "b": 1e5 }', '{"b":1.10,"a":"x y","b":1e5}'),
        ('{"a": 1}\n{"a": 2}\n', '{"a":1}\n{"a":2}\n'),
        ('Use:\n```\n[\n  1, 2\n]\n```\nor {"a": []}, if so.', 'Use:\n```\n[1,2]\n```\nor {"a":[]}, if so.'),
        ("[" + "9" * 5000 + ", 1]", "[" + "9" * 5000 + ",1]"),
    ],
)  # fmt: skip
def test_json_is_compacted_wherever_it_stands(text, compact):
    assert compact_json(text) == compact


@pytest.mark.parametrize("text", ["see [1, 2]", "[1 2]", '{"a": x}', '{"a": 1', "[ " * 50_000, r"a \u0939"])
def test_what_is_not_json_is_left_alone(text):
    assert compact_json(text) == unescape_json(text) == text


def test_escapes_that_json_needs_stay():
    assert unescape_json(r'"\u0939\ud83d\ude00\n\u0022\\u0041\/"') == r'"ह😀\n\u0022\\u0041/"'


def test_trimming_keeps_indentation_line_ends_and_one_blank_line():
    assert trim_lines("a  b \t\n \n\n\n  c \r\n\r\n\r\nd ") == "a  b\n\n  c\r\n\r\nd"
    assert trim_lines(spaced := " " * 200_000 + "a") == spaced


def test_each_saving_is_a_real_count():
    tokenizer, reference = small("multilingual"), reference_ids("multilingual")
    text = (
        '{\r\n  "greeting": "\\u0928\\u092e\\u0938\\u094d\\u0924\\u0947",\r\n  "cafe\u0301": "10\xa0km" \r\n}'
    )
    found = savings(text, tokenizer.encode)
    assert {saving.rewrite for saving in found} == set(REWRITES)
    assert [(s.before, s.after) for s in found] == [
        (len(reference(text)), len(reference(s.text))) for s in found
    ]
    assert found[0].rewrite.name == "Unescaped JSON"
    assert found[0].describe().startswith(f"saves {found[0].before - found[0].after} tokens")
    assert savings("plain text\n", tokenizer.encode) == []


def test_tokens_saved_by_losing_text_are_no_saving():
    (saving,) = savings(r'["\u65e5\u672c\u8a9e"]', small("unigram").encode)
    assert saving.after < saving.before
    assert "loses 3 characters" in saving.describe()
    assert "saves" not in saving.describe()
