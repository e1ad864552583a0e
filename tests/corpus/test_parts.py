import gc
import gzip
import json
import pickle
import random
import weakref

import pytest

from explorer.base.errors import Cancelled
from explorer.corpus import arrow_rows
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import split
from explorer.corpus.running import run_parts
from explorer.corpus.source import Corpus
from tests.corpus.samples import documents_of, read, small_batches, write_jsonl, write_parquet

IRREGULAR = [
    "",
    "  ",
    "7",
    "[1]",
    "{",
    '{"text": "cut',
    '{"text":\n"on two lines"}',
    '{"text": "a"} {"text": "b"}',
    '{"text": "a"} {"text": "b"}\n',
    '{"text": "a", "n": {}\n{}}',
    '{"text": "a", "text": "twice"}',
    '{"text": "\\ud83d alone"}',
    '{"text": "raw\ttab"}',
    '{"text": "a", "n": NaN}',
    '{"text": "a", "n": 1, "other": tru}',
    '{"text": "a", "n": 1, "other": "\\q"}',
    '{"text": "a", "n": 1.0}',
    '{"text": "a", "n": "2020-01-01"}',
    '{"text": "a", "n": 123456789012345678901234567890}',
    '{"Text": "other case"}',
    '{"text": null}',
    '{"text": 5}',
    '{"text": "", "n": 1}',
    '{"text": "\\u001c\\u0085\\u3000", "n": 1}',
    '{"text": "\\u200b", "n": 1}',
    '{"te\\u0078t": "escaped name", "n": 1}',
    '\ufeff{"text": "after a BOM"}',
    '{"text": [{"role": "user", "content": "Hi"}]}',
]


@pytest.fixture
def small_parts(monkeypatch):
    small_batches(monkeypatch, 300, 2000)


def rows(count, seed=0):
    choose = random.Random(seed)
    return [
        {"text": "".join(choose.choices('ab é"\\\n😀\0\u2028', k=1 + n % 40)), "n": n % 3}
        for n in range(count)
    ]


def outcome(path):
    found, ledger = read(path, column="text", group="n")
    return (
        sorted(found, key=lambda each: each[0]),
        sorted((e.line, e.reason) for e in ledger.listed),
        ledger.notes(),
    )


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_pyarrow_and_json_give_the_same_documents_and_list_the_same_lines(
    tmp_path, request, monkeypatch, end
):
    lines = [json.dumps(row, ensure_ascii=n % 2) for n, row in enumerate(rows(600))]
    for index, odd in enumerate(IRREGULAR):
        lines.insert(20 * index + 20, odd)
    (path := tmp_path / "a.jsonl").write_bytes(("\ufeff" + "\n".join(lines).replace("\n", end)).encode())
    expected = outcome(path)
    request.getfixturevalue("small_parts")
    parsed, parse = [], arrow_rows.parse_lines
    monkeypatch.setattr(arrow_rows, "parse_lines", lambda *given: parsed.append(parse(*given)) or parsed[-1])
    assert outcome(path) == expected
    assert len(split(Corpus((path,), "text")).parts) > 10
    assert sum(table.num_rows for table in parsed if table is not None) > 300


@pytest.mark.parametrize(("charset", "end"), [("utf-16", "\n"), ("cp1252", "\n"), ("utf-8", "\r")])
def test_json_lines_that_cannot_be_divided_are_read_whole(tmp_path, small_parts, charset, end):
    words = ["plain"] * 300 + ["Le café est fermé", "Nous avons mangé très tôt, après être allés à la forêt"]
    (tmp_path / "a.jsonl").write_bytes(end.join(f'{{"text": "{each}"}}' for each in words).encode(charset))
    assert [each[:2] for each in read(tmp_path)[0]] == list(enumerate(words, 1))


def corpus_of_every_kind(folder):
    write_jsonl(folder / "a.jsonl", rows(300))
    write_parquet(folder / "b.parquet", rows(900, 1), row_group_size=100)
    write_parquet(folder / "c.parquet", rows(600, 2))
    (folder / "d.jsonl.gz").write_bytes(gzip.compress((folder / "a.jsonl").read_bytes()))
    (folder / "e.txt").write_text("word é " * 400_000, "utf-8")
    (folder / "f.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    return Corpus((folder,), "text", group="file")


def work(part, progress):
    reader = PartReader(part, progress)
    return documents_of(reader), reader.ledger


def merged(plan, results):
    ledger = plan.finish(ledger for _, ledger in results)
    return [each for found, _ in results for each in found], ledger.as_json(), ledger.notes()


def test_parts_give_the_same_pickled_shuffled_or_on_threads(tmp_path, small_parts):
    corpus = corpus_of_every_kind(tmp_path)
    whole, plan = split(corpus, divide_files=False), split(corpus)
    expected = merged(whole, list(run_parts(work, whole.parts, threads=1)))
    assert len(plan.parts) > 2 * len(whole.parts) and len(expected[0]) > 2000
    shuffled = random.Random(0).sample(pickle.loads(pickle.dumps(plan.parts)), len(plan.parts))
    done = {part.index: pickle.loads(pickle.dumps(work(part, lambda *_: None))) for part in shuffled}
    assert merged(plan, [done[index] for index in sorted(done)]) == expected
    seen = []
    results = list(run_parts(work, plan.parts, lambda *at: seen.append(at), threads=3))
    assert merged(plan, results) == expected
    assert len(results) > len(plan.parts) and seen[-1] == (plan.size, plan.size)


@pytest.mark.parametrize("threads", [1, 3])
def test_running_can_be_cancelled(tmp_path, small_parts, threads):
    def progress(done, total):
        if done:
            raise Cancelled

    plan, begun = split(corpus_of_every_kind(tmp_path)), []
    with pytest.raises(Cancelled):
        list(run_parts(lambda *given: begun.append(0) or work(*given), plan.parts, progress, threads))
    assert len(begun) < len(plan.parts)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_result_is_freed_without_the_cycle_collector(tmp_path, monkeypatch, threads):
    class Result:
        pass

    def work(part, progress):
        result, reader = Result(), PartReader(part, progress)
        result.documents, result.ledger = documents_of(reader), reader.ledger
        return result

    small_batches(monkeypatch, 256, 1 << 14)
    parts = split(Corpus((write_jsonl(tmp_path / "a.jsonl", [{"text": "low " * 50}] * 1000),))).parts
    gc.disable()
    try:
        results = list(map(weakref.ref, run_parts(work, parts, threads=threads)))
        assert len(results) > 10 and not any(result() for result in results)
    finally:
        gc.enable()
