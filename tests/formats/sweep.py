"""Every code point through real vocabularies, against the libraries that own them.

python -m tests.formats.sweep [NAME...]
"""

import sys

from tests import vocabularies

BLOCK = 512
# Planes 4 to 13 are unassigned and 15 and 16 private, so their code points get a shorter setting.
IN_USE = [*range(0xD800), *range(0xE000, 0x34000), *range(0xE0000, 0xE1000)]
OTHERS = [*range(0x34000, 0xE0000), *range(0xE1000, 0x110000)]


def differences(ours, theirs, codes, setting):
    """The code points that differ, found by halving."""
    text = "".join(setting.replace("_", chr(code)) for code in codes)
    if ours.encode(text).ids.tolist() == theirs(text):
        return []
    half = len(codes) // 2
    parts = (codes[:half], codes[half:]) if half else ()
    return [code for part in parts for code in differences(ours, theirs, part, setting)] or codes


def main(names):
    failed = False
    for name in names or vocabularies.owned_by("tiktoken", "meta", "tekken", "tokenizers", "sentencepiece"):
        ours, theirs = vocabularies.ours(name), vocabularies.reference(name)
        found = [
            code
            for codes, setting in ((IN_USE, "a_'s 1_1 "), (OTHERS, "_ "))
            for start in range(0, len(codes), BLOCK)
            for code in differences(ours, theirs, codes[start : start + BLOCK], setting)
        ]
        print(f"{name}: {len(found)} differ", *(f"U+{code:04X}" for code in found[:20]), flush=True)
        failed |= bool(found)
        vocabularies.ours.cache_clear()
        vocabularies.library.cache_clear()
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
