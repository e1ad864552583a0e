import pytest

from explorer.analysis.explain.algorithms import walk
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.analysis.explain.unigram import ranked_paths
from explorer.base.phrases import spell
from tests.analysis.small_vocabularies import BPES, small
from tests.analysis.texts import mixed, toy
from tests.vocabularies import ours


def walk_of(tokenizer, text, token=0):
    return walk(PieceIndex(tokenizer.encode(text)), token)


def spelled(tokenizer, trees):
    return " ".join(tree.text or tokenizer.token_text(tree.id) for tree in trees)


def walks(tokenizer, texts):
    for text in texts:
        pieces, token = PieceIndex(encoding := tokenizer.encode(text, add_special=True)), 0
        while token < len(encoding):
            found = walk(pieces, token)
            assert token in found.tokens
            yield found, encoding.ids[found.tokens.start : found.tokens.stop].tolist()
            token = found.tokens.stop


def test_lower_by_eye():
    tokenizer = toy("e r", "l o", "lo w", "w e")
    steps = walk_of(tokenizer, "lower").steps
    assert [spelled(tokenizer, step.symbols) for step in steps] == [
        "l o w e r",
        "l o w er",
        "lo w er",
        "low er",
    ]
    pairs = [(spelled(tokenizer, each.parts), each.figure, each.chosen) for each in steps[0].candidates]
    assert pairs == [("e r", 0, True), ("l o", 1, False), ("w e", 3, False)]
    assert (
        spell(tokenizer, steps[0].words)
        == "“lower” starts as 5 bytes. “e” + “r” has the lowest rank, 0, and becomes “er”."
    )
    assert spell(tokenizer, steps[-1].words) == "No two neighbours have a merge: 2 tokens."
    assert spelled(tokenizer, steps[-1].symbols[0].children) == "lo w"


def test_a_tie_goes_to_the_left():
    tokenizer = toy("a a")
    assert "leftmost" in spell(tokenizer, walk_of(tokenizer, "aaa").steps[0].words)


@pytest.mark.parametrize("name", [*BPES, "llama3", "mistral-v1"])
def test_the_trace_ends_in_the_encoders_ids(name):
    tokenizer = small(name) if name in BPES else ours(name)
    for found, ids in walks(tokenizer, [*mixed(4, 60), "ab" * 100]):
        merged = next(step for step in found.steps if not step.candidates).symbols
        words = spell(tokenizer, found.steps[-1].words)
        if words.startswith("Found by whole-piece lookup"):
            assert len(ids) == 1 < len(merged)
        elif words.startswith("Last"):
            assert any(tree.id < 0 or tree.id == tokenizer.model.unknown for tree in merged)
        else:
            assert [tree.id for tree in merged] == ids
        assert [tree.id for tree in found.steps[-1].symbols] == ids
        for step in found.steps:
            if "lowest rank" in spell(tokenizer, step.words):
                assert step.candidates[0].figure == min(each.figure for each in step.candidates) >= 0
            assert "ties for" not in spell(tokenizer, step.words) or name in ("scored-bpe", "mistral-v1")


def test_some_pieces_are_found_only_by_lookup():
    tokenizer = small("ranks")
    *_, merged, last = walk_of(tokenizer, " việc").steps
    assert len(merged.symbols) > 1
    assert [tree.id for tree in last.symbols] == [tokenizer.vocabulary.ids[" việc".encode()]]
    assert spell(tokenizer, last.words).startswith("Found by whole-piece lookup")


def test_wordpiece_takes_the_longest_match_each_time():
    tokenizer = small("wordpiece")
    steps = walk_of(tokenizer, "Systemizeds").steps
    assert [spelled(tokenizer, step.symbols) for step in steps] == [
        "systemizeds", "system izeds", "system ##ized s", "system ##ized ##s",
    ]  # fmt: skip
    assert [spelled(tokenizer, each.parts) for each in steps[0].candidates] == ["system", "sys", "sy", "s"]
    for found, ids in walks(tokenizer, [*mixed(5, 60), "a" * 101, "a" * 5000]):
        assert [tree.id for tree in found.steps[-1].symbols] == ids


def test_wordpiece_shows_where_a_word_fails():
    tokenizer = small("wordpiece")
    *_, stuck, last = walk_of(tokenizer, "cat😀").steps
    assert spell(tokenizer, stuck.words) == "No token fits at the start of “😀”."
    assert spelled(tokenizer, last.symbols) == "[UNK]"


@pytest.mark.parametrize("name", ["unigram", "unigram-spm"])
def test_unigrams_first_path_is_the_encoders_and_none_beats_it(name):
    for found, ids in walks(small(name), mixed(6, 50)):
        best = found.steps[0]
        if all(tree.id >= 0 for tree in best.symbols):
            assert [tree.id for tree in best.symbols] == ids
        assert all(each.figure <= best.candidates[0].figure + 1e-4 for each in best.candidates)


def test_the_runners_up_are_those_that_trying_every_split_finds():
    model = small("unigram").model

    def totals(text):
        if not text:
            return [0.0]
        heads = [(model.vocabulary.ids.get(text[:size].encode()), size) for size in range(1, len(text) + 1)]
        scores = model.vocabulary.scores
        return [scores[id] + rest for id, size in heads if id is not None for rest in totals(text[size:])]

    for word in ("▁strawberry", "▁unlikely", "▁2048000"):
        found = [path.score for path in ranked_paths(model, word.encode(), 6)]
        assert found == pytest.approx(sorted(totals(word), reverse=True)[:6])
