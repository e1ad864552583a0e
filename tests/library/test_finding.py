"""Models as people have them: half cached, in a subfolder, as GGUF only, or in another program's store."""

import hashlib
import json
from dataclasses import replace

import pytest

import explorer
from explorer.base.errors import ExplorerError
from explorer.formats.known_ranks import KNOWN
from explorer.library import catalogue, choices
from explorer.library.loading import NotDownloaded, canonical
from tests.formats.main_files import kinds
from tests.formats.samples import byte_level_gguf, byte_level_json
from tests.hosts import BERT_FILES, COMMIT, in_hub_cache, rank_file

MAIN = {"tokenizer.json": json.dumps(byte_level_json()).encode()}
OLD_CONFIG = {"tokenizer_config.json": b'{"tokenizer_class": "GPT2Tokenizer", "chat_template": "inside"}'}
NEW_CONFIG = {"tokenizer_config.json": b'{"tokenizer_class": "GPT2Tokenizer", "extra_special_tokens": {}}'}
TEMPLATE = {"chat_template.jinja": b"apart"}


def downloads(host):
    return [path.rpartition("/")[2] for method, path in host.requests if method == "GET" and COMMIT in path]


def listed(spec):
    return next(choice for choice in choices.choices()[0] if choice.spec == spec)


@pytest.mark.parametrize(
    ("cached", "rest", "template"), [(MAIN, OLD_CONFIG, "inside"), (MAIN | NEW_CONFIG, TEMPLATE, "apart")]
)
def test_a_half_filled_cache_is_completed_once(host, tmp_path, cached, rest, template):
    in_hub_cache(tmp_path, "someone/model", cached)
    host.serve_model("someone/model", cached | rest)
    assert "incomplete" in explorer.load("someone/model", download=False).notes[0] and host.requests == []
    assert explorer.load("someone/model").chat_template == template
    assert downloads(host) == list(rest)
    host.requests.clear()
    assert not any("incomplete" in note for note in explorer.load("someone/model").notes)
    assert host.requests == []


def test_offline_a_half_filled_cache_opens_with_a_note_beside_the_count(offline, tmp_path):
    in_hub_cache(tmp_path, "someone/model", MAIN)
    [note] = explorer.load("someone/model").count_notes
    assert "incomplete: it lacks tokenizer_config.json" in note and "offline" in note


@pytest.mark.parametrize(("kind", "bears_on_counts"), [("roberta json", False), ("roberta pair", True)])
def test_a_cache_that_does_not_name_the_class_gets_its_config_json(host, tmp_path, kind, bears_on_counts):
    cached = kinds()[kind][1][0] | {"tokenizer_config.json": b'{"model_max_length": 512}'}
    in_hub_cache(tmp_path, "someone/model", cached)
    host.serve_model("someone/model", cached | {"config.json": b'{"model_type": "roberta"}'})
    partial = explorer.load("someone/model", download=False)
    assert "it lacks config.json" in partial.notes[-1]
    assert (partial.notes[-1] in partial.count_notes) == bears_on_counts
    whole = explorer.load("someone/model")
    assert (downloads(host), whole.roles["cls_token"]) == (["config.json"], "<s>")
    assert whole.encode("low", add_special=True).tokens == ["<s>", "low", "</s>"]


def test_a_file_that_the_hub_said_is_absent_is_not_asked_for(host, tmp_path):
    in_hub_cache(tmp_path, "someone/model", MAIN, absent=["tokenizer_config.json"])
    assert explorer.load("someone/model").count_notes == () and host.requests == []


def test_a_download_of_the_first_release_is_completed_at_its_own_commit(host, home):
    in_hub_cache(home / "downloads", "someone/model", MAIN | NEW_CONFIG, "hub")
    host.serve_model("someone/model", BERT_FILES, commit="1" * 40)
    named = {"additional_chat_templates/tool_use.jinja": b"tools"}
    host.serve_model("someone/model", MAIN | NEW_CONFIG | named, revision=COMMIT)
    assert explorer.load("someone/model").chat_templates == {"tool_use": "tools"}
    host.requests.clear()
    assert explorer.load("someone/model").chat_templates and host.requests == []


def test_the_folders_of_one_repository_are_downloaded_apart(host):
    inner = {f"second/{name}": data for name, data in BERT_FILES.items()}
    host.serve_model("someone/model", MAIN | inner)
    second = explorer.load("https://huggingface.co/someone/model/blob/main/second/vocab.txt")
    assert second.encode("LOW").ids.tolist() == [5] and "someone/model/second at" in second.source.location
    with pytest.raises(NotDownloaded):
        explorer.load("someone/model", download=False)
    assert explorer.load("someone/model").model.algorithm == "Byte-level BPE"
    assert explorer.load("hf://someone/model/second", download=False).vocabulary.size == 8
    with pytest.raises(ExplorerError, match="no file or folder 'third'"):
        explorer.load("hf://someone/model/third")


def test_a_tokenizer_that_is_only_in_a_subfolder_is_pointed_to(host):
    host.serve_model("someone/model", {"README.md": b"", "text/vocab.txt": BERT_FILES["vocab.txt"]})
    with pytest.raises(ExplorerError, match="Name hf://someone/model/text"):
        explorer.load("someone/model")


