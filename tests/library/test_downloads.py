import errno
import hashlib
import os

import pytest

import explorer
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.storage import download_folder
from explorer.library import choices
from explorer.library.loading import NotDownloaded
from tests import vocabularies
from tests.hosts import BERT_FILES, COMMIT

R50K = "/encodings/r50k_base.tiktoken"
HELLO = [15496, 995]


@pytest.fixture
def ranks():
    return vocabularies.path("r50k").read_bytes()


def kept_files():
    return [path.name for path in sorted(download_folder().rglob("*")) if path.is_file()]


def status(spec):
    return next(choice.status for choice in choices.choices()[0] if choice.spec == spec)


def in_tiktoken_cache(tmp_path, address, data):
    url = f"https://openaipublic.blob.core.windows.net{address}"
    path = tmp_path / "tiktoken-cache" / hashlib.sha1(url.encode()).hexdigest()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def in_hub_cache(tmp_path, id, files):
    folder = tmp_path / "hub-cache" / f"models--{id.replace('/', '--')}"
    for name, data in {
        "refs/main": COMMIT.encode(),
        **{f"snapshots/{COMMIT}/{k}": v for k, v in files.items()},
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def test_an_openai_file_is_downloaded_once_with_progress(host, ranks):
    host.serve(R50K, ranks)
    reports = []
    assert status("r50k_base") == "download"
    tokenizer = explorer.load("davinci", progress=lambda *report: reports.append(report))
    assert tokenizer.encode("Hello world").ids.tolist() == HELLO
    fetching = reports[: reports.index((len(ranks), len(ranks)))]
    assert len(fetching) > 2 and fetching == sorted(fetching)
    assert explorer.load("r50k").name == "GPT-3 (r50k)"
    assert host.requests == [("GET", R50K)]
    assert status("r50k_base") == "ready"


def test_encodings_that_share_a_file_share_its_download(host):
    host.serve("/encodings/p50k_base.tiktoken", vocabularies.path("p50k").read_bytes())
    assert explorer.load("p50k_edit").encode("<|fim_prefix|>").ids.tolist() == [50281]
    assert len(explorer.load("p50k_base").encode("<|fim_prefix|>")) > 1
    assert len(host.requests) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"body": b"<html>Sign in</html>"}, "wrong hash"),
        ({"body": b"IQ== 0\n", "Content_Length": 835554}, "cut short"),
        ({"body": b"IQ== 0\n", "Content_Length": 10**10}, "over the limit"),
        ({"status": 404}, "answered 404"),
        ({"status": 503}, "answered 503.*later"),
    ],
)
def test_each_failed_download_has_its_message_and_keeps_nothing(host, answer, message):
    host.serve(R50K, **answer)
    with pytest.raises(ExplorerError, match=message):
        explorer.load("r50k")
    assert kept_files() == []


@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_being_offline_is_said(offline, spec):
    with pytest.raises(ExplorerError, match=r"Cannot reach 127\.0\.0\.1 .* offline"):
        explorer.load(spec)


def test_the_offline_switch_is_obeyed_and_named(host, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ExplorerError, match="HF_HUB_OFFLINE"):
        explorer.load("someone/model")
    assert host.requests == []


@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_a_full_disk_or_a_cancel_keeps_nothing(host, ranks, monkeypatch, spec):
    def cancel(done, total):
        if done > total * 0.7:
            raise Cancelled

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    host.serve(R50K, ranks)
    host.serve_model("someone/model", BERT_FILES)
    with pytest.raises(Cancelled):
        explorer.load(spec, progress=cancel)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ExplorerError, match="disk is full"):
        explorer.load(spec)
    assert kept_files() == []


def test_a_download_that_was_damaged_later_is_fetched_again(host, ranks):
    host.serve(R50K, ranks)
    (download_folder() / "openai").mkdir(parents=True)
    (download_folder() / "openai" / "r50k_base.tiktoken").write_bytes(ranks[:50_000])
    assert explorer.load("r50k").encode("Hello world").ids.tolist() == HELLO


@pytest.mark.parametrize("spec", ["gpt-4o", "gpt2", "someone/model"])
def test_nothing_is_fetched_unless_asked(host, spec):
    with pytest.raises(NotDownloaded):
        explorer.load(spec, download=False)
    choices.search(choices.choices()[0], spec)
    assert host.requests == []


def test_tiktokens_cache_is_used_if_intact(host, ranks, tmp_path):
    cached = in_tiktoken_cache(tmp_path, R50K, ranks)
    assert explorer.load("r50k").encode("Hello world").ids.tolist() == HELLO
    cached.write_bytes(ranks[:-9])
    assert status("r50k_base") == "download" and cached.exists()
    assert host.requests == []


