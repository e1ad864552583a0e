"""Explanations, tables and live editing work on the less common models and splits too."""

import random

import pytest

from explorer import formats
from explorer.analysis.explain.algorithms import walk
from explorer.analysis.explain.boundaries import explain
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.analysis.vocabulary.facts import facts
from explorer.analysis.vocabulary.table import Field, VocabularyTable
from explorer.core import live
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from tests.core.test_live import columns, random_edit
from tests.formats import llama_cpp, samples
from tests.strategies import tricky_texts

ALGORITHMS = {
    "wordlevel": "WordLevel",
    "byte-level wordlevel": "WordLevel",
    "byte-level wordpiece": "WordPiece",
    "byte-level unigram": "Unigram",
    "falcon": "Byte-level BPE",
    "pre default": "Byte-level BPE",
    "pre superbpe": "Byte-level BPE",
    "pre laguna": "Byte-level BPE",
    "pre mmbert": "Character-level BPE",
    "pre whitespace": "Character-level BPE",
}


@pytest.fixture(params=ALGORITHMS)
def tokenizer(request, tmp_path):
    name = request.param
    files = (
        {"own.gguf": llama_cpp.generated(name[4:])} if name.startswith("pre ") else samples.folders()[name]
    )
    opened = formats.read(samples.place(tmp_path, files))
    assert facts(opened).algorithm == ALGORITHMS[name]
    return opened


def test_every_boundary_and_token_is_explained(tokenizer):
    for text in [samples.TEXT, "ав²в 12345", *tricky_texts(25, seed=2)]:
        encoding = tokenizer.encode(text)
        assert all("baseline" not in each.describe() for each in explain(tokenizer, text).boundaries)
        pieces = PieceIndex(encoding)
        for token in range(len(encoding)):
            found = walk(pieces, token)
            final = found.steps[0 if tokenizer.model.algorithm == "Unigram" else -1]
            shown, ids = [tree.id for tree in final.symbols], encoding.ids[found.tokens].tolist()
            assert shown == ids or tokenizer.model.unknown in ids, text


def test_a_cut_inside_a_character_is_explained(tmp_path):
    falcon = formats.read(samples.place(tmp_path, samples.folders()["falcon"]))
    assert "inside a character" in explain(falcon, "в").boundaries[0].describe()


def test_the_merge_table_has_a_row_for_each_token(tokenizer):
    table = VocabularyTable.of(tokenizer)
    assert len(table) == tokenizer.vocabulary.size
    assert all(table.cell(row, Field.ORIGIN) for row in range(len(table)))


def test_after_edits_the_tokens_equal_a_full_encode(tokenizer, monkeypatch):
    monkeypatch.setattr(live, "BLOCK_TOKENS", 24)
    rng, text = random.Random(1), Text.of("".join(tricky_texts(100, seed=4)).encode())
    current = LiveEncoding.of(tokenizer, text)
    for _ in range(30):
        text = random_edit(rng, text, ["<s>"])
        current, full = current.updated(text), tokenizer.encode(text.read())
        assert (columns(current.whole()), current.loss) == (columns(full), full.loss)
