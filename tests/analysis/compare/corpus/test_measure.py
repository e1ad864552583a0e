import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import explorer
from explorer.analysis.compare.corpus import tables
from explorer.analysis.compare.corpus.measure import measure
from explorer.analysis.compare.corpus.tally import MeasureOptions
from explorer.analysis.compare.languages import read_parallel
from explorer.base.errors import Cancelled, ExplorerError
from explorer.core import streaming
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.baselines import BASELINES
from explorer.core.marks import Loss
from explorer.core.normalizers import Scheme
from explorer.core.splitters import Metaspace
from explorer.corpus.running import run_parts
from explorer.corpus.source import Corpus
from tests.analysis.compare.small_vocabularies import ascii_wordpiece
from tests.corpus.samples import small_batches
from tests.vocabularies import ours

# One of each kind of pipeline.
FAMILIES = ["gpt2", "o200k", "smollm2", "neox", "bert", "t5", "t5-spm", "mistral-v1", "llama-2 style"]
FAMILIES += ["builtin-multilingual"]
ATOMS = [
    " ",
    "  ",
    "\n",
    "\t",
    "low",
    "Est",
    "'s",
    "123",
    "é",
    "e\u0301",
    "ﬁ",
    "㈱",
    "한",
    "語",
    "🙂",
    "\x04",
    "▁",
]
ATOMS += ["<|endoftext|>", "[MASK]", "</s>", "\u200b", ".", "\r\n", "\u00a0"]


def family(name):
    if name.startswith("builtin-"):
        return explorer.load(name)
    if name != "llama-2 style":
        return ours(name)
    return replace(
        ours("mistral-v1"),
        normalizers=(),
        splitters=(Metaspace(prepend=Scheme.FIRST, split=False),),
        added=AddedTokens((AddedToken(2, "</s>"),)),
    )


def jsonl(tmp_path, texts):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return Corpus((tmp_path / "a.jsonl",), "text")


def cut_bytes(encoding, limit):
    return len(encoding.data) - encoding.starts[limit] if len(encoding) > limit else 0


@pytest.mark.parametrize("name", FAMILIES)
def test_documents_in_a_batch_count_as_they_do_alone(tmp_path, monkeypatch, name):
    small_batches(monkeypatch, 200)
    tokenizer, chance = family(name), random.Random(0)
    texts = ["".join(chance.choices(ATOMS, k=chance.randint(1, 8))) for _ in range(300)]
    texts = [text for text in texts if text.strip()]
    alone = [tokenizer.encode(text) for text in texts]
    (totals,) = measure(jsonl(tmp_path, texts), [tokenizer], MeasureOptions(limit=4)).totals
    assert totals.lengths.tolist() == list(map(len, alone))
    assert totals.loss == sum((each.loss for each in alone), Loss())
    assert totals.lossless == all(each.lossless for each in alone)
    assert totals.over_limit == sum(len(each) > 4 for each in alone)
    assert totals.bytes_cut == sum(cut_bytes(each, 4) for each in alone)


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("texts", [["low", "newest est"], ["low ", "est"], ["low", " est"], ["a", "b</s>c"]])
def test_a_batch_is_lossless_when_each_document_is(tmp_path, name, texts):
    tokenizer = family(name)
    (totals,) = measure(jsonl(tmp_path, texts), [tokenizer]).totals
    assert totals.lossless == all(tokenizer.encode(text).lossless for text in texts)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_streamed_document_counts_as_it_does_whole(tmp_path, monkeypatch, name):
    tokenizer, chance = family(name), random.Random(1)
    stretches = [each.text[:1500] * 3 for each in read_parallel().passages] + [
        "".join(chance.choices(ATOMS, k=4000))
    ]
    stretches += ["7" * 3001, " " * 2500 + "\n", "a" * 3000, "\n" * 2000, "'s" * 900]
    chance.shuffle(stretches)
    (tmp_path / "a.txt").write_bytes("".join(stretches).encode())
    corpus, options = Corpus((tmp_path / "a.txt",)), MeasureOptions(limit=5000)
    (whole,) = measure(corpus, [tokenizer], options).totals
    assert whole.tokens == len(tokenizer.encode("".join(stretches)))
    small_batches(monkeypatch, 1100)
    monkeypatch.setattr(streaming, "OVERLAP", 512)
    if tokenizer.local:
        monkeypatch.setattr(streaming, "MAX_WINDOW", 40_000)  # under half the text: it must be streamed
    (streamed,) = measure(corpus, [tokenizer], options).totals
    for figure in ("tokens", "loss", "lossless", "bytes_cut", "words_whole"):
        assert getattr(streamed, figure) == getattr(whole, figure), figure


