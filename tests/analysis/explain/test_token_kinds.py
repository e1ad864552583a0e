import pytest

from explorer.analysis.explain import machine_strings, token_kinds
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
    text = "".join(mixed(9, 100)) + r"\\\" &amp; %20 \n\/ b4fbca5 https://a.org/b www.c.org"
    whole = by_kind("english", text)
    for size in (3, 7):
        monkeypatch.setattr(token_kinds, "_BLOCK", size)
        monkeypatch.setattr(machine_strings, "_BLOCK", size)
        assert by_kind("english", text) == whole


def test_every_kind_has_its_words():
    assert (
        len({kind.label for kind in TokenKind}) == len({kind.meaning for kind in TokenKind}) == len(TokenKind)
    )


def test_machine_strings_take_all_their_tokens_and_are_counted():
    uuid, digest = "123e4567-e89b-12d3-a456-426614174abc", "d3b07384d113edec49eaa6238ad5ff00"
    text = f"Get\n{uuid}\nhttps://a.org/{uuid}\n{digest}\nWvLTlMrX9NpYDQlEIFlnDA==\nnow"
    found = by_kind("english", text)
    assert (found["uuids"], found["urls"]) == (2 * uuid.encode(), b"https://a.org/")
    assert (found["hashes"], found["base64"]) == (digest.encode(), b"WvLTlMrX9NpYDQlEIFlnDA==")
    assert set(found) == {"uuids", "urls", "hashes", "base64", "words", "spacing"}
    encoding = small("english").encode(text)
    names = {share.name for share in breakdown(encoding.data, encoding).shares()}
    assert names > {"UUIDs (2)", "URLs (1)", "Hashes (1)", "Base64 (1)", "Words"}
