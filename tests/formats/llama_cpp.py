"""Compare GGUF files with llama.cpp: a generated file for every split name, then any files given.

    python -m tests.formats.llama_cpp PATH/TO/llama-tokenize [FILE.gguf...] [--record]

It prints the texts that differ, and a tally. NUL and the characters new in Unicode 16, which llama.cpp does
not know, are left out. `--record` writes llama.cpp's answers for `TEXT` to the fixture that the quick
tests read; that needs a llama.cpp which knows every name.
"""

import argparse
import json
import random
import subprocess
import tempfile
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path

from explorer import formats
from explorer.core import characters
from explorer.core.byte_symbols import ALPHABET, in_alphabet
from explorer.formats.gguf_splits import CHARACTER_LEVEL, MARKS_SPACES, SPLIT_OF
from tests.formats import samples
from tests.strategies import tricky_texts

RECORDED = Path(__file__).parent.parent / "fixtures" / "llama-cpp.json"
END = "<|endoftext|>"
# Each split cuts this differently. It avoids the capitals outside ASCII that llama.cpp approximates.
TEXT = (
    "The camelCase HTTPServer isn't WE'LL, they've: 7 42 1234 x1234567y 3.14 ٣٤٥٦٧ 12²345 (a)[b] `c` $5+6=~^|"
    " ...!?\n/\n\n \r\n\t  two   three"
    + " "
    * 21
    + "end; café cafe\u0301 किताबें। привет 雨です。中文、カナ… “한국어”"
    " ㄅㄆ ภาษา نامه\u200cها، [\u200cx <\u200cy 🦩🦩!\n<sentinel:12> IMGIMGABZ _id a.b/c;\nxyz  \n  "
)


def generated(pre, text=TEXT, architecture="llama"):
    """A file in which any two neighbouring symbols of the text merge, so that a cut shows in the ids."""
    if pre in CHARACTER_LEVEL:
        spelled = (text + text.lower()).replace(" ", "▁" if pre in MARKS_SPACES else " ")
        base = [*sorted({*spelled, "▁"} - {"🦩"}), *(f"<0x{byte:02X}>" for byte in range(256))]
    else:
        spelled, base = in_alphabet(text.encode()), list(ALPHABET)
    known = set(base) - {" ", "\0"}
    pairs = sorted({pair for pair in pairwise(spelled) if known >= set(pair)})
    pairs.sort(key=lambda pair: zlib.crc32("".join(pair).encode()))
    # No merge makes "xyz", so only a whole-piece lookup finds it.
    tokens = [*(token for token in base if token != "\0"), *map("".join, pairs), "xyz", "<unk>", END]
    fields = {"pre": pre, "tokens": tokens, "merges": list(map(" ".join, pairs))}
    fields |= {"token_type": [1] * (len(tokens) - 2) + [2, 3], "bos_token_id": len(tokens) - 1}
    fields |= {"unknown_token_id": len(tokens) - 2, "model": "whitespace" if pre == "whitespace" else "gpt2"}
    return samples.gguf({"general.architecture": architecture}, **fields)


def digest(ids):
    return f"{len(ids)} {zlib.crc32(str(ids).encode()):08x}"


def their_ids(program, path, text, *flags):
    """With start and end tokens. None if this llama.cpp cannot open the file."""
    command = [program, "-m", path, "--stdin", "--ids", "--no-escape", "--log-disable", *flags]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    return json.loads(done.stdout) if done.returncode == 0 else None


def _parts(ids, separator):
    edges = [-1, *(place for place, id in enumerate(ids) if id == separator), len(ids)]
    return [ids[start + 1 : end] for start, end in pairwise(edges)]


def differing(program, path, texts):
    """The texts whose ids differ, or None. One run takes them all, with a special token between them."""
    ours = formats.read(path)
    specials = (token for token in ours.added.tokens if token.special and not (token.lstrip or token.rstrip))
    separator = max(specials, key=lambda token: (token.id != ours.model.unknown, len(token.content)))
    texts = [text for text in texts if separator.content not in text]
    joined = separator.content.join(texts)
    if (theirs := their_ids(program, path, joined)) is None:
        return None
    mine = ours.encode(joined, add_special=True).ids.tolist()
    labels = ["the start token"] * (ours.template.before == (separator.id,)) + texts
    both = zip(labels, _parts(mine, separator.id), _parts(theirs, separator.id), strict=False)
    return [text for text, a, b in both if a != b]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    rng = random.Random(0)
    excerpts = [TEXT[at : at + 30] for at in rng.choices(range(len(TEXT)), k=50)]
    unknown = dict.fromkeys([0, *map(ord, characters.members(characters.runs("new in 16")))])
    texts = [text.translate(unknown) for text in (TEXT, *excerpts, *tricky_texts(250, seed=5))]
    tally, recorded = Counter(), {}
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder) / "own.gguf"
        for subject in [*SPLIT_OF, *arguments.files]:
            if isinstance(subject, str):
                if arguments.record:
                    own.write_bytes(generated(subject))
                    recorded[subject] = digest(their_ids(arguments.program, own, TEXT))
                    continue
                own.write_bytes(generated(subject, "".join(texts)))
            wrong = differing(arguments.program, own if isinstance(subject, str) else subject, texts)
            tally["unknown to this llama.cpp" if wrong is None else "differ" if wrong else "equal"] += 1
            if wrong != []:
                shortest = ascii(sorted(wrong, key=len)[:3]) if wrong else ""
                print(subject, "is unknown" if wrong is None else f"{len(wrong)} of {len(texts)}", shortest)
    if arguments.record:
        RECORDED.write_text(json.dumps(recorded, indent=0, sort_keys=True) + "\n")
    print(dict(tally))


if __name__ == "__main__":
    main()
