import pytest

from explorer.analysis.explain import token_kinds
from explorer.analysis.explain.token_kinds import TokenKind, breakdown
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import mixed


def by_kind(name, text, **options):
    encoding = small(name).encode(text, **options)
    found = breakdown(encoding.data, encoding)
    assert sum(found.counts.values()) == len(encoding)
    return {
        kind.name.lower(): b"".join(
            encoding.data[start:end] for start, end in zip(*found.spans(kind), strict=True)
        )
        for kind in found.counts
    }


def test_each_kind():
    assert by_kind("english", "if 42:\n    go\\u0939\u200bह\n<|endoftext|>") == {
        "words": b"if go",
        "digits": b" 42",
        "punctuation": b":",
        "indentation": b"\n   ",
        "spacing": b"\n",
        "escapes": b"\\u0939",
        "invisible": "\u200b".encode(),
        "partial": "ह".encode(),
        "special": b"<|endoftext|>",
    }


@pytest.mark.parametrize(
    ("name", "text", "kinds"),
    [
        ("english", "", set()),
        ("english", "a    b", {"words", "spacing"}),
        ("multilingual", "नमस्ते", {"words"}),
        ("multilingual", "        a", {"indentation", "words"}),
        ("unigram", "日本", {"unknown", "spacing"}),
        ("scored-bpe", "𒀀", {"partial", "spacing"}),
    ],
)
def test_kinds_follow_the_original_text(name, text, kinds):
    assert set(by_kind(name, text)) == kinds


def test_start_and_end_tokens_are_special():
    assert by_kind("wordpiece", "Hi", add_special=True) == {"special": b"", "words": b"Hi"}


def test_the_result_does_not_depend_on_where_blocks_end(monkeypatch):
    text = "".join(mixed(9, 100)) + r"\\\" &amp; %20 \n\/"
    whole = by_kind("english", text)
    for size in (3, 7):
        monkeypatch.setattr(token_kinds, "_BLOCK", size)
        assert by_kind("english", text) == whole


def test_every_kind_has_its_words():
    assert (
        len({kind.label for kind in TokenKind}) == len({kind.summary for kind in TokenKind}) == len(TokenKind)
    )
