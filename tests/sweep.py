"""Put every code point through real vocabularies, and list those whose ids are not the owning library's.

    python -m tests.sweep [NAME...]

Too slow for the suite: about a minute for each vocabulary of tokenizers. Format 2.0 is judged by tokenizers
1.0.0, which cannot share a process with 0.23.3; give an interpreter that has it as --tokenizers-1.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from explorer.core.characters import membership
from tests import vocabularies

BATCH = 256

# Between letters, after a space, doubled, beside a digit, in a contraction, and among marks to be ordered.
CONTEXTS = "a{0}b {0}{0}1{0}'{0} A\u0301{0}\u0316\n"
PLAIN_CONTEXT = "a{0}b "
"""For the million code points that are unassigned or private, in planes where Unicode puts nothing yet."""

SERVER = """
import json, sys, tokenizers
encoder = tokenizers.Tokenizer.from_file(sys.argv[1]).compile()
for line in sys.stdin:
    print(json.dumps(list(encoder.encode(json.loads(line), add_special_tokens=False).ids)), flush=True)
"""


def probe(code: int) -> str:
    in_use = code < 0x20000 or not membership("unassigned")[code] or 0x323B0 <= code < 0x34000
    return (CONTEXTS if in_use and code < 0xF0000 else PLAIN_CONTEXT).format(chr(code))


def differing(codes: list[int], agree: Callable[[str], bool]) -> Iterator[int]:
    if agree("".join(map(probe, codes))):
        return
    alone = [code for code in codes if not agree(probe(code))]
    yield from alone or codes[:1]  # a difference that shows only in company is put down to the batch's first


def spelled(codes: list[int]) -> str:
    runs = np.split(codes, np.flatnonzero(np.diff(codes) != 1) + 1)
    return " ".join(f"U+{run[0]:04X}" + f"–{run[-1]:04X}" * (len(run) > 1) for run in runs)


def comparison(name: str, python: str | None, stack: ExitStack) -> Callable[[str], bool] | None:
    """Whether we and the owner agree on a text. None if the owner is not at hand."""
    owner = vocabularies.ENTRIES[name].owner
    if owner == "llama.cpp" or (owner == "tokenizers 1.0" and python is None):
        return None
    ours = vocabularies.ours(name)
    if owner == "subword-nmt":
        return lambda text: _units(ours, text) == _subword_nmt_units(vocabularies.library(name), text)
    if owner != "tokenizers 1.0":
        theirs = vocabularies.reference(name)
        return lambda text: ours.encode(text).ids.tolist() == theirs(text)
    command = [python, "-c", SERVER, str(vocabularies.path(name))]
    server = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    )

    def agree(text: str) -> bool:
        print(json.dumps(text), file=server.stdin, flush=True)
        return ours.encode(text).ids.tolist() == json.loads(server.stdout.readline())

    return agree


def _units(tokenizer, text: str) -> list[str]:
    """subword-nmt has no ids, so the units' text is compared."""
    encoding = tokenizer.encode(text)
    spans = zip(encoding.starts.tolist(), encoding.ends.tolist(), strict=True)
    return [encoding.data[start:end].decode() for start, end in spans if start < end]


def _subword_nmt_units(codes, text: str) -> list[str]:
    codes.separator, codes.cache = "", {}
    lines = text.replace("\r", "\n").split("\n")
    return [unit for line in lines for unit in codes.segment_tokens(line.split(" "))]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(vocabularies.ENTRIES)}")
    parser.add_argument("--tokenizers-1", metavar="PYTHON")
    arguments = parser.parse_args()
    codes = [*range(0xD800), *range(0xE000, 0x110000)]
    failed = False
    for name in arguments.names or vocabularies.ENTRIES:
        with ExitStack() as stack:
            if (agree := comparison(name, arguments.tokenizers_1, stack)) is None:
                print(f"{name}: not swept, for want of {vocabularies.ENTRIES[name].owner}", flush=True)
                continue
            wrong = [
                c for at in range(0, len(codes), BATCH) for c in differing(codes[at : at + BATCH], agree)
            ]
        print(
            f"{name}: {len(wrong):,} of {len(codes):,} differ {spelled(wrong) if wrong else ''}", flush=True
        )
        failed |= bool(wrong)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
