"""A small tokenizer of each family, made from the built-in English vocabulary: none needs a download."""

from dataclasses import replace
from functools import cache

import numpy as np

import explorer
from explorer.core import decoders
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.baselines import BASELINES
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.normalizers import BertNormalizer, Prepend, Replace, Scheme, SentencePieceNormalizer
from explorer.core.splitters import Behavior, BertSplit, Metaspace, Split, WhitespaceSplit
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary

PATTERNS = ["gpt2", "cl100k", "o200k", "deepseek", "digits", "none"]
LOCAL = [*PATTERNS, "wordpiece", "unigram", "marked", "marked-first", "marked-split", *BASELINES]
FAMILIES = [*LOCAL, "sentencepiece"]


def _tokenizer(name, spell, model, **steps):
    """`spell` gives the family's spellings of an English token."""
    english = [token.decode(errors="ignore") for token in pipeline("gpt2").vocabulary.tokens[:2000]]
    words = dict.fromkeys(word for token in english for word in spell(token) if word)
    spellings = [b"<unk>", b"</s>", *(b"<0x%02X>" % byte for byte in range(256)), *map(str.encode, words)]
    plain = Vocabulary.of(spellings)
    kinds = np.array([Kind.UNKNOWN, Kind.SPECIAL, *[Kind.BYTE] * 256, *[Kind.NORMAL] * len(words)], np.uint8)
    vocabulary = replace(plain, kinds=kinds, scores=-np.log(np.arange(len(plain)) + 2.0))
    added = AddedTokens((AddedToken(1, "</s>"),))
    return Tokenizer(name, model(vocabulary), added=added, template=Template((1,), (1,)), **steps)


def _marked(token):
    return [token.replace(" ", "▁")]


def _scored_bpe(vocabulary):
    return BPE(vocabulary, unknown=0, byte_level=False, byte_fallback=True)


@cache
def pipeline(name):
    if name in BASELINES:
        return BASELINES[name]()
    if name in PATTERNS:
        return explorer.load("builtin-english").with_pattern(name)
    marks = Replace(" ", "▁")
    spell, model, steps = {
        "wordpiece": (
            lambda token: [token.strip(), token.strip() and f"##{token.strip()}"],
            lambda vocabulary: WordPiece(vocabulary, unknown=0),
            {"normalizers": (BertNormalizer(),), "splitters": (BertSplit(),)},
        ),
        "unigram": (
            _marked,
            lambda vocabulary: Unigram(vocabulary, unknown=0),
            {"splitters": (WhitespaceSplit(), Metaspace())},
        ),
        "sentencepiece": (
            _marked,
            lambda vocabulary: Unigram(vocabulary, unknown=0, sentencepiece=True),
            {"normalizers": (SentencePieceNormalizer(),)},
        ),
        "marked": (_marked, _scored_bpe, {"normalizers": (Prepend("▁"), marks)}),
        "marked-first": (_marked, _scored_bpe, {"splitters": (Metaspace("▁", Scheme.FIRST, split=False),)}),
        "marked-split": (  # as Gemma's: a splitter that finds nothing left to cut at
            _marked,
            _scored_bpe,
            {"normalizers": (marks,), "splitters": (Split(" ", Behavior.MERGED_WITH_PREVIOUS),)},
        ),
    }[name]
    decoder = decoders.SentencePieceDecoder(strip_prefix=name != "marked-split")
    decoder = decoders.WordPieceDecoder() if name == "wordpiece" else decoder
    return _tokenizer(name, spell, model, decoders=(decoder,), **steps)
