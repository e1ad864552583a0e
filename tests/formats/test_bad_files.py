import gzip
import json
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from explorer import ExplorerError, formats
from explorer.base.errors import Cancelled
from explorer.formats import json_fields
from tests.formats import samples
from tests.formats.checks import ids
from tests.fuzz.mutators import mutated_bytes

TEXTUAL = ["ranks", "byte-level", "unigram", "pair", "folder", "vocab.txt", "codes", "codes 0.1", "tekken"]
SAVED_AS = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: data + b"\n \r\n\n",
    "no final newline": lambda data: data.rstrip(b"\n"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
}


def with_model(**changes):
    document = samples.byte_level_json()
    return samples.as_json(document | {"model": document["model"] | changes})


def refusal(path):
    with pytest.raises(ExplorerError) as refused:
        formats.read(path, pattern="gpt2")
    assert len(str(refused.value).splitlines()) == 1
    return str(refused.value)


@pytest.mark.parametrize("sample", TEXTUAL)
def test_however_an_editor_saved_it_it_opens(tmp_path, sample):
    files = samples.folders()[sample]
    expected = formats.read(samples.place(tmp_path, files), pattern="gpt2")
    for way, save in SAVED_AS.items():
        tokenizer = formats.read(
            samples.place(tmp_path, {n: save(data) for n, data in files.items()}), pattern="gpt2"
        )
        assert tokenizer.vocabulary.tokens == expected.vocabulary.tokens, way
        assert ids(tokenizer, samples.TEXT) == ids(expected, samples.TEXT), way


