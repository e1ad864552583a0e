"""BERT, T5 and Mistral v1 on one thread, spans included, against sentencepiece and tokenizers 0.23.3.

Each run is the first encode of a newly loaded tokenizer, in CPU seconds; contenders take turns, and the
figures are medians. A peer gets the text whole and line by line, and is credited with the faster.
sentencepiece gives ids only; it has no WordPiece, so BERT is held to its speed on T5.
Our ids are checked against the owner's.
"""

import argparse
import os
import statistics
import time

import sentencepiece
import tokenizers

from explorer import formats
from tests import vocabularies
from tests.benchmarks.corpus import corpora

# The file that each contender reads: ours, sentencepiece, tokenizers.
FAMILIES = {
    "BERT": ("bert", "t5-spm", "bert"),
    "T5, tokenizer.json": ("t5", "t5-spm", "t5"),
    "T5, spiece.model": ("t5-spm", "t5-spm", "t5"),
    "Mistral v1": ("mistral-v1", "mistral-v1", "mistral-v1"),
}
TARGETS = {"sentencepiece": 1, "tokenizers": 5}


def seconds(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def time_ours(name, text):
    return seconds(formats.read(vocabularies.path(name)).encode, text, threads=1)


def time_sentencepiece(name, text):
    encode = sentencepiece.SentencePieceProcessor(model_file=str(vocabularies.path(name))).encode
    return min(seconds(encode, text), seconds(encode, text.split("\n"), num_threads=1))


def converted(model):
    """A SentencePiece BPE model as the Hub's tokenizer.json files state it: every split is a merge."""
    ids = {model.id_to_piece(id): id for id in range(len(model))}
    by_score = sorted(ids, key=lambda piece: -model.get_score(ids[piece]))
    splits = ((piece[:at], piece[at:]) for piece in by_score for at in range(1, len(piece)))
    merges = [(left, right) for left, right in splits if left in ids and right in ids]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ids, merges, byte_fallback=True))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    return tokenizer


def time_tokenizers(name, text):
    def load():
        if vocabularies.ENTRIES[name].owner == "tokenizers":
            return tokenizers.Tokenizer.from_file(str(vocabularies.path(name)))
        return converted(vocabularies.library(name))

    return min(seconds(load().encode, text), seconds(load().encode_batch, text.split("\n")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=2, help="of each corpus, from all through it")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"

    print("| Vocabulary | Corpus | MB/s | Times sentencepiece | Times tokenizers |\n|---|---|--:|--:|--:|")
    missed = False
    for corpus, path in corpora().items():
        data = path.read_bytes()
        block = min(100_000, int(100_000 * arguments.megabytes * 1e6 / len(data)))
        text = "".join(data[at : at + block].decode(errors="ignore") for at in range(0, len(data), 100_000))
        for family, names in FAMILIES.items():
            if vocabularies.ours(names[0]).encode(text).ids.tolist() != vocabularies.reference(names[0])(
                text
            ):
                raise SystemExit(f"{family} gives other ids than its owner on {corpus}.")
            contenders = list(zip((time_ours, time_sentencepiece, time_tokenizers), names, strict=True))
            runs = [[measure(name, text) for measure, name in contenders] for _ in range(arguments.runs)]
            ours, *peers = map(statistics.median, zip(*runs, strict=True))
            ratios = [peer / ours for peer in peers]
            missed |= any(ratio < target for ratio, target in zip(ratios, TARGETS.values(), strict=True))
            speed = len(text.encode()) / ours / 1e6
            print(f"| {family} | {corpus} | {speed:.1f} | {ratios[0]:.1f} | {ratios[1]:.1f} |", flush=True)
    if missed:
        raise SystemExit(f"Slower than the targets: {TARGETS}")


if __name__ == "__main__":
    main()
