import random

import pytest
import tokenizers
from tokenizers import normalizers as theirs

from explorer.core import normalizers
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.stream import Stream
from tests.core.steps import SCALE, check_invariants, pieces, sources, texts

SPELLINGS = ["<s>", "<s>>", "s>", "ab", "abab", "B", "é", "É!", "  ", "   ", "\n", "a b", "中", "_"]
NORMALIZERS = [
    ((), None),
    ((normalizers.Lowercase(),), theirs.Lowercase()),
    ((normalizers.UnicodeForm("NFD"),), theirs.NFD()),
    (
        (normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")),
        theirs.Sequence([theirs.Prepend("▁"), theirs.Replace(" ", "▁")]),
    ),
]


def cut(added, text, parse_special=True, steps=()):
    stream = added.cut_raw(Stream.of(text.encode()), parse_special)
    for step in steps:
        stream = step.apply(stream)
    return added.cut_normalized(stream, parse_special, steps)


def as_bytes_and_tokens(stream):
    parts = zip(pieces(stream), stream.ids.tolist(), strict=True)
    return [id for piece, added in parts for id in ([added] if added >= 0 else piece.encode())]


@pytest.mark.parametrize("parse_special", [True, False])
def test_tokens_are_cut_as_tokenizers_cuts_them(parse_special):
    chance = random.Random(1)
    for seed in range(40 * SCALE):
        steps, normalizer = chance.choice(NORMALIZERS)
        model = tokenizers.models.BPE({f"<0x{b:02X}>": b for b in range(256)}, [], byte_fallback=True)
        reference = tokenizers.Tokenizer(model)
        reference.normalizer, reference.encode_special_tokens = normalizer, not parse_special
        tokens = []
        for id, content in enumerate(chance.sample(SPELLINGS, 6), 256):
            flags = {
                name: chance.random() < 0.35
                for name in ("special", "normalized", "lstrip", "rstrip", "single_word")
            }
            flags["lstrip"] &= not content.isspace()  # tokenizers panics on one inside swallowed whitespace
            tokens.append(AddedToken(id, content, **flags))
            reference.add_tokens([tokenizers.AddedToken(content, **flags)])
        added = AddedTokens(tuple(tokens))
        for text in list(texts(seed, 20, extra=[*SPELLINGS, " ", " "]))[:21]:
            stream = cut(added, text, parse_special, steps)
            assert as_bytes_and_tokens(stream) == reference.encode(text).ids, (tokens, steps, ascii(text))
            check_invariants(text, stream)


def test_swallowed_whitespace_is_a_gap():
    text = "a \t<mask>\n b"
    stream = cut(AddedTokens((AddedToken(9, "<mask>", lstrip=True, rstrip=True),)), text)
    assert sources(text, stream) == ["a", "<mask>", "b"]


def test_recent_tables_know_newer_word_characters():
    tokens = (AddedToken(9, "<mask>", single_word=True),)
    assert cut(AddedTokens(tokens), "<mask>\u088f").ids.tolist() == [9, -1]
    assert cut(AddedTokens(tokens, recent=True), "<mask>\u088f").ids.tolist() == [-1]


def test_only_special_tokens_can_be_read_as_text():
    added = AddedTokens((AddedToken(1, "<s>"), AddedToken(2, "Sjögren", special=False)))
    assert cut(added, "<s>Sjögren").ids.tolist() == [1, 2]
    assert cut(added, "<s>Sjögren", parse_special=False).ids.tolist() == [-1, 2]


def test_a_text_of_nothing_but_tokens():
    added = AddedTokens(tuple(AddedToken(id, content) for id, content in enumerate("abc")))
    assert cut(added, "abc" * 2000).ids.tolist() == [0, 1, 2] * 2000


def test_a_text_without_tokens_is_passed_on_as_it_is():
    stream = Stream.of(b"plain <| text")
    assert AddedTokens((AddedToken(0, "<|end|>"), AddedToken(1, ""))).cut_raw(stream, True) is stream
