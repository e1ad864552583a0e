import random

import pytest
import tokenizers
from tokenizers import decoders as theirs

from explorer.core import decoders as ours
from explorer.core.expressions import Regex
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.native.boundary import ints

TOKENS = [
    "<s>",
    "▁low",
    "er",
    "▁",
    "##est",
    "##",
    "new</w>",
    "</w>",
    ".",
    "n't",
    "'s",
    "é",
    " a ",
    "<0x41>",
    "<0x0A>",
    "a▁",
]
VOCABULARY = Vocabulary.of(
    [token.encode() for token in TOKENS], [Kind.SPECIAL] + [Kind.NORMAL] * (len(TOKENS) - 1)
)
LLAMA = (ours.ReplaceDecoder("▁", " "), ours.ByteFallback(), ours.Fuse(), ours.StripDecoder(" ", 1, 0))
PAIRS = [
    ((ours.MetaspaceDecoder(),), theirs.Metaspace()),
    ((ours.MetaspaceDecoder(strip_prefix=False),), theirs.Metaspace(prepend_scheme="never")),
    ((ours.WordPieceDecoder(),), theirs.WordPiece()),
    ((ours.WordPieceDecoder(cleanup=False),), theirs.WordPiece(cleanup=False)),
    ((ours.SuffixDecoder(),), theirs.BPEDecoder()),
    ((ours.StripDecoder(" ", 1, 1),), theirs.Strip(" ", 1, 1)),
    ((ours.ReplaceDecoder(Regex("[a-e]+"), "_"),), theirs.Replace(tokenizers.Regex("[a-e]+"), "_")),
    (
        LLAMA,
        theirs.Sequence(
            [theirs.Replace("▁", " "), theirs.ByteFallback(), theirs.Fuse(), theirs.Strip(" ", 1, 0)]
        ),
    ),
]


def decoded(decoders, *tokens):
    return ours.decode(decoders, VOCABULARY, ints([TOKENS.index(token) for token in tokens])).decode()


@pytest.mark.parametrize(("decoders", "reference"), PAIRS)
def test_text_is_that_of_tokenizers(decoders, reference):
    chance = random.Random(1)
    for length in [*range(7)] * 30 + [2000]:
        tokens = [chance.choice(TOKENS[:-1]), *chance.choices(TOKENS, k=length)]
        assert decoded(decoders, *tokens) == reference.decode(tokens), tokens


def test_without_decoders_tokens_are_joined():
    assert decoded((), "▁low", "er") == "▁lower"
    assert decoded((ours.SpaceJoin(),), "er", "er") == "er er"
    assert decoded(LLAMA) == ""


def test_sentencepiece_takes_back_the_marker_on_each_side_of_a_special_token():
    assert (
        decoded((ours.SentencePieceDecoder(),), "▁", "▁low", "<s>", "▁low", "▁low", "<0x0A>")
        == " low<s>low low\n"
    )
    assert decoded((ours.SentencePieceDecoder(False, True),), "a▁", "a▁", "<s>", "a▁") == "a a<s>a"
