"""Seeded generators of the text on which tokenizers go wrong."""

import random

SPACES = [
    *(" ", " ", " ", "  ", "   ", " " * 17, "\t", "\n", "\n\n", "\r\n", "\r", " \n", "\n ", "\v", "\f"),
    *("\x1c", "\x85", "\xa0", "\u1680", "\u180e", "\u2003", "\u200b", "\u2028", "\u2029", "\u3000", "\ufeff"),
]
WORDS = [
    *(
        "the",
        "The",
        "THE",
        "low",
        "lower",
        "newest",
        "widest",
        "a",
        "I",
        "tokenization",
        "camelCaseHTTPServer",
    ),
    *("'s", "'S", "'ſ", "'t", "'re", "'VE", "'m", "'ll", "'d", "'", "don't", "’s", "aaaaaaa", "abababab"),
    *("café", "cafe\u0301", "Ångström", "İstanbul", "ΟΔΟΣ", "Straße", "ǅ", "ﬁn", "Ａ\u0301", "ｶﾞ", "㍿", "ﷺ"),
    *("привет", "مرحبا", "نامه\u200cها", "שָׁלוֹם", "किताबें", "தமிழ்", "ภาษาไทย", "မြန်မာ", " việc", "ሰላም"),
    *("雨です", "鰻丼", "中文", "カタカナー", "한국어", "\u1112\u1161\u11ab", "𠮷", "\U0002b820", "々"),
]
NUMBERS = [
    "0",
    "7",
    "42",
    "123",
    "1234",
    "1234567",
    "3.14",
    "1,000",
    "²",
    "½",
    "Ⅷ",
    "٣٤٥٦",
    "१२३४",
    "１２３４",
    "𝟘",
]
SYMBOLS = [
    *'.,!?;:-_/\\()[]{}<>#@$%^&*+=|~`"',
    *("...", "--", "://", "/\n", "!\r\n", "##", "@@", "</w>", "▁", "▁▁", "Ġ", "<0x41>", "€", "—", "。", "«"),
    *("🦩", "👩\u200d👩\u200d👧", "🇯🇵", "❤\ufe0f", "👍🏽"),
]
ODDITIES = [
    *("\0", "\x04", "\x1b", "\x7f", "\xad", "\u0301", "\u0323\u0307", "\u200d", "\u202e", "\ue000", "\ufdd0"),
    *("\ufffd", "\uffff", "\U0010ffff", "\U000e0041"),
    # Each lies on a border between the Unicode versions that the libraries follow.
    *("\u1c89", "\u088f", "\u0558", "\u0295", "\u061d", "\u2e43", "\u0897", "\U0001246f"),
]
SPECIALS = [
    "<|endoftext|>",
    "<|end",
    "<s>",
    "</s>",
    "<unk>",
    "<mask>",
    "[CLS]",
    "[MASK]",
    "[INST]",
    "<|im_start|>",
]

_GROUPS = (SPACES, WORDS, NUMBERS, SYMBOLS, ODDITIES, SPECIALS)
_WEIGHTS = (30, 30, 8, 15, 5, 3)


def any_character(rng):
    """Any code point but a surrogate, most often from the blocks in daily use."""
    code = rng.randrange(rng.choice((0x80, 0x800, 0x3400, 0x10000, 0x20000, 0x110000)))
    return "?" if 0xD800 <= code <= 0xDFFF else chr(code)


def tricky_text(rng, parts=12, extra=()):
    """Up to `parts` fragments run together. `extra` adds some, such as a vocabulary's own tokens."""

    def fragment():
        roll = rng.random()
        if roll < 0.08:
            return any_character(rng)
        chosen = rng.choice(extra if extra and roll < 0.35 else rng.choices(_GROUPS, _WEIGHTS)[0])
        return chosen * rng.randint(2, 6) if rng.random() < 0.06 else chosen

    return "".join(fragment() for _ in range(rng.randint(1, parts)))


def tricky_texts(count, seed=0, parts=12, extra=()):
    """`count` texts, the empty one first."""
    rng = random.Random(seed)
    return ["", *(tricky_text(rng, parts, extra) for _ in range(count - 1))]


def own_fragments(tokenizer, count=300, seed=0):
    """Some of a tokenizer's tokens as text. Side by side they meet merges that ordinary text does not."""
    rng = random.Random(seed)
    vocabulary = tokenizer.vocabulary
    ids = [id for id in rng.choices(range(len(vocabulary)), k=count) if vocabulary.has(id)]
    added = [token.content for token in tokenizer.added.tokens]
    texts = [tokenizer.token_bytes(id).decode(errors="ignore") for id in ids]
    return [text for text in texts if text] + rng.sample(added, min(len(added), count // 10))
