import json

import pytest

import explorer
from explorer.analysis.explain.sections import by_heading, by_json_key
from tests.analysis.small_vocabularies import small

PROMPT = "Hi\n# One #\nab\n## भाग\n```sh\n# a comment\n```\n#tag\n\nTwo\n===\nend"


def costs(by_part, text, tokenizer=None):
    encoding = (tokenizer or explorer.load("bytes")).encode(text)
    return [(share.name, share.depth, share.tokens) for share in by_part(encoding.data, encoding.ends)]


def test_a_heading_includes_those_under_it_and_code_has_none():
    assert costs(by_heading, PROMPT) == [
        ("Before the first heading", 0, 3), ("One", 0, 52), ("भाग", 1, 41), ("Two", 0, 11),
    ]  # fmt: skip


@pytest.mark.parametrize("name", ["english", "wordpiece", "unigram"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_outermost_headings_add_up_to_the_count(name, newline):
    text = PROMPT.replace("\n", newline)
    found = costs(by_heading, text, small(name))
    assert [title for title, *_ in found[1:]] == ["One", "भाग", "Two"]
    assert sum(tokens for _, depth, tokens in found if not depth) == small(name).count(text)


def test_only_top_level_keys_count():
    text = 'नाम: {"a":{"b":"}"},"\\u0939":["c"],"é":1} then {"a": broken'
    assert costs(by_json_key, text) == [("ह", 0, 15), ("a", 0, 14), ("é", 0, 6)]


def test_a_key_is_summed_over_records():
    records = [{"id": 1, "text": "abc"}] * 3
    for text in (json.dumps(records), "\n".join(map(json.dumps, records))):
        assert costs(by_json_key, text) == [("text", 0, 3 * 13), ("id", 0, 3 * 9)]


def test_plain_prose_has_neither():
    assert costs(by_heading, "a # b\n- c\n---") == costs(by_json_key, "a {b} [1]") == []
