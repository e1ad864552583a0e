"""`--cluster`, on a scheduler and workers that these tests start on loopback, in another working folder."""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client

import explorer
from explorer.analysis.count.counting import count_files
from explorer.base.errors import Cancelled, ExplorerError
from explorer.cli import main
from explorer.corpus import cluster as clusters
from explorer.corpus.source import Corpus
from tests.analysis.compare.corpus.test_comparison import BOTH, TEMPLATE, chats, posts
from tests.corpus.samples import write_jsonl, write_parquet

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    paths = str(Path(explorer.__file__).parents[1]), os.environ.get("PYTHONPATH", "")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", "at.json"]
            process = subprocess.Popen([*command, *LOOPBACK, *options], cwd=folder, env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".") for _ in "ab"]
        deadline = time.monotonic() + 120
        while not (folder / "at.json").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        with Client(scheduler_file=folder / "at.json", set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, workers=workers)


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A relative path to many parts."""
    monkeypatch.chdir(tmp_path)
    for module in "parts", "jsonlines", "columnar":
        monkeypatch.setattr(f"explorer.corpus.{module}.PART_BYTES", 3000)
    (folder := Path("data")).mkdir()
    rows = [*posts(300), {"text": " ", "lang": "l1"}]
    packed = gzip.compress(write_jsonl(folder / "a.jsonl", rows).read_bytes())
    (folder / "b.jsonl.gz").write_bytes(packed)
    write_parquet(folder / "c.parquet", rows, row_group_size=100)
    (folder / "cut.jsonl.gz").write_bytes(packed[:99])
    (folder / "d.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    return folder


@pytest.mark.parametrize(
    "line",
    [
        f"count -v {BOTH[0]} data --column text",
        f"compare -v {BOTH[0]} -v {BOTH[1]} data --column text --by lang --label lang --limit 9 --price 2",
        f"compare -v {BOTH[0]} chats.jsonl --template t.jinja --limit 99",
    ],
    ids=["count", "compare", "chats"],
)
def test_a_cluster_gives_what_one_machine_gives(cluster, data, capsys, line):
    write_jsonl(Path("chats.jsonl"), chats(20))
    Path("t.jinja").write_text(TEMPLATE)
    printed = []
    for where in [], ["--cluster", cluster.address]:
        assert main([*line.split(), "--json", *where]) == 0
        printed.append(json.loads(capsys.readouterr().out))
    assert printed[0] == printed[1]


def test_a_file_that_a_worker_lacks_is_an_error(cluster, data):
    def run(work, parts, progress):
        return clusters.run_on_cluster(cluster.address, work, parts, lambda *_: last.unlink(missing_ok=True))

    (last := data / "z.txt").write_text("late")
    with pytest.raises(ExplorerError, match=r"A worker does not have .*z\.txt"):
        count_files(Corpus((data,), "text"), explorer.load("bytes"), run=run)


def test_an_error_on_a_worker_and_a_cancel_come_through(cluster, data):
    def cancel(done, total):
        if done:
            raise Cancelled

    with pytest.raises(ExplorerError, match=r"^data.a\.jsonl has no column 'nope'"):
        explorer.compare("bytes", data / "a.jsonl", column="nope", cluster=cluster.address)
    with pytest.raises(ExplorerError, match="each worker numbers the words"):
        explorer.compare("whitespace", data, column="text", label="lang", cluster=cluster.address)
    with pytest.raises(Cancelled):
        explorer.compare("bytes", data, column="text", cluster=cluster.address, progress=cancel)


def test_the_figures_are_the_same_when_a_worker_is_killed(cluster, data, monkeypatch):
    def kill(done, total):
        if done and (worker := cluster.workers[0]).poll() is None:
            killed_at.append(done / total)
            worker.kill()
            worker.wait()

    killed_at, compare = [], partial(explorer.compare, BOTH, data, column="text", by="lang", limit=9)
    assert compare(cluster=cluster.address, progress=kill).as_json() == compare().as_json()
    assert killed_at[0] < 0.5

    cluster.workers[1].kill()
    monkeypatch.setattr(clusters, "IDLE_SECONDS", 0.3)
    with pytest.raises(ExplorerError, match="has had no worker"):
        compare(cluster=cluster.address)


def test_what_cannot_work_is_refused_with_its_cause(data, monkeypatch):
    compare = partial(explorer.compare, "bytes", data, column="text")
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ExplorerError, match="Cannot reach a cluster at tcp"):
            compare(cluster=address)
        with pytest.raises(ExplorerError, match="not the address of a cluster"):
            compare(cluster="")
        with pytest.raises(ExplorerError, match="can read only files"):
            compare(cluster=address, texts=["a"])
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ExplorerError, match="needs Dask"):
            compare(cluster=address)
