import errno
import hashlib
import os
from dataclasses import replace
from itertools import product

import pytest

import explorer
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.storage import download_folder
from explorer.formats.known_ranks import KNOWN
from explorer.library import choices, openai
from explorer.library.loading import NotDownloaded
from tests import vocabularies
from tests.formats import samples
from tests.hosts import BERT_FILES, COMMIT, in_hub_cache, rank_file

R50K = "/encodings/r50k_base.tiktoken"
LISTING = "/api/models/someone/model"
FILE = f"/someone/model/resolve/{COMMIT}/vocab.txt"
RANKS = rank_file(b"lo", b"low", *map(bytes, product(range(128, 256), range(128, 256))))


@pytest.fixture
def ranks(monkeypatch):
    """A generated rank file of a few download chunks, which passes for OpenAI's r50k_base."""
    monkeypatch.setitem(
        KNOWN, "r50k_base", replace(KNOWN["r50k_base"], sha256=hashlib.sha256(RANKS).hexdigest())
    )
    return RANKS


@pytest.fixture
def both(host, ranks):
    """The host, serving "r50k" and "someone/model"."""
    host.serve(R50K, ranks)
    host.serve_model("someone/model", BERT_FILES)
    return host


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


def test_an_openai_file_is_downloaded_once_with_progress(host, ranks):
    host.serve(R50K, ranks)
    host.flowing.clear()
    reports = []

    def watch(done, total):
        reports.append((done, total))
        if done:
            host.flowing.set()

    assert status("r50k_base") == "download"
    assert explorer.load("davinci", progress=watch).encode("low").ids.tolist() == [257]
    fetching = reports[: reports.index((len(ranks), len(ranks)))]
    assert 0 < fetching[-1][0] < len(ranks) and fetching == sorted(fetching)
    assert explorer.load("r50k").name == "GPT-3 (r50k)"
    assert host.requests == [("GET", R50K)]
    assert status("r50k_base") == "ready"


def test_encodings_that_share_a_file_share_its_download(host, monkeypatch):
    for name in ("p50k_base", "p50k_edit"):
        monkeypatch.setitem(KNOWN, name, replace(KNOWN[name], sha256=hashlib.sha256(RANKS).hexdigest()))
    host.serve("/encodings/p50k_base.tiktoken", RANKS)
    assert explorer.load("p50k_edit").encode("<|fim_prefix|>").ids.tolist() == [50281]
    assert len(explorer.load("p50k_base").encode("<|fim_prefix|>")) > 1
    assert len(host.requests) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"body": b"<html>Sign in</html>"}, "wrong hash"),
        ({"body": b"IQ== 0\n", "Content_Length": 835554}, "cut short"),
        ({"body": RANKS, "Content_Length": 835554}, "cut short"),  # each retry gets some way, from the start
        ({"status": 429}, "answered 429.*later"),
        ({"body": b"IQ== 0\n", "Content_Length": 10**10}, "over the limit"),
        ({"status": 404}, "answered 404"),
        ({"status": 503}, "answered 503.*later"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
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


@pytest.mark.parametrize(
    ("spec", "request_line", "refusal"),
    [
        ("r50k", ("GET", R50K), 429),
        ("someone/model", ("GET", LISTING), 429),
        ("someone/model", ("HEAD", FILE), 429),
        ("someone/model", ("GET", FILE), 429),
        ("someone/model", ("GET", LISTING), 503),
        ("someone/model", ("HEAD", FILE), 502),
    ],
)
def test_a_busy_server_is_asked_again_quietly(both, caplog, spec, request_line, refusal):
    both.first_answers[request_line] = refusal, b"", {}
    assert len(explorer.load(spec).encode("low")) == 1
    assert both.requests.count(request_line) == 2 and caplog.messages == []


def test_a_wait_that_the_server_asks_for_is_told(both, caplog):
    both.first_answers["GET", LISTING] = 429, b"", {"Retry-After": 60}
    explorer.load("someone/model")
    assert len(caplog.messages) == 1 and "Waiting 61" in caplog.messages[0]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_dropped_connection_is_taken_up_again(both, ranks, resumes):
    both.resumes = resumes
    both.first_answers["GET", R50K] = 200, ranks[:100_000], {"Content-Length": len(ranks)}
    explorer.load("r50k")
    assert openai.download_path("r50k_base").read_bytes() == ranks and len(both.requests) == 2


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_a_socks_proxy_carries_every_request(both, monkeypatch, spec, scheme):
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("ALL_PROXY", both.url.replace("http", scheme))
    assert len(explorer.load(spec).encode("low")) == 1
    assert both.proxied == len(both.requests) > 0


@pytest.mark.parametrize(
    ("scheme", "message"), [("socks5", "your proxy did not connect"), ("socks4", "ALL_PROXY.*socks5://")]
)
@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_a_proxy_that_cannot_be_used_is_named(offline, monkeypatch, spec, scheme, message):
    monkeypatch.delenv("no_proxy")
    address = os.environ["TOKENIZER_EXPLORER_OPENAI_URL"].removesuffix("/encodings")
    monkeypatch.setenv("ALL_PROXY", address.replace("http", scheme))
    with pytest.raises(ExplorerError, match=message):
        explorer.load(spec)


@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_a_cancel_does_not_wait_for_a_stalled_server(both, spec):
    def cancel(done, total):
        if both.stalled:
            raise Cancelled

    both.flowing.clear()
    with pytest.raises(Cancelled):
        explorer.load(spec, progress=cancel)
    assert both.stalled and kept_files() == []


@pytest.mark.parametrize("spec", ["r50k", "someone/model"])
def test_the_offline_switch_is_obeyed_and_named(host, monkeypatch, spec):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ExplorerError, match="HF_HUB_OFFLINE"):
        explorer.load(spec)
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
    assert explorer.load("r50k").encode("low").ids.tolist() == [257]


