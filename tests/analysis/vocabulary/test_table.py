from collections import Counter

import numpy as np
import pytest

from explorer.analysis.explain.trees import MOST_MERGES, tree_of
from explorer.analysis.vocabulary.table import Field, Query, VocabularyTable
from explorer.core.models import BPE, Unigram
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from tests.analysis.small_vocabularies import small


def byte_level(*pairs):
    tokens = [bytes([byte]) for byte in range(256)]
    tokens += dict.fromkeys((left + right).encode() for left, right in pairs)
    rows = [[tokens.index(part.encode()) for part in (left, right, left + right)] for left, right in pairs]
    return Tokenizer("toy", BPE(Vocabulary.of(tokens), Merges.of(rows)))


@pytest.fixture(scope="module")
def toy():
    pairs = ["l o", "lo w", "e r", "low er", "o w", "l ow", "L o", "2 5", "25 7", "\n \n"]
    return byte_level(*(pair.split(" ") for pair in pairs))


def results(table, text="", **query):
    rows = table.select(Query(**query), table.uses(table.tokenizer.encode(text).ids))
    return [table.vocabulary[id].decode() for id in table.ids[rows]]


def leaves(tree):
    return [id for child in tree.children for id in leaves(child)] or [tree.id]


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("ow", ["ow", "low", "lower", "low"]),
        ("lo", ["lo", "low", "lower", "low", "Lo"]),
        ("Lo", ["Lo"]),
        ('"lo"', ["lo"]),
        (r"\n", ["\n\n"]),
        ("257", ["low", "low", "257"]),
        ("2", ["er", "25", "257"]),
        ("id:256", ["lo"]),
        ("#3", ["lower"]),
        ("Rank: 2-4", ["er", "lower", "ow"]),
        ("9" * 30, []),
        ("id:999,999,999,999", []),
        ("\ud800", []),
    ],
)
def test_search_puts_exact_matches_first(toy, search, found):
    assert results(VocabularyTable.of(toy).merges, search=search) == found


def test_uses_count_merges_on_the_way_but_tokens_only_at_the_end(toy):
    tokens = VocabularyTable.of(toy)
    by_use = {"used": True, "field": Field.USES, "descending": True}
    assert results(tokens.merges, "erlowerer", **by_use) == ["er", "lo", "low", "lower"]
    assert results(tokens, "erlowerer", **by_use) == ["er", "lower"]


def test_sorting_by_text_and_length(toy):
    table = VocabularyTable.of(toy).merges
    assert results(table, field=Field.RESULT) == sorted(results(table))
    assert results(table, field=Field.BYTES, descending=True) == sorted(results(table), key=lambda t: -len(t))
    assert results(table, field=Field.SCORE) == results(table)


def test_of_two_ways_to_a_token_the_one_that_fires_is_its_row(toy):
    table = VocabularyTable.of(toy).merges
    assert (table.row_of(257), table.row_of(257, rank=5), table.row_of(ord("l"))) == (1, 5, None)
    assert table.remark(1) == ""
    assert "never applied" in table.remark(5)
    assert table.built_on(ord("l")).tolist() == [0, 5]
    assert [child.id for child in tree_of(toy.model, 257).children] == [256, ord("w")]
    assert [child.id for child in tree_of(toy.model, 257, rank=5).children] == [ord("l"), 260]


def test_a_huge_tree_is_folded():
    tokenizer = byte_level(*(("a" * 2**n, "a" * 2**n) for n in range(12)))
    ids = leaves(tree_of(tokenizer.model, 256 + 11))
    assert len(ids) == MOST_MERGES + 1
    assert tokenizer.decode(ids) == "a" * 4096


def test_a_model_without_merges_lists_tokens_and_scores():
    kinds = [Kind.UNKNOWN, Kind.NORMAL, Kind.ABSENT, Kind.NORMAL]
    vocabulary = Vocabulary.of([b"<unk>", "Да".encode(), b"", b"a"], kinds, [0, -9.5, 0, -2])
    table = VocabularyTable.of(Tokenizer("toy", Unigram(vocabulary, 0))).merges
    assert not table.of_merges
    assert Field.RANK not in table.fields
    assert results(table, field=Field.SCORE) == ["Да", "a", "<unk>"]
    assert results(table, search="да") == ["Да"]


def test_a_space_finds_the_marker_that_stands_for_it():
    table = VocabularyTable.of(small("unigram"))
    assert results(table, search='" the"') == results(table, search='"▁the"') == ["▁the"]
    assert table.lengths[table.row_of(table.vocabulary.ids["▁the".encode()])] == 4


def test_trees_spell_their_tokens_and_account_for_the_uses():
    tokenizer = small("english")
    ids, fired = tokenizer.encode("Tokenizers split 2048000 strawberries; नमस्ते!").ids, Counter()
    for id in ids.tolist():
        trees = [tree_of(tokenizer.model, id)]
        assert b"".join(map(tokenizer.token_bytes, leaves(trees[0]))) == tokenizer.token_bytes(id)
        for tree in trees:
            trees += tree.children
        fired.update(tree.rank for tree in trees if tree.children)
    uses = VocabularyTable.of(tokenizer).merges.uses(ids)
    assert {rank: uses[rank] for rank in np.flatnonzero(uses)} == fired