def test_only_tokenizer_files_come_from_the_hub_and_only_once(host):
    host.serve_model("someone/model", {**BERT_FILES, "model.safetensors": b"weights", "README.md": b"#"})
    tokenizer = explorer.load("someone/model")
    assert tokenizer.encode("LOWEST").ids.tolist() == [5, 6]
    assert tokenizer.name == "someone/model" and COMMIT[:10] in tokenizer.source.location
    assert kept_files() == ["main", "tokenizer_config.json", "vocab.txt"]
    host.requests.clear()
    assert explorer.load("https://huggingface.co/someone/model").name == "someone/model"
    assert status("someone/model") == "ready" and host.requests == []
    choices.remove("someone/model")
    assert kept_files() == []


def test_revisions_are_kept_apart(host):
    host.serve_model("someone/model", BERT_FILES)
    older = BERT_FILES | {"tokenizer_config.json": b'{"do_lower_case": false}'}
    host.serve_model("someone/model", older, revision="v1", commit="1" * 40)
    assert explorer.load("someone/model@v1").encode("LOW").ids.tolist() == [0]
    assert explorer.load("someone/model").encode("LOW").ids.tolist() == [5]


LISTING = "/api/models/someone/model"
FILE = f"/someone/model/resolve/{COMMIT}/vocab.txt"


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (FILE, {"status": 401, "X_Error_Code": "GatedRepo"}, "is gated. Accept its terms"),
        (LISTING, {"status": 401, "X_Error_Code": "RepoNotFound"}, "no such model on the Hub"),
        (LISTING, {"status": 404}, "no such model on the Hub"),
        (LISTING, {"status": 404, "X_Error_Code": "RevisionNotFound"}, "no branch, tag or commit"),
        (LISTING, {"status": 401, "X_Error_Message": "Invalid credentials in Authorization header"}, "token"),
        (LISTING, {"status": 429}, "answered 429.*later"),
        (LISTING, {"body": b"<html>Sign in</html>"}, "sign-in page"),
        (FILE, {"body": b"other", "ETag": '"' + "a" * 64 + '"'}, "wrong hash"),
        (FILE, {"body": b"other", "ETag": '"' + "a" * 40 + '"'}, "wrong hash"),
        (FILE, {"body": b"[UNK]", "Content_Length": 99}, "cut short"),
    ],
)
def test_each_refusal_of_the_hub_has_its_message(host, path, answer, message):
    host.serve_model("someone/model", BERT_FILES)
    host.serve(path, **answer)
    with pytest.raises(ExplorerError, match=message) as raised:
        explorer.load("someone/model")
    assert "\n" not in str(raised.value) and kept_files() == []


def test_a_model_without_a_tokenizer_is_said_to_be(host):
    host.serve_model("someone/model", {"model-q4.gguf": b"GGUF"})
    with pytest.raises(ExplorerError, match=r"holds no tokenizer files.*GGUF"):
        explorer.load("someone/model")


def test_the_users_hub_cache_is_used_where_it_is_complete(host, tmp_path):
    in_hub_cache(tmp_path, "someone/model", BERT_FILES)
    in_hub_cache(tmp_path, "someone/half", {"vocab.txt": BERT_FILES["vocab.txt"]})
    in_hub_cache(tmp_path, "someone/quantized", {"a-00001-of-00002.gguf": b"", "a-00002-of-00002.gguf": b""})
    assert explorer.load("someone/model").encode("new").ids.tolist() == [7]
    local = [choice.title for choice in choices.choices()[0] if choice.group == "On this computer"]
    assert local == ["someone/model", "a-00001-of-00002.gguf"] and host.requests == []
    with pytest.raises(ExplorerError, match="neither one of your own"):
        choices.remove("someone/model")


def test_gpt2_comes_from_the_real_hub_and_from_tiktokens_cache_alike(monkeypatch, tmp_path, request):
    on_hub = {"encoder.json": "vocab.json", "vocab.bpe": "merges.txt"}
    files = {
        name: vocabularies.hub_file("openai-community/gpt2", on_hub[name]).read_bytes() for name in on_hub
    }
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "empty"))
    assert explorer.load("gpt2").encode("Hello world<|endoftext|>").ids.tolist() == [*HELLO, 50256]
    assert "tokenizer.json" in kept_files()

    request.getfixturevalue("offline")
    choices.remove("gpt2")
    for name, data in files.items():
        in_tiktoken_cache(tmp_path, f"/gpt-2/encodings/main/{name}", data)
    assert explorer.load("gpt2").encode("Hello world<|endoftext|>").ids.tolist() == [*HELLO, 50256]
