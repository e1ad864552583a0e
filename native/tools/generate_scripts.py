"""Write `resources/scripts.json`: the script of each character, as SentencePiece's trainer has it.

Its table is frozen at an old version of Unicode. So this script asks the trainer which characters it joins.

    python native/tools/generate_scripts.py

Run it with the development dependencies. The file lists the first code point of each run of characters, and
the run's group: 0 for marks, which take the script before them; 1 for what all scripts share; and a number
for each script.
"""

import io
import json
from collections.abc import Iterable
from itertools import combinations, pairwise
from pathlib import Path

import regex
import sentencepiece

TARGET = Path(__file__).resolve().parents[2] / "resources" / "scripts.json"
INHERITED, COMMON = 0, 1


def joined(pairs: Iterable[str]) -> set[str]:
    """Those of the two-character words that BPE merges, given room for all."""
    words, model = list(pairs), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(words),
        model_writer=model,
        model_type="bpe",
        vocab_size=3 * len(words) + 10,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        minloglevel=2,
    )
    trained = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return set(trained.id_to_piece(list(range(len(trained))))) & set(words)


def groups() -> dict[str, int]:
    """The group of each character that is not common."""
    every = "".join(map(chr, [*range(0x21, 0xD800), *range(0xE000, 0x110000)]))
    assigned = regex.findall(r"[^\p{Cn}\p{Co}▁▅]", every)  # the trainer reserves those two
    after_stop, after_letter = (joined(first + each for each in assigned) for first in ".a")
    found = {each: INHERITED for each in assigned if "." + each in after_stop and "a" + each in after_letter}
    letters = [each for each in assigned if "." + each not in after_stop]
    neighbours = joined(map("".join, pairwise(letters)))
    firsts = [letters[0], *(b for a, b in pairwise(letters) if a + b not in neighbours)]
    alike = joined(map("".join, combinations(firsts, 2)))
    leader_of = {each: next(f for f in firsts if f == each or f + each in alike) for each in firsts}
    numbers = {leader: number for number, leader in enumerate(sorted(set(leader_of.values())), COMMON + 1)}
    group = COMMON
    for letter in letters:
        found[letter] = group = numbers[leader_of[letter]] if letter in leader_of else group
    return found


def main() -> None:
    found = groups()
    by_code = [found.get(chr(code), COMMON) for code in range(0x110000)]
    starts = [0, *(code for code, (a, b) in enumerate(pairwise(by_code), 1) if a != b)]
    runs = {"starts": starts, "groups": [by_code[start] for start in starts]}
    TARGET.write_text(json.dumps(runs, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
