"""One cold encode in this process, by one library: `python contenders.py LIBRARY VOCABULARY TEXT THREADS`.

It imports nothing of ours unless asked to, so that it also runs where tokenizers 1.0 is installed.
"""

import hashlib
import json
import os
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

LINES = 20_000  # about this many are encoded one at a time, from all through the text

# Each imports its library and returns a function that opens a vocabulary; that returns the one that encodes.


def _ours():
    from explorer.formats import detection, read, registry  # noqa: F401 (imports are timed for no one)

    for format in registry.FORMATS:
        format.load()
    return lambda path: read(Path(path))


def explorer(threads):
    read = _ours()

    def load(path):
        tokenizer = read(Path(path))
        if pattern := os.environ.get("OTHER_SPLIT"):
            tokenizer = tokenizer.with_pattern(pattern)

        def encode(text):
            encoding = tokenizer.encode(text, threads=threads)
            assert len(encoding.starts) == len(encoding.ends)  # so that the spans are made on the clock
            return encoding

        return encode

    return load


def explorer_batch(threads):
    load = _ours()
    return lambda path: partial(load(path).encode_batch, threads=threads)


def explorer_lines(threads):
    read = _ours()

    def load(path):
        encode = read(path).encode
        return lambda lines: [len(encode(line).ids) for line in lines]

    return load


def gigatoken_batch(threads):
    import awkward  # noqa: F401 (its result needs it)
    import gigatoken

    return lambda path: partial(gigatoken.Tokenizer(path).encode_batch, parallel=False)


def tiktoken_lines(threads):
    read = tiktoken(threads)

    def load(path):
        encode = read(path)
        return lambda lines: [len(encode(line)) for line in lines]

    return load


def gigatoken(threads):
    import gigatoken

    return lambda path: gigatoken.Tokenizer(path).encode


def fastokens(threads):
    import fastokens

    def load(path):
        tokenizer = fastokens.Tokenizer.from_file(path)
        return lambda text: tokenizer.encode_batch_flat([text])[0]

    return load


def snaptokens(threads):
    import snaptokens

    def load(path):
        tokenizer = snaptokens.Tokenizer.from_file(path)
        return lambda text: tokenizer.encode_batch_flat([text])[0]

    return load


def nanotoken(threads):
    import nanotoken

    def load(path):
        tokenizer = nanotoken.Tokenizer(path)
        return lambda text: tokenizer.encode(text, add_special_tokens=False)

    return load


def tokenizers(threads):
    import tokenizers

    def load(path):
        tokenizer = tokenizers.Tokenizer.from_file(path).compile()
        return lambda text: np.from_dlpack(tokenizer.encode(text, add_special_tokens=False).ids_dlpack)

    return load


def tiktoken(threads):
    import tiktoken
    from tiktoken.load import load_tiktoken_bpe

    def load(path):
        ranks, pattern = load_tiktoken_bpe(path), os.environ["SPLIT_PATTERN"]
        return tiktoken.Encoding(
            "", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
        ).encode_ordinary

    return load


def peak_megabytes():
    """The most memory that this process has held."""
    status = Path("/proc/self/status")  # on Linux, getrusage would count the parent's peak too
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run(library, vocabulary, text_file, threads):
    os.environ.update(RAYON_NUM_THREADS=threads, TIKTOKEN_CACHE_DIR="")
    if hasattr(os, "sched_setaffinity"):  # some libraries start threads of their own
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(threads) :])
    load = globals()[library](int(threads))
    text = Path(text_file).read_bytes().decode()
    if library.endswith(("_batch", "_lines")):
        text = [line for line in text.split("\n") if line.strip()]
        text = text[:: len(text) // LINES] if library.endswith("_lines") else text
    clock = getattr(time, os.environ.get("BENCHMARK_CLOCK", "perf_counter"))
    start = clock()
    encode = load(vocabulary)
    loaded = clock()
    result = encode(text)
    figures = {"seconds": clock() - loaded, "open": loaded - start, "peak": peak_megabytes()}
    ids = getattr(result, "ids", result)
    if library == "gigatoken_batch":
        import awkward

        ids = awkward.flatten(ids)
    ids = np.frombuffer(ids, np.uint32) if isinstance(ids, bytes) else np.asarray(ids).astype(np.uint32)
    print(json.dumps({**figures, "ids": hashlib.sha256(ids.tobytes()).hexdigest()}))


if __name__ == "__main__":
    run(*sys.argv[1:])
