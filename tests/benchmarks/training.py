"""Training on two threads, with time and memory against the peers.

byte-level: 32,000 tokens on 30 MB, against tokenizers and gigabpe; and memory at 300 MB. Ours and
tokenizers' merges are checked to be the same.

Every other style: 8,000 and 32,000 tokens on 9 MB, against tokenizers or sentencepiece, with the length of
1 MB that is held out. SentencePiece BPE's tokens are checked to be sentencepiece's, and Unigram's held-out
text to be no longer.

Each run is a fresh process, contenders take turns, and the figures are medians. Seconds leave out imports;
peak memory is that of the whole process.
"""

import argparse
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from tests.benchmarks.corpus import NAMES, corpora

SIZE, THREADS = 32_000, 2
ROOT = Path(__file__).resolve().parents[2]


def explorer(paths, pattern="gpt2"):
    from explorer.training.api import train

    yield
    tokenizer = train(paths, SIZE, pattern, THREADS)
    yield
    yield [(merge.left, merge.right) for merge in tokenizer.merges]


def gigabpe(paths):
    import gigabpe

    yield
    gigabpe.train_bpe(paths, SIZE, pretokenizer="bytelevel", threads=THREADS)
    yield
    yield None  # it reads line by line, and so learns other merges


def tokenizers(paths, whole_files=False):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=SIZE, initial_alphabet=alphabet, show_progress=False)
    yield
    if whole_files:
        tokenizer.train_from_iterator((Path(path).read_bytes().decode() for path in paths), trainer)
    else:
        tokenizer.train(paths, trainer)  # line by line: its fastest and leanest way
    yield
    model = json.loads(tokenizer.to_str())["model"]
    yield [(model["vocab"][left], model["vocab"][right]) for left, right in model["merges"]]


def held_out_lines(paths):
    return [line for line in Path(paths[1]).read_bytes().decode().split("\n") if line]


def explorer_style(paths, style, size, encoding=None):
    from explorer.training.api import train

    yield
    tokenizer = train(paths[0], size, threads=THREADS, style=style, encoding=encoding)
    yield
    tokens = [token.decode() for token in tokenizer.vocabulary.tokens]
    yield tokens, len(tokenizer.encode_batch(held_out_lines(paths)).ids)


def tokenizers_wordpiece(paths, size):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=size, special_tokens=specials, show_progress=False)
    yield
    tokenizer.train(paths[:1], trainer)
    yield
    yield list(tokenizer.get_vocab()), sum(map(len, tokenizer.encode_batch(held_out_lines(paths))))


def sentencepiece(paths, model_type, size):
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    model = io.BytesIO()
    yield
    SentencePieceTrainer.train(
        input=paths[0], model_writer=model, model_type=model_type, vocab_size=size, num_threads=THREADS,
        normalization_rule_name="identity", remove_extra_whitespaces=False, character_coverage=1.0,
        byte_fallback=True, max_sentence_length=1 << 30, minloglevel=2,
    )  # fmt: skip
    yield
    trained = SentencePieceProcessor(model_proto=model.getvalue())
    yield trained.id_to_piece(list(range(size))), sum(map(len, trained.encode(held_out_lines(paths))))


# Each is a generator that pauses before and after the timed work. Then it gives its merges or, for the other
# styles, its tokens and the held-out length.
CONTENDERS = {
    "explorer": explorer,
    "gigabpe": gigabpe,
    "tokenizers": tokenizers,
    "tokenizers, whole files": lambda paths: tokenizers(paths, whole_files=True),
    "explorer, no split": lambda paths: explorer(paths, "none"),
    "explorer style": explorer_style,
    "tokenizers wordpiece": tokenizers_wordpiece,
    "sentencepiece": sentencepiece,
}
PEERS = {
    "wordpiece": ["tokenizers wordpiece"],
    "wordpiece-likelihood": ["tokenizers wordpiece"],
    "sentencepiece-bpe": ["sentencepiece", "bpe"],
    "unigram": ["sentencepiece", "unigram"],
}


def peak_megabytes():
    status = Path("/proc/self/status")  # on Linux, getrusage would count the parent's peak too
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run_here(name, paths, settings):
    stages = CONTENDERS[name](paths, *settings)
    next(stages)
    start, cpu = time.perf_counter(), time.process_time()
    next(stages)
    figures = {
        "seconds": time.perf_counter() - start,
        "cpu": time.process_time() - cpu,
        "peak": peak_megabytes(),
    }
    print(json.dumps({**figures, "result": next(stages)}))


