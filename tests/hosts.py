"""A server on loopback that plays the Hub, OpenAI's host and a SOCKS proxy, and vocabularies to serve."""

import base64
import hashlib
import json
import os
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

COMMIT = "c0ffee00" * 5
WORDS = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", "low", "##est", "new"]
BERT_FILES = {
    "vocab.txt": "\n".join(WORDS).encode(),
    "tokenizer_config.json": json.dumps({"do_lower_case": True}).encode(),
}


def rank_file(*merged):
    """The 256 bytes, each with its value for an id, and then these tokens."""
    tokens = [bytes([byte]) for byte in range(256)] + list(merged)
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        """A client that greets us as a SOCKS 5 proxy is told that it is connected, and then served by us."""
        if self.rfile.peek(1)[:1] == b"\x05":
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")
            self.rfile.read(10)  # a request for an IPv4 address and a port
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            self.server.proxied += 1
        super().handle()

    def do_HEAD(self):
        host = self.server
        host.requests.append((self.command, self.path))
        status, body, headers = host.routes.get(self.path.partition("?")[0], (404, b"", {}))
        if first := host.first_answers.pop((self.command, self.path), None):
            status, body, headers = first
        elif host.resumes and (wanted := self.headers["Range"]):
            first, _, last = wanted.removeprefix("bytes=").partition("-")
            status, body = 206, body[int(first) : int(last) + 1 if last else None]
            host.ranges.append(len(body))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        with suppress(ConnectionError):  # the client may have cancelled
            self.wfile.write(body[: len(body) // 2])
            self.wfile.flush()
            self.server.stalled = True
            self.server.flowing.wait(10)
            self.server.stalled = False
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *arguments):
        pass


class Host(ThreadingHTTPServer):
    """While `flowing` is clear, each answer stalls half way. `first_answers` are each given once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.stalled = {}, [], False
        self.first_answers, self.resumes, self.proxied, self.ranges = {}, False, 0, []
        self.flowing = threading.Event()
        self.flowing.set()

    def serve(self, path, body=b"", status=200, **headers):
        self.routes[path] = status, body, {name.replace("_", "-"): value for name, value in headers.items()}

    def serve_model(self, id, files, *, revision=None, commit=COMMIT):
        listing = {"id": id, "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        self.serve(
            f"/api/models/{id}" + (f"/revision/{revision}" if revision else ""), json.dumps(listing).encode()
        )
        for name, data in files.items():
            git_id = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            self.serve(f"/{id}/resolve/{commit}/{name}", data, ETag=f'"{git_id}"', X_Repo_Commit=commit)


def in_hub_cache(tmp_path, id, files, cache="hub-cache", absent=()):
    """As huggingface_hub leaves them, with a mark for each file that the Hub said is `absent`."""
    folder = tmp_path / cache / f"models--{id.replace('/', '--')}"
    for name, data in {
        "refs/main": COMMIT.encode(),
        **{f"snapshots/{COMMIT}/{k}": v for k, v in files.items()},
        **{f".no_exist/{COMMIT}/{name}": b"" for name in absent},
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _close_session():
    """The library's client keeps open connections, and the proxy settings that it was made with."""
    from huggingface_hub import close_session

    close_session()


def _point_at(url, monkeypatch, tmp_path):
    """Every download goes to `url`, from a computer with no caches and no one's real token."""
    from huggingface_hub import constants

    def only_ours(host, port, *arguments, resolve=socket.getaddrinfo, **options):
        assert f"http://{host}:{port}" == url, f"a request was aimed at {host}:{port}"
        return resolve(host, port, *arguments, **options)

    _close_session()
    monkeypatch.setattr(socket, "getaddrinfo", only_ours)
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)  # loopback needs no network
    for switch in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        monkeypatch.delenv(switch, raising=False)
    monkeypatch.setenv("TOKENIZER_EXPLORER_OPENAI_URL", f"{url}/encodings")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    no_waiting = SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None})
    for module in ("file_download", "utils._http"):
        monkeypatch.setattr(f"huggingface_hub.{module}.time", no_waiting)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "tiktoken-cache"))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "ollama"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def host(monkeypatch, tmp_path):
    with Host() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        _point_at(server.url, monkeypatch, tmp_path)
        yield server
        server.flowing.set()
        for download in [each for each in threading.enumerate() if each.name == "explorer-download"]:
            download.join(5)
        server.shutdown()
        thread.join()
        _close_session()


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """A port of ours on which nothing listens."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        _point_at(f"http://127.0.0.1:{deaf.getsockname()[1]}", monkeypatch, tmp_path)
        yield
        _close_session()