def test_a_pattern_that_cannot_be_streamed_is_never_approximated(tmp_path, monkeypatch):
    tokenizer = family("builtin-english").with_pattern(r"(?s).{1,7}")
    (tmp_path / "a.txt").write_text(text := "the lowest and the widest " * 2000)
    small_batches(monkeypatch, 1000)
    assert measure(Corpus((tmp_path / "a.txt",)), [tokenizer]).totals[0].tokens == len(tokenizer.encode(text))
    monkeypatch.setattr(streaming, "MAX_WINDOW", 20_000)
    with pytest.raises(ExplorerError, match="cannot take this document in parts"):
        measure(Corpus((tmp_path / "a.txt",)), [tokenizer])


def test_figures_that_can_be_checked_by_eye(tmp_path):
    corpus = jsonl(tmp_path, ["a b", "a bc d e", "abcdefghij"])
    result = measure(corpus, [BASELINES["bytes"](), BASELINES["whitespace"]()], MeasureOptions(limit=3))
    summary = tables.summary(result, [1_000_000, None])
    assert summary.shown()[0][1:] == [
        "21",
        "1.00",
        "71.4%",
        "8",
        "10",
        "10",
        "10",
        "0",
        "2",
        "57.1%",
        "1,000,000",
        "21.00",
        "7,000.00",
    ]
    assert summary.shown()[1][1:] == ["7", "3.00", "100.0%", "2", "4", "4", "4", "0", "1", "4.8%", *"–––"]
    assert [each.start for each in result.longest] == ["abcdefghij", "a bc d e", "a b"]
    assert result.divergent[0].start == "abcdefghij"
    assert [row[1:] for row in tables.every_document(result).rows] == [
        [1, 3, 3, 2],
        [2, 8, 8, 4],
        [3, 10, 10, 1],
    ]
    assert tables.fragmented(result).rows[0] == ("abcdefghij", result.totals[0].name, 10, 1, 9)


def test_start_and_end_tokens_use_up_the_limit(tmp_path):
    (totals,) = measure(
        jsonl(tmp_path, ["a b", "a b c"]), [ascii_wordpiece(tmp_path)], MeasureOptions(4, add_special=True)
    ).totals
    assert (totals.lengths.tolist(), totals.over_limit, totals.bytes_cut) == ([4, 5], 1, 1)


def test_a_vocabulary_that_lost_text_never_wins(tmp_path):
    result = measure(
        jsonl(tmp_path, ["すべての人間は自由である"]), [ascii_wordpiece(tmp_path), family("builtin-english")]
    )
    assert result.totals[0].tokens < result.totals[1].tokens
    assert result.verdict.winners == (1,)


@pytest.mark.parametrize("sizes", [[1], [3, 5, 80], [1, 2, 2, 3, 50_000]])
def test_the_histogram_holds_every_document(tmp_path, sizes):
    chart = tables.histogram(measure(jsonl(tmp_path, ["x" * size for size in sizes]), [BASELINES["bytes"]()]))
    assert chart.series[0].values == np.histogram(sizes, chart.edges)[0].tolist()
    assert sum(chart.series[0].values) == len(sizes)
    assert chart.logarithmic == (50_000 in sizes)


def test_progress_rises_and_can_cancel(tmp_path, monkeypatch):
    small_batches(monkeypatch, 100)
    for index in range(20):
        (tmp_path / f"{index}.txt").write_text("word " * 20)
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done >= 1000:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure(
            Corpus((tmp_path,)), [BASELINES["bytes"]()], progress=progress, run=partial(run_parts, threads=1)
        )
    assert seen == sorted(seen)
    assert seen[-1] == (1000, 2000)
