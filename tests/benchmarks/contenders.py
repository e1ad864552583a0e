"""One cold encode in this process, by one library: `python contenders.py LIBRARY VOCABULARY TEXT THREADS`.

It imports nothing of ours unless asked to, so that it also runs where tokenizers 1.0 is installed.
"""

import hashlib
import json
import os
import sys
import time
from pathlib import Path

import numpy as np

# Each imports its library and returns a function that opens a vocabulary; that returns the one that encodes.


def explorer(threads):
    from explorer.formats import detection, read, registry  # noqa: F401 (imports are timed for no one)

    for format in registry.FORMATS:
        format.load()

    def load(path):
        tokenizer = read(Path(path))
        return lambda text: tokenizer.encode(text, threads=threads)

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
    clock = getattr(time, os.environ.get("BENCHMARK_CLOCK", "perf_counter"))
    start = clock()
    encode = load(vocabulary)
    loaded = clock()
    result = encode(text)
    figures = {"seconds": clock() - loaded, "open": loaded - start, "peak": peak_megabytes()}
    ids = getattr(result, "ids", result)
    ids = np.frombuffer(ids, np.uint32) if isinstance(ids, bytes) else np.asarray(ids).astype(np.uint32)
    print(json.dumps({**figures, "ids": hashlib.sha256(ids.tobytes()).hexdigest()}))


if __name__ == "__main__":
    run(*sys.argv[1:])
