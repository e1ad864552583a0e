import random
import re

import pytest

from explorer.base.errors import ExplorerError
from explorer.core import search
from explorer.core.search import TextQuery, find, replacement
from explorer.core.text import Text

EXPRESSIONS = [
    "a",
    "é+",
    "^",
    "$",
    "a*",
    r"\bb",
    r"(?<=a)🦩",
    r"a\s+b",
    r"(a)(b?)",
    r"[^\n]+",
    r"\Aa|b\Z",
    "ÉA",
]


def replaced(string, query, template, only=None):
    text = Text.of(string.encode())
    edit = replacement(text, query, template, only)
    return text.replaced(edit.start, edit.end, edit.inserted).string() if edit else string


@pytest.mark.parametrize("source", EXPRESSIONS)
def test_small_parts_give_what_python_gives_for_the_whole(monkeypatch, source):
    monkeypatch.setattr(search, "PART_BYTES", 7)
    monkeypatch.setattr(search, "CONTEXT_BYTES", 24)
    rng, query = random.Random(source), TextQuery(source, is_regex=True)
    pattern = re.compile(source, re.MULTILINE | re.IGNORECASE)
    for _ in range(40):
        string = "".join(rng.choices(["a", "b", "é", "🦩", " ", "\n", "é" * 40], k=rng.randrange(60)))
        spans = [tuple(len(string[:at].encode()) for at in each.span()) for each in pattern.finditer(string)]
        assert list(zip(*find(Text.of(string.encode()), query), strict=True)) == spans
        assert replaced(string, query, r"<\g<0>\n>") == pattern.sub(r"<\g<0>\n>", string)


def test_plain_text_is_literal_on_both_sides():
    assert replaced("a.c abc A.C", TextQuery("a.c"), r"\1\n") == r"\1\n abc \1\n"
    assert replaced("a.c abc A.C", TextQuery("a.c", match_case=True), "") == " abc A.C"


def test_one_match_is_replaced_only_if_it_is_one():
    assert replaced("ab ab ab", TextQuery("ab"), "x", (3, 5)) == "ab x ab"
    assert replaced("ab ab ab", TextQuery("ab"), "x", (2, 5)) == "ab ab ab"


@pytest.mark.parametrize(
    ("source", "template", "cause"),
    [("(", "", "valid expression"), ("a", r"\2", "valid replacement"), ("a", r"\g<b>", "valid replacement")],
)
def test_a_mistake_is_named(source, template, cause):
    with pytest.raises(ExplorerError, match=cause):
        replaced("a", TextQuery(source, is_regex=True), template)


def test_a_runaway_expression_and_too_long_a_result_are_refused(monkeypatch):
    monkeypatch.setattr(search, "SECONDS_PER_PART", 0.05)
    with pytest.raises(ExplorerError, match="too long"):
        replaced("a" * 60 + "!", TextQuery("(a|aa)+$", is_regex=True), "")
    monkeypatch.setattr("explorer.core.document.EDITOR_BYTES", 100)
    with pytest.raises(ExplorerError, match="the editor holds"):
        replaced("a" * 60, TextQuery("a"), "bb")
