"""OpenAI's rank files: from our downloads, from tiktoken's cache, or from OpenAI. Always checked by hash."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from explorer.base.progress import Progress
from explorer.base.storage import disk_errors, download_folder, write_atomically
from explorer.library.downloads import download, run_cancellable

_HOST = "https://openaipublic.blob.core.windows.net"
_SHARED_FILES = {"o200k_harmony": "o200k_base", "p50k_edit": "p50k_base"}

GPT2 = "openai-community/gpt2"
# tiktoken keeps GPT-2 as these two files, which are byte for byte the Hub's.
_GPT2_FILES = {
    "vocab.json": ("encoder.json", "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783"),
    "merges.txt": ("vocab.bpe", "1ce1664773c50f3e0cc8842619a93edc4624525b728b188a9e0be33b7726adc5"),
}


def has_hash(path: Path, expected: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == expected
    except OSError:
        return False


def _in_tiktoken_cache(address: str) -> Path:
    """Where tiktoken would keep the file at this address on OpenAI's host."""
    folder = os.environ.get("TIKTOKEN_CACHE_DIR") or os.environ.get("DATA_GYM_CACHE_DIR")
    name = hashlib.sha1(f"{_HOST}/{address}".encode(), usedforsecurity=False).hexdigest()
    return Path(folder or Path(tempfile.gettempdir(), "data-gym-cache"), name)


def download_path(encoding: str) -> Path:
    """Where our own download of an encoding's file goes."""
    return download_folder() / "openai" / f"{_SHARED_FILES.get(encoding, encoding)}.tiktoken"


def sha256(encoding: str) -> str:
    from explorer.formats.known_ranks import KNOWN

    return KNOWN[encoding].sha256


def cached(encoding: str) -> Path | None:
    """The encoding's rank file, if an intact copy is on this computer."""
    ours = download_path(encoding)
    places = (ours, _in_tiktoken_cache(f"encodings/{ours.name}"))
    return next((path for path in places if has_hash(path, sha256(encoding))), None)


def fetch(encoding: str, progress: Progress) -> Path:
    """Download the encoding's rank file from OpenAI, or from the user's mirror of OpenAI's folder."""
    target = download_path(encoding)
    folder = os.environ.get("TOKENIZER_EXPLORER_OPENAI_URL") or f"{_HOST}/encodings"
    work = partial(
        download,
        target.stem,
        f"{folder.rstrip('/')}/{target.name}",
        has_right_hash=lambda data: hashlib.sha256(data).hexdigest() == sha256(encoding),
    )
    write_atomically(target, run_cancellable(work, progress))
    return target


def cached_gpt2() -> dict[str, Path]:
    """GPT-2's files in tiktoken's cache, by their usual names; empty unless both are intact."""
    paths = {
        name: _in_tiktoken_cache(f"gpt-2/encodings/main/{file}") for name, (file, _) in _GPT2_FILES.items()
    }
    return paths if all(has_hash(paths[name], each) for name, (_, each) in _GPT2_FILES.items()) else {}


@contextmanager
def gpt2_folder(files: dict[str, Path]) -> Iterator[Path]:
    """The files of `cached_gpt2`, laid out for a while as a model's folder."""
    with disk_errors("write", tempfile.gettempdir()), tempfile.TemporaryDirectory() as scratch:
        for name, path in files.items():
            shutil.copyfile(path, Path(scratch, name))
        roles = dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<|endoftext|>")
        Path(scratch, "tokenizer_config.json").write_text(json.dumps(roles), encoding="utf-8")
        yield Path(scratch)
