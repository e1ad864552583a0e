"""One vocabulary of each design, built in or made from the built-in tokens, so that tests run offline."""

from dataclasses import replace
from functools import cache
from math import log
from string import ascii_letters, digits, punctuation

import explorer
from explorer.core.decoders import ByteFallback, MetaspaceDecoder, WordPieceDecoder
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.normalizers import BertNormalizer
from explorer.core.splitters import BertSplit, Metaspace, WhitespaceSplit
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary

_CHARACTERS = ascii_letters + digits + punctuation


def _words():
    """The English vocabulary's tokens of letters, the most frequent first. "▁" stands for a space."""
    tokens = small("english").model.vocabulary.tokens
    return [token.decode().replace(" ", "▁") for token in tokens if token.removeprefix(b" ").isalpha()]


def _vocabulary(tokens, scored=False):
    """Id 0 is the unknown token. Scores fall with the id, as Zipf's law has it."""
    tokens = [token.encode() for token in dict.fromkeys(tokens)]
    kinds = [Kind.UNKNOWN] + [Kind.BYTE if each.startswith(b"<0x") else Kind.NORMAL for each in tokens[1:]]
    return Vocabulary.of(tokens, kinds, [-log(10 * id + 10) for id in range(len(tokens))] if scored else None)


def _wordpiece():
    """Uncased, with BERT's pipeline."""
    words = [word.lower() for word in _words()]
    spelled = [word[1:] if word[0] == "▁" else "##" + word for word in words]
    letters = [prefix + character for prefix in ("", "##") for character in _CHARACTERS.lower()]
    return Tokenizer(
        "wordpiece",
        WordPiece(_vocabulary(["[UNK]", "[CLS]", "[SEP]", *letters, *spelled]), 0),
        normalizers=(BertNormalizer(),),
        splitters=(BertSplit(),),
        template=Template((1,), (2,)),
        decoders=(WordPieceDecoder(),),
    )


def _unigram(sentencepiece=False):
    """Like T5's: it has no token for a backslash, nor for anything beyond ASCII."""
    vocabulary = _vocabulary(["<unk>", "▁", *_CHARACTERS.replace("\\", ""), *_words()], scored=True)
    model = Unigram(vocabulary, 0, sentencepiece=sentencepiece)
    return Tokenizer("unigram", model, splitters=(Metaspace(),), decoders=(MetaspaceDecoder(),))


def _scored_bpe():
    """Like Mistral's: merges go by score, the text is not split, and bytes spell what has no token."""
    fallback = [f"<0x{byte:02X}>" for byte in range(256)]
    vocabulary = _vocabulary(["<unk>", *fallback, "▁", *_CHARACTERS, *_words()], scored=True)
    model = BPE(vocabulary, unknown=0, byte_level=False, byte_fallback=True)
    decoders = MetaspaceDecoder(), ByteFallback()
    return Tokenizer("scored-bpe", model, splitters=(Metaspace(split=False),), decoders=decoders)


def _suffix_bpe():
    """Like subword-nmt's: the last character of a word carries "</w>"."""
    english = small("english")
    halves = zip(english.merges.left.tolist(), english.merges.right.tolist(), strict=True)
    pairs = [(english.token_text(left), english.token_text(right)) for left, right in halves]
    ids = {"<unk>": 0}
    for token in (character + end for character in _CHARACTERS for end in ("", "</w>")):
        ids[token] = len(ids)
    rows = []
    for left, right in ((left, right + end) for left, right in pairs for end in ("", "</w>")):
        if left.isalpha() and left in ids and right in ids:
            rows.append([ids[left], ids[right], ids.setdefault(left + right, len(ids))])
    model = BPE(_vocabulary(ids), Merges.of(rows), unknown=0, byte_level=False, suffix=b"</w>")
    return Tokenizer("suffix-bpe", model, splitters=(WhitespaceSplit(),))


def _ranks():
    """Like Llama 3's: merges go by id, and " việc" is found only by looking up the whole piece."""
    english = small("english")
    vocabulary = english.model.vocabulary
    vocabulary = vocabulary.with_tokens({len(vocabulary): (" việc".encode(), Kind.NORMAL)})
    return replace(english, name="ranks", model=BPE(vocabulary, whole_piece=True))


_MAKERS = {
    "english": lambda: explorer.load("builtin-english"),  # GPT-2's split pattern
    "multilingual": lambda: explorer.load("builtin-multilingual"),  # o200k's
    "digits": lambda: small("english").with_pattern("digits"),
    "ranks": _ranks,
    "scored-bpe": _scored_bpe,
    "suffix-bpe": _suffix_bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
    "unigram-spm": lambda: _unigram(sentencepiece=True),
}
BPES = ["english", "multilingual", "digits", "ranks", "scored-bpe", "suffix-bpe"]


@cache
def small(name):
    return _MAKERS[name]()
