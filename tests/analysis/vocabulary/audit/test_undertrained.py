import json
import tracemalloc

import numpy as np
import pytest
from safetensors.numpy import save_file

import explorer
from explorer.analysis.vocabulary.audit import embeddings
from explorer.analysis.vocabulary.audit.undertrained import rank_tokens
from explorer.analysis.vocabulary.table import VocabularyTable
from tests.analysis.small_vocabularies import small
from tests.analysis.vocabulary.audit.weights import SUSPECTS, random_rows, save, tied_rows, untied_rows


@pytest.fixture(scope="module")
def english():
    return small("english")


@pytest.fixture(scope="module")
def rank(english):
    table = VocabularyTable.of(english)
    return lambda path, tensor=None: rank_tokens(table, path, tensor)


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16", "F64"])
def test_tied_rows_are_ranked_by_direction(english, rank, tmp_path, dtype, monkeypatch):
    monkeypatch.setattr(embeddings, "BLOCK_VALUES", 3000)
    rows = tied_rows(english)
    ranking = rank(save(tmp_path / "m.safetensors", {"wpe.weight": rows[:9], "wte.weight": rows}, dtype))
    assert (ranking.suspects[:3].tolist(), ranking.warnings) == (SUSPECTS, ())
    cosines = rows.sum(axis=1) / np.linalg.norm(rows, axis=1) / 32**0.5
    assert np.allclose(ranking.scores, 1 - cosines, atol=0.01)


def test_untied_rows_are_ranked_by_length_whichever_shard_is_named(english, rank, tmp_path):
    shards = {
        "model.embed_tokens.weight": untied_rows(english),
        "lm_head.weight": random_rows(len(english), 1),
    }
    places = {name: f"model-{at}.safetensors" for at, name in enumerate(shards)}
    for name, file in places.items():
        save_file({name: shards[name].astype("f4")}, tmp_path / file)
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    for name in ("", "model-0.safetensors", "model.safetensors.index.json"):
        ranking = rank(tmp_path / name)
        assert (ranking.measure, ranking.suspects[:3].tolist()) == ("Row length", SUSPECTS)
    with pytest.raises(explorer.ExplorerError, match=r"one shard.*lm_head.weight \(8,192 rows"):
        rank(tmp_path / "model-1.safetensors")


def test_tying_is_told_from_the_rows_and_then_from_the_config(english, rank, tmp_path):
    rows = tied_rows(english)
    (tmp_path / "config.json").write_text('{"text_config": {"tie_word_embeddings": false}}')
    assert rank(save(tmp_path / "m.safetensors", {"wte.weight": rows, "lm_head.weight": rows})).embedding.tied
    assert not rank(save(tmp_path / "m.safetensors", {"wte.weight": rows})).embedding.tied


@pytest.mark.parametrize(
    ("spare", "said"), [(64, "padding"), (5000, "more than the usual"), (-100, "from 8,092 up")]
)
def test_another_size_is_pointed_out(english, rank, tmp_path, spare, said):
    ranking = rank(save(tmp_path / "m.safetensors", {"wte.weight": tied_rows(english, spare)}))
    assert f"{8192 + spare:,} rows, and the vocabulary 8,192 ids" in ranking.warnings[0]
    assert said in ranking.warnings[0]
    assert ranking.suspects[:3].tolist() == SUSPECTS and ranking.order.max() < min(8192, 8192 + spare)


def test_zero_rows_lead_and_broken_rows_are_counted(english, rank, tmp_path):
    rows = tied_rows(english)
    rows[6000], rows[6001, 3], rows[6002, 3] = 0, np.nan, 1e300
    ranking = rank(save(tmp_path / "m.safetensors", {"odd.name": rows}, "F64"), "odd.name")
    assert ranking.suspects[:4].tolist() == [6000, *SUSPECTS]
    assert ranking.warnings == ("2 rows with NaN or infinity cannot be ranked.",)


def test_without_unseen_tokens_the_ranking_is_called_weak(tmp_path):
    file = save(tmp_path / "m.safetensors", {"shared.weight": random_rows(len(small("unigram")))})
    assert "weak" in rank_tokens(VocabularyTable.of(small("unigram")), file).warnings[0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a safetensors file"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (lambda data: b"PK\3\4" + data, "PyTorch"),
        (lambda data: b"\xff" * 8 + data[8:], "not a safetensors file"),
        (lambda data: data[:40], "header cannot be read"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data.replace(b"8192", b"9192", 1), "does not fit its shape"),
        (lambda data: data.replace(b"8192", b"-192", 1), "header cannot be read"),
        (lambda data: data.replace(b"F32", b"I32", 1), "quantized"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(english, rank, tmp_path, damage, cause):
    file = save(tmp_path / "m.safetensors", {"wte.weight": tied_rows(english)})
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(explorer.ExplorerError, match=cause):
        rank(file)


@pytest.mark.parametrize(
    ("shape", "size", "cause"),
    [([2**40, 4], 16, "limit"), ([4, 2**40], 16, "limit"), ([2**24, 2**18], 2**44, "cut short")],
)
def test_no_memory_is_taken_on_the_headers_word(rank, tmp_path, shape, size, cause):
    header = json.dumps({"wte.weight": {"dtype": "F32", "shape": shape, "data_offsets": [0, size]}}).encode()
    (tmp_path / "m.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(16))
    with pytest.raises(explorer.ExplorerError, match=cause):
        embeddings.find_embedding(tmp_path)


def test_weights_are_never_looked_for_elsewhere(rank, tmp_path):
    with pytest.raises(explorer.ExplorerError, match="never download"):
        rank(tmp_path)
    with pytest.raises(explorer.ExplorerError, match="Cannot read"):
        rank(tmp_path / "openai-community/gpt2")


def test_memory_does_not_grow_with_the_embedding(english, rank, tmp_path):
    file = save(tmp_path / "m.safetensors", {"wte.weight": np.tile(tied_rows(english).astype("f4"), 64)})
    tracemalloc.start()
    suspects, peak = rank(file).suspects, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert suspects[:3].tolist() == SUSPECTS and peak < file.stat().st_size / 3