BAD = [
    (b"", "it is empty"),
    (b"\xef\xbb\xbf\r\n", "it is empty"),
    (b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", "Git LFS pointer"),
    (b'{"architectures": ["GPT2LMHeadModel"], "n_ctx": 1024, "n_head": 12}', "a model's config.json"),
    (b'{"model_max_length": 1024}', "a tokenizer_config.json"),
    (b'{"error": "Invalid credentials"}', "server's error"),
    (b"Entry not found", "server's error"),
    (struct.pack("<Q", 2) + b'{"a":1}', "safetensors"),
    (b"PK\x03\x04", "zip archive"),
    (bytes(5000), "unfinished download"),
    (b"Call me Ishmael.\n", "no vocabulary format"),
    (b'{"a": 0, "b": 1}', "merges.txt"),
    ("#version: 0.2\nĠ t\n".encode(), "vocab.json"),
    (b"l o 12\nlo w 9\n", "fastBPE"),
    (b"#version: 0.2\nl o\nlow\n", "line 3, 'low'"),
    (b'{"model": {"vocab": {},}}', "line 1, column"),
    (b'{"model": "\\ud800"}', "surrogate"),
    (b'{"a":' + b"[" * 101 + b"]" * 101 + b"}", "over 100 levels"),
    (with_model(merges=["l o", "l zz"]), "merge 2, 'l zz', needs the token 'zz'"),
    (with_model(merges=["l l"]), "needs the token 'll'"),
    (with_model(merges=[7]), "not a pair"),
    (with_model(vocab={"a": 2**40}), "the id 1099511627776"),
    (with_model(vocab={"a": -1}), "the id -1"),
    (with_model(vocab={"a": 0, "b": 0}), "share the id 0"),
    (with_model(vocab=[]), "model.vocab should be an object"),
    (samples.rank_file() + b"YWJj 99999999999\n", "over 2,000,000 ids"),
    (samples.rank_file() + b"YWJj 7\n", "several tokens have the rank 7"),
    (samples.rank_file() + b"bG8= 262\n", "ranks 256 and 262 are the same token"),
    (samples.rank_file() + b"no good\nYWJj 262\n", "line 263, 'no good'"),
    (samples.rank_file() + b"YW", "middle of line 263"),
    (samples.rank_file(samples.RANKED[1:]), "such as 0x00"),
    (samples.rank_file([*samples.RANKED, bytes(2 << 20)]), "bytes in one token"),
    (b"GGUF" + struct.pack("<IQQ", 3, 0, 2**60), "header entries"),
    (b"GGUF" + struct.pack("<IQQQ", 3, 0, 1, 2**60), "bytes of header"),
    (b"GGUF" + struct.pack(">I", 3), "big-endian"),
    (samples.gguf({"general.architecture": "clip"}), "without a vocabulary"),
    (samples.byte_level_gguf(token_type=[1]), "a number for each"),
]


@pytest.mark.parametrize(("data", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_the_message_names_the_file_and_the_cause(tmp_path, data, cause):
    message = refusal(samples.place(tmp_path, {"mine.bin": data}))
    assert "mine.bin" in message
    assert cause in message


def test_a_half_copied_file_is_refused(tmp_path):
    for sample, files in samples.folders().items():
        name, data = next(iter(files.items()))
        if name.endswith((".json", ".gguf", ".model", ".gz")) and sample not in ("kimi", "minbpe"):  # lines
            for size in (len(data) // 3, len(data) // 2, len(data) - 3):
                assert "incomplete" in refusal(
                    samples.place(tmp_path / sample, files | {name: data[:size]})
                ), sample


def test_half_of_merges_txt_is_noticed(tmp_path):
    vocab = samples.BYTE_TOKENS + [f"a{letter}" for letter in "abcdefghijklmnop"]
    files = samples.folders()["pair"] | {
        "vocab.json": samples.as_json({token: id for id, token in enumerate(vocab)})
    }
    assert "merges.txt: 16 of the vocabulary's tokens have no merge" in refusal(
        samples.place(tmp_path, files)
    )


def test_a_missing_file_an_empty_folder_and_a_damaged_side_file(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent")
    assert "holds no vocabulary" in refusal(tmp_path)
    samples.place(tmp_path, samples.folders()["folder"] | {"tokenizer_config.json": b'{"bos'})
    assert refusal(tmp_path).startswith("Cannot open tokenizer_config.json: it ends")


CAPPED = """
import resource, sys
from explorer import ExplorerError, formats
import explorer.formats.detection
resource.setrlimit(resource.RLIMIT_DATA, (1200 << 20, 1200 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        formats.read(path, pattern="gpt2")
    except ExplorerError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_past_a_limit_the_refusal_needs_little_memory_and_time(tmp_path):
    files = {
        "large": b"{",
        "bomb.gz": gzip.compress(bytes(10_000_000)) * 100,
        "deep": b"[" * 5_000_000,
        "wide": b"[" + b"[]," * 7_000_000 + b"[]]",
        "ranks": b"YQ== 1\n" * 4_000_001,
        "merges": b"a b\n" * 4_000_010,
        "pieces": b"\n\x08\n\x01a\x15\0\0\0\0" + b"\n\0" * 20_000_000,
    }
    samples.place(tmp_path, files)
    with (tmp_path / "large").open("r+b") as file:
        file.truncate(300_000_000)
    command = [sys.executable, "-c", CAPPED, *(str(tmp_path / name) for name in files)]
    result = subprocess.run(
        command, capture_output=True, text=True, check=True, cwd=Path(__file__).parents[2]
    )
    assert [line for line in result.stdout.splitlines() if "which is the limit" not in line] == []
    assert len(result.stdout.splitlines()) == len(files)


def test_json_in_slices_is_json(monkeypatch):
    monkeypatch.setattr(json_fields, "_SLICE_BYTES", 24)
    rng, outcomes = random.Random(0), set()
    source = samples.as_json(
        {"a": [{'b,"]': [1, "\\", [[]] * 9, {}]}] * 3, "c": {"d": "e" * 40, "f": list(range(30))}}
    )
    for _ in range(1500):
        data = mutated_bytes(rng, source)
        try:
            expected = json.loads(data.decode())
        except ValueError:
            outcomes.add("refused")
            with pytest.raises(ExplorerError):
                json_fields.parse(data)
        else:
            outcomes.add("parsed")
            assert json_fields.parse(data) == expected
    assert len(outcomes) == 2


def test_reading_can_be_cancelled(tmp_path):
    def stop(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        formats.read(samples.place(tmp_path, samples.folders()["byte-level"]), progress=stop)


def test_every_sample_opens(tmp_path):
    for sample, files in samples.folders().items():
        assert ids(formats.read(samples.place(tmp_path / sample, files), pattern="gpt2"), samples.TEXT), (
            sample
        )
