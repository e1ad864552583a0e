import random

import pytest

from explorer.analysis.vocabulary.token_classes import SCRIPTS, Content, TokenClasses, TokenTexts
from explorer.core.vocabulary import Vocabulary

CASES = [
    (" the", "Latin", Content.WORDS),
    ("'ll", "Latin", Content.WORDS),
    ("-based", "Latin", Content.WORDS),
    ("getName", "Latin", Content.CODE),
    (".size", "Latin", Content.CODE),
    ("]);\n", "No script", Content.CODE),
    ("[unused7]", "No script", Content.SPECIAL),
    (" unused", "Latin", Content.WORDS),
    (" (", "No script", Content.PUNCTUATION),
    ("...", "No script", Content.PUNCTUATION),
    ("❤️", "No script", Content.PUNCTUATION),
    (" 2024", "No script", Content.NUMBERS),
    ("१२", "No script", Content.NUMBERS),
    ("\r\n\t ", "No script", Content.SPACE),
    ("\u200b", "No script", Content.INVISIBLE),
    ("\0", "No script", Content.INVISIBLE),
    ("ें", "Devanagari", Content.WORDS),
    ("e\u0301", "Latin", Content.WORDS),
    ("食べる", "Kana", Content.WORDS),
    ("中国", "Han", Content.WORDS),
    ("Tシャツ", "Mixed scripts", Content.WORDS),
    ("ᏣᎳᎩ", "Other scripts", Content.WORDS),
    ("о\udcd0", "Cyrillic", Content.PARTIAL),
    ("\udcbe", "No script", Content.PARTIAL),  # with the byte before it, this would be a letter
]


@pytest.mark.parametrize("step", [1, -1])
def test_each_token_is_judged_by_itself(step):
    vocabulary = Vocabulary.of([text.encode(errors="surrogateescape") for text, *_ in CASES[::step]])
    classes = TokenClasses.of(TokenTexts.of(vocabulary), vocabulary.kinds)
    found = [
        (SCRIPTS[each], Content(kind)) for each, kind in zip(classes.scripts, classes.contents, strict=True)
    ]
    assert found == [case[1:] for case in CASES[::step]]


def test_any_bytes_are_cut_back_into_their_tokens():
    rng, parts = (
        random.Random(0),
        [b"", b"a", b" ", *(bytes([byte]) for byte in "é雨😀".encode()), b"\xed\xb2"],
    )
    tokens = [b"".join(rng.choices(parts, k=rng.randrange(6))) for _ in range(3000)]
    escaped = (token.decode(errors="surrogateescape") for token in tokens)
    expected = [text.translate(dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")) for text in escaped]
    assert TokenTexts.of(Vocabulary.of(tokens)).each == expected