@pytest.mark.parametrize("ranges", [True, False])
def test_only_the_header_of_a_gguf_file_is_fetched(host, home, tmp_path, ranges):
    header = byte_level_gguf({"general.description": "x" * 2_500_000})
    host.resumes = ranges
    host.serve_model("someone/model", {"mmproj.gguf": b"", "q4.gguf": header + bytes(20_000_000)})
    (tmp_path / "whole.gguf").write_bytes(header)
    fetched, whole = explorer.load("someone/model"), explorer.load(tmp_path / "whole.gguf")
    assert fetched.source.sha256 == whole.source.sha256 and "q4.gguf" in fetched.source.location
    assert host.ranges == ([1 << 20, 1 << 20, 2 << 20] if ranges else [])
    assert sum(path.stat().st_size for path in home.rglob("*.gguf")) < 5_000_000
    assert listed("someone/model").status == "ready"


@pytest.mark.parametrize(
    ("content", "message"), [(b"<html>", "not a GGUF"), (byte_level_gguf()[:99], "header")]
)
def test_a_gguf_header_that_is_not_whole_is_not_kept(host, home, content, message):
    host.resumes = True
    host.serve_model("someone/model", {"q4.gguf": content})
    with pytest.raises(ExplorerError, match=message):
        explorer.load("someone/model")
    assert not list(home.rglob("*.gguf"))


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())


def test_ollamas_models_open_by_their_names(offline, tmp_path):
    store, kind = tmp_path / "ollama", "application/vnd.ollama.image."
    put(store / "blobs/sha256-ab", byte_level_gguf())
    for name, digest in {
        "registry.ollama.ai/library/tiny/latest": "ab",
        "registry.ollama.ai/someone/tuned/3b": "ab",
        "hf.co/someone/model/Q4_K_M": "ab",
        "registry.ollama.ai/library/unfinished/latest": "cd",
    }.items():
        layers = [("template", "ef"), ("model", digest)]
        manifest = [{"mediaType": kind + layer, "digest": f"sha256:{each}"} for layer, each in layers]
        put(store / "manifests" / name, {"layers": manifest})
    put(store / "manifests/registry.ollama.ai/library/damaged/latest", b"{")
    names = [choice.title for choice in choices.choices()[0] if choice.detail == "In Ollama"]
    assert names == ["hf.co/someone/model:Q4_K_M", "tiny:latest", "someone/tuned:3b"]
    for spec in ("ollama:tiny", "tiny", "someone/tuned:3b", "hf.co/someone/model:Q4_K_M"):
        assert explorer.load(spec).name in names and canonical(spec).startswith("ollama:")
    with pytest.raises(ExplorerError, match=r"Ollama has no model named 'huge'.*tiny:latest"):
        explorer.load("ollama:huge")


def test_lm_studios_models_open_by_their_names(offline, tmp_path):
    put(tmp_path / ".lmstudio/settings.json", {"downloadsFolder": str(tmp_path / "disk")})
    for name in ("one/a.gguf", "one/mmproj-a.gguf", "two/q4.gguf", "two/q8.gguf"):
        put(tmp_path / ".lmstudio/models/someone" / name, byte_level_gguf())
    put(tmp_path / "disk/someone/mlx/tokenizer.json", MAIN["tokenizer.json"])
    specs = [choice.spec for choice in choices.choices()[0] if choice.detail == "In LM Studio"]
    assert specs == [f"lmstudio:someone/{name}" for name in ("mlx", "one", "two/q4.gguf", "two/q8.gguf")]
    assert [f"lmstudio:{explorer.load(spec).name}" for spec in specs] == specs


def test_a_known_file_that_was_opened_by_path_counts_as_downloaded(offline, tmp_path, monkeypatch):
    ranks = rank_file(b"lo")
    known = replace(KNOWN["r50k_base"], sha256=hashlib.sha256(ranks).hexdigest())
    monkeypatch.setitem(KNOWN, "r50k_base", known)
    sha256 = hashlib.sha256(MAIN["tokenizer.json"]).hexdigest()
    entries = [replace(e, sha256=sha256) if e.name == "gpt2" else e for e in catalogue.entries()]
    monkeypatch.setattr(catalogue, "entries", lambda: entries)
    for name, data in {"r50k_base": ranks, "gpt2": MAIN["tokenizer.json"]}.items():
        assert listed(name).status == "download"
        put(tmp_path / "file", data)
        ids = explorer.load(tmp_path / "file").encode("low").ids.tolist()
        (tmp_path / "file").unlink()
        assert listed(name).status == "ready" and explorer.load(name).encode("low").ids.tolist() == ids
        choices.remove(name)
        assert listed(name).status == "download"


@pytest.mark.parametrize(
    ("name", "source"),
    [("gemini-2.5-flash", "google/gemma-3-1b-it"), ("gemini-3.1-pro-preview", "google/gemma-4-E4B-it")],
)
def test_gemini_is_counted_with_gemma_and_says_whose_mapping_that_is(host, name, source):
    host.serve_model(source, MAIN | OLD_CONFIG)
    tokenizer = explorer.load(name)
    assert "google-genai" in tokenizer.count_notes[0] and tokenizer.chat_template is None
    assert explorer.load(source).chat_template == "inside"