@pytest.mark.parametrize("spec", ["gpt-4o", "gpt2", "someone/model"])
def test_nothing_is_fetched_unless_asked(host, spec):
    with pytest.raises(NotDownloaded):
        explorer.load(spec, download=False)
    choices.search(choices.choices()[0], spec)
    assert host.requests == []


def test_tiktokens_cache_is_used_if_intact(host, ranks, tmp_path):
    cached = in_tiktoken_cache(tmp_path, R50K, ranks)
    assert explorer.load("r50k").encode("low").ids.tolist() == [257]
    cached.write_bytes(ranks[:-9])
    assert status("r50k_base") == "download" and cached.exists()
    assert host.requests == []


def test_only_tokenizer_files_come_from_the_hub_and_only_once(host):
    host.serve_model("someone/model", {**BERT_FILES, "model.safetensors": b"weights", "README.md": b"#"})
    tokenizer = explorer.load("someone/model")
    assert tokenizer.encode("LOWEST").ids.tolist() == [5, 6]
    assert tokenizer.name == "someone/model" and COMMIT[:10] in tokenizer.source.location
    assert kept_files() == [f"{COMMIT}.json", "main", "tokenizer_config.json", "vocab.txt"]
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
    host.serve_model("someone/model", {"model.safetensors": b"weights"})
    with pytest.raises(ExplorerError, match=r"holds no tokenizer files.*based on"):
        explorer.load("someone/model")


def test_the_users_hub_cache_is_used_where_it_is_complete(host, tmp_path):
    in_hub_cache(tmp_path, "someone/model", BERT_FILES)
    in_hub_cache(tmp_path, "someone/half", {"vocab.txt": BERT_FILES["vocab.txt"]})
    in_hub_cache(tmp_path, "someone/quantized", {"a-00001-of-00002.gguf": b"", "a-00002-of-00002.gguf": b""})
    assert explorer.load("someone/model").encode("new").ids.tolist() == [7]
    local = [choice.title for choice in choices.choices()[0] if choice.group == "On this computer"]
    assert local == ["someone/half", "someone/model", "a-00001-of-00002.gguf"]
    assert status("someone/half") == "download" and host.requests == []
    with pytest.raises(ExplorerError, match="neither one of your own"):
        choices.remove("someone/model")


def test_what_the_first_release_downloaded_opens_offline(offline, ranks):
    """It kept plain files under snapshots/ with no blobs/, and perhaps no tokenizer_config.json."""
    in_hub_cache(download_folder(), "someone/model", BERT_FILES, "hub")
    in_hub_cache(download_folder(), "someone/bare", {"vocab.txt": BERT_FILES["vocab.txt"]}, "hub")
    (download_folder() / "openai").mkdir()
    (download_folder() / "openai" / "r50k_base.tiktoken").write_bytes(ranks)
    for spec, id in {
        "someone/model": 5,
        f"someone/model@{COMMIT}": 5,
        "someone/bare": 5,
        "r50k": 257,
    }.items():
        assert explorer.load(spec).encode("low").ids.tolist() == [id]


def test_a_cache_that_huggingface_hub_filled_is_read_and_not_written(both, tmp_path):
    from huggingface_hub import hf_hub_download

    for name in BERT_FILES:
        both.routes[f"/someone/model/resolve/main/{name}"] = both.routes[FILE.replace("vocab.txt", name)]
        hf_hub_download("someone/model", name)
    both.requests.clear()
    before = sorted((tmp_path / "hub-cache").rglob("*"))
    assert explorer.load("someone/model").encode("LOW").ids.tolist() == [5]
    assert both.requests == [] and kept_files() == []
    both.serve_model("someone/other", BERT_FILES)
    explorer.load("someone/other")
    assert sorted((tmp_path / "hub-cache").rglob("*")) == before


def test_the_real_gpt2_comes_from_the_hub_and_from_tiktokens_cache_alike(tmp_path, request):
    in_tiktoken = {"vocab.json": "encoder.json", "merges.txt": "vocab.bpe"}
    files = {
        name: vocabularies.hub_file(openai.GPT2, name).read_bytes()
        for name in ("tokenizer.json", *in_tiktoken)
    }
    host = request.getfixturevalue("host")
    host.serve_model(openai.GPT2, files)
    assert explorer.load("gpt2").encode("Hello world<|endoftext|>").ids.tolist() == [15496, 995, 50256]
    assert "tokenizer.json" in kept_files()

    choices.remove("gpt2")
    for name, address in in_tiktoken.items():
        in_tiktoken_cache(tmp_path, f"/gpt-2/encodings/main/{address}", files[name])
    assert explorer.load("gpt2").encode("Hello world<|endoftext|>").ids.tolist() == [15496, 995, 50256]
    assert kept_files() == []


def test_a_stable_diffusion_repository_is_downloaded_and_found_again(host):
    files = samples.folders()["clip"] | {"tokenizer_config.json": b'{"tokenizer_class": "CLIPTokenizer"}'}
    folders = ("tokenizer", "tokenizer_2")
    host.serve_model("someone/sd", {f"{sub}/{name}": data for sub in folders for name, data in files.items()})
    for download in (True, False):
        tokenizer = explorer.load("someone/sd", download=download)
        assert tokenizer.encode("At a").ids.tolist() == [512, 320]
        assert "also uses tokenizer_2/" in tokenizer.count_notes[0]
        assert tokenizer.source.location.endswith(COMMIT[:10])
