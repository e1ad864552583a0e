"""A small tokenizer for each way of cutting and rewriting a text. None needs a download."""

from dataclasses import replace
from functools import cache

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.baselines import BASELINES
from explorer.core.decoders import SentencePieceDecoder
from explorer.core.normalizers import Prepend, Replace, Scheme, SentencePieceNormalizer
from explorer.core.splitters import Behavior, Metaspace, Split, WhitespaceSplit
from explorer.core.tokenizer import Template
from tests.analysis.small_vocabularies import small

PATTERNS = ["gpt2", "cl100k", "o200k", "deepseek", "digits", "none"]
_MARKS = Replace(" ", "▁")
_VARIANTS = {  # name: the small vocabulary, and what differs from it
    "wordpiece": ("wordpiece", {}),
    "unigram": ("unigram", {"splitters": (WhitespaceSplit(), Metaspace())}),
    "marked": ("scored-bpe", {"normalizers": (Prepend("▁"), _MARKS), "splitters": ()}),
    "marked-first": ("scored-bpe", {"splitters": (Metaspace("▁", Scheme.FIRST, split=False),)}),
    "marked-split": (  # as Gemma's: a splitter that finds nothing left to cut at
        "scored-bpe",
        {
            "normalizers": (_MARKS,),
            "splitters": (Split(" ", Behavior.MERGED_WITH_PREVIOUS),),
            "decoders": (SentencePieceDecoder(strip_prefix=False),),
        },
    ),
}
LOCAL = [*PATTERNS, *_VARIANTS, *BASELINES]
FAMILIES = [*LOCAL, "sentencepiece"]


@cache
def pipeline(name):
    """Those that are not byte-level or baselines have "</s>" as their start, end and only added token."""
    if name in BASELINES:
        return BASELINES[name]()
    if name in PATTERNS:
        return small("english").with_pattern(name)
    if name == "sentencepiece":
        base = pipeline("unigram")
        model = replace(base.model, sentencepiece=True)
        return replace(base, model=model, normalizers=(SentencePieceNormalizer(),), splitters=())
    base, changes = _VARIANTS[name]
    end = len(small(base).vocabulary)
    added = AddedTokens((AddedToken(end, "</s>"),))
    return replace(small(base), added=added, template=Template((end,), (end,)), **changes)
