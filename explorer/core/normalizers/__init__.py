"""Steps that rewrite a text before it is split."""

from explorer.core.normalizers.bert import BertNormalizer, GgufBertNormalizer
from explorer.core.normalizers.sentencepiece import Precompiled, SentencePieceNormalizer
from explorer.core.normalizers.simple import (
    Lowercase,
    Nmt,
    Prepend,
    Replace,
    Strip,
    StripAccents,
    UnicodeForm,
)
from explorer.core.normalizers.spaces import MARKER, Marking, MarkSpaces, PrefixSpace, Scheme

__all__ = [
    "MARKER",
    "BertNormalizer",
    "GgufBertNormalizer",
    "Lowercase",
    "MarkSpaces",
    "Marking",
    "Nmt",
    "Precompiled",
    "PrefixSpace",
    "Prepend",
    "Replace",
    "Scheme",
    "SentencePieceNormalizer",
    "Strip",
    "StripAccents",
    "UnicodeForm",
]  # fmt: skip
