import pytest

from explorer.analysis.explain import token_kinds
from explorer.analysis.explain.token_kinds import TokenKind, breakdown
from tests.analysis.texts import mixed
from tests.vocabularies import ours


def by_kind(name, text, **options):
    encoding = ours(name).encode(text, **options)
    found = breakdown(encoding.data, encoding)
    assert sum(found.counts.values()) == len(encoding)
    return {
        kind.name.lower(): b"".join(
            encoding.data[start:end] for start, end in zip(*found.spans(kind), strict=True)
        )
        for kind in found.counts
    }


def test_each_kind():
    assert by_kind("gpt2", "if 42:\n    go\\u0939\u200bह<|endoftext|>") == {
        "words": b"if go",
        "digits": b" 42",
        "punctuation": b":",
        "spacing": b"\n",
        "indentation": b"   ",
        "escapes": b"\\u0939",
        "invisible": "\u200b".encode(),
        "partial": "ह".encode(),
        "special": b"<|endoftext|>",
    }


@pytest.mark.parametrize(
    ("name", "text", "kinds"),
    [
        ("gpt2", "", set()),
        ("gpt2", "a    b", {"words", "spacing"}),
        ("o200k", "नमस्ते", {"words"}),
        ("neox", "        a", {"indentation", "words"}),
        ("t5", "日本", {"unknown", "spacing"}),
        ("mistral-v1", "𒀀", {"partial", "spacing"}),
    ],
)
def test_kinds_follow_the_original_text(name, text, kinds):
    assert set(by_kind(name, text)) == kinds


def test_start_and_end_tokens_are_special():
    assert by_kind("bert", "Hi", add_special=True) == {"special": b"", "words": b"Hi"}


def test_the_result_does_not_depend_on_where_blocks_end(monkeypatch):
    text = "".join(mixed(9, 100)) + r"\\\" &amp; %20 \n\/"
    whole = by_kind("gpt2", text)
    for size in (3, 7):
        monkeypatch.setattr(token_kinds, "_BLOCK", size)
        assert by_kind("gpt2", text) == whole


def test_every_kind_has_its_words():
    assert (
        len({kind.label for kind in TokenKind}) == len({kind.summary for kind in TokenKind}) == len(TokenKind)
    )