def run(name, paths, *settings):
    job = json.dumps([name, list(map(str, paths)), settings])
    command = [sys.executable, "-m", "tests.benchmarks.training", "--one", job]
    environment = {**os.environ, "RAYON_NUM_THREADS": str(THREADS)}
    return json.loads(
        subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE).stdout
    )


def show(title, runs, ours=None):
    seconds, cpu, peak = (statistics.median(run[key] for run in runs) for key in ("seconds", "cpu", "peak"))
    ratios = f"{seconds / ours[0]:8.1f}x {peak / ours[1]:8.2f}x" if ours else ""
    print(f"{title:38}{seconds:8.2f}{cpu:8.2f}{peak:9.0f}{ratios}", flush=True)
    return seconds, peak


def split_off_a_tenth(path, folder):
    """Files to train on and to hold out: of every thousand lines, the last hundred are held out."""
    lines, paths = path.read_bytes().splitlines(keepends=True), [folder / "train.txt", folder / "held.txt"]
    for held, part in enumerate(paths):
        part.write_bytes(b"".join(line for at, line in enumerate(lines) if (at % 1000 >= 900) == held))
    return paths


def compare_style(style, paths, size, rounds):
    peer, *settings = PEERS[style]
    jobs = {
        "explorer": ("explorer style", paths, style, size, "utf-8"),  # the peers detect no charset either
        "explorer, detecting the charset": ("explorer style", paths, style, size),
        peer: (peer, paths, *settings, size),
    }
    turns = [{title: run(*job) for title, job in jobs.items()} for _ in range(rounds)]
    ours = None
    for title in jobs:
        figures = show(title, [turn[title] for turn in turns], ours)
        ours = ours or figures
    (tokens, length), (their_tokens, their_length) = (
        turns[0][title]["result"] for title in ("explorer", peer)
    )
    shared = len(set(tokens) & set(their_tokens)) / size
    print(f"Held out: {length:,} tokens against {their_length:,}. {shared:.1%} of the tokens are shared.\n")
    if style == "sentencepiece-bpe" and tokens != their_tokens:
        sys.exit("The tokens differ from those of sentencepiece.")
    if style == "unigram" and length > their_length:
        sys.exit("Held-out text is longer than under sentencepiece's vocabulary.")


def print_heading(title):
    print(f"{title:38}{'seconds':>8}{'CPU s':>8}{'peak MB':>9}{'time':>9}{'memory':>10}")


def byte_level(rounds):
    paths = list(corpora().values())
    peers = [
        name for name in ("gigabpe", "tokenizers") if find_spec(name) or print(f"{name} is not installed.")
    ]
    runs = {name: [] for name in ("explorer", *peers)}
    for _ in range(rounds):
        for name, results in runs.items():
            results.append(run(name, paths))
    print_heading("byte-level, 32,000")
    ours = show("explorer, 30 MB", runs["explorer"])
    for name in peers:
        show(f"{name}, 30 MB", runs[name], ours)

    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch) / "large.txt"
        with large.open("wb") as file:
            for path in paths * 10:
                file.write(path.read_bytes())
        show("explorer, 300 MB (the 30 ten times)", [run("explorer", [large])], ours)
    show("explorer, 10 MB as one piece", [run("explorer, no split", paths[:1])])
    if "tokenizers" in peers:
        if run("tokenizers, whole files", paths)["result"] != runs["explorer"][0]["result"]:
            sys.exit("The merges differ from those of tokenizers.")
        print("All merges equal those of tokenizers, given each file as one string.")


def main(words=()):
    parser, styles = argparse.ArgumentParser(description=__doc__), ["byte-level", *PEERS]
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--styles", nargs="+", choices=styles, default=styles)
    parser.add_argument("--corpora", nargs="+", choices=NAMES, default=["english", "multi"])
    parser.add_argument("--one", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args(words)
    if arguments.one:
        return run_here(*arguments.one)
    if "byte-level" in arguments.styles:
        byte_level(arguments.rounds)
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as scratch:
            paths = split_off_a_tenth(corpora()[corpus], Path(scratch))
            for style, size in product(
                [style for style in arguments.styles if style in PEERS], (8_000, SIZE)
            ):
                if "wordpiece" in style and (corpus, size) == ("multi", 8_000):
                    continue  # its characters and their ## forms alone are more
                print_heading(f"{style}, {corpus}, {size:,}")
                compare_style(style, paths, size, arguments.rounds)


if __name__ == "__main__":
    main(sys.argv[1:])
