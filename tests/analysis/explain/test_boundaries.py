import pytest

import explorer
from explorer.analysis.explain.merge_trace import MergeReplay
from explorer.analysis.explain.reasons import Reasons
from explorer.analysis.explain.unigram import ranked_paths
from explorer.core.baselines import BASELINES
from explorer.core.models import BPE
from explorer.core.stream import Stream
from tests.analysis.texts import mixed, toy
from tests.vocabularies import ours

BPES = ["gpt2", "o200k", "llama3", "smollm2", "neox", "mistral-v1", "codes"]


def reasons(tokenizer, text, **options):
    return [(each.offset, each.reason) for each in explorer.explain(tokenizer, text, **options).boundaries]


def described(tokenizer, text, **options):
    return [each.describe() for each in explorer.explain(tokenizer, text, **options).boundaries]


def test_o200k_cuts_a_number_in_threes():
    assert reasons(ours("o200k"), "2048000") == [(3, "split"), (6, "split")]
    words = "The pattern cuts digits in threes. Merges alone would give “20|48|000”."
    assert described(ours("o200k"), "2048000") == [words, words]
    assert described(ours("o200k"), "It has 2048000 bytes.")[3:5] == [words, words]


def test_the_token_that_lost_is_named_with_the_merge_that_beat_it():
    assert described(toy("e r", "l o", "lo w", "low e"), "lower") == [
        "No merge joins “low” and “er”. The longer token “lowe” (rank 3) lost: "
        "“e” + “r” (rank 0) merged first and took its “e”."
    ]


def test_a_token_that_no_merge_makes_is_said_to_be_out_of_reach():
    (words,) = described(toy("l o", extra=["low"], whole_piece=True), "lows")[:1]
    assert "“low” exists, but merges never reach it: it is used only where it is a whole piece" in words


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("gpt2", "", []),
        ("gpt2", "a", []),
        ("gpt2", "strawberry jam", [(2, "no-merge"), (5, "no-merge"), (10, "split")]),
        ("gpt2", "a<|endoftext|>b", [(1, "special"), (14, "special")]),
        ("bert", "Tokenizers  run", [(5, "model"), (9, "model"), (12, "split")]),
        ("t5", "unbelievably", None),
    ],
)
def test_reasons(name, text, expected):
    found = reasons(ours(name), text)
    assert found == expected if expected is not None else {reason for _, reason in found} == {"model"}


def test_start_and_end_tokens_are_special_and_spellings_need_not_be():
    assert reasons(ours("bert"), "hi", add_special=True) == [(0, "special"), (2, "special")]
    assert reasons(ours("bert"), "", add_special=True) == [(0, "special")]
    assert "special" not in dict(reasons(ours("gpt2"), "<|endoftext|>", parse_special=False)).values()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("gpt2", "a b", "cuts before the space, which goes with what follows"),
        ("gpt2", "it's", "before the contraction “'s”"),
        ("gpt2", "x1", "between a letter and a digit"),
        ("gpt2", "ह", "falls inside a character"),
        ("o200k", "camelCase", "before the capital letter"),
        ("smollm2", "12", "cuts digits one by one"),
        ("bert", "a b", "drops the whitespace"),
        ("mistral-v1", "𒀀", "byte by byte"),
        ("t5", "a日本", "cannot spell"),
    ],
)
def test_wording(name, text, words):
    assert any(words in each for each in described(ours(name), text))


def test_boundaries_read_like_a_list_however_many_there_are():
    boundaries = explorer.explain(ours("gpt2"), "strawberry\n" * 50_000).boundaries
    assert len(boundaries) == 199_999
    assert [each.offset for each in boundaries[-2:]] == [549_994, 549_999]
    assert boundaries[-2].describe() == boundaries[1].describe()
    assert explorer.explain(ours("gpt2"), "").boundaries == []
    with pytest.raises(IndexError):
        boundaries[199_999]


@pytest.mark.parametrize("name", [*BPES, "bert", "t5", *BASELINES])
def test_every_boundary_has_a_reason_in_words(name):
    tokenizer = BASELINES[name]() if name in BASELINES else ours(name)
    for number, text in enumerate([*mixed(1, 25), "y " + "x" * 5000]):
        explanation = explorer.explain(tokenizer, text, add_special=number % 2 == 0)
        assert [each.offset for each in explanation.boundaries] == explanation.encoding.starts[1:].tolist()
        for boundary in explanation.boundaries[:20]:
            assert boundary.reason in ("split", "special", "no-merge", "model")
            assert (words := boundary.describe()).endswith(".") and "\ufffd" not in words


@pytest.mark.parametrize("name", BPES)
def test_what_is_said_of_merges_is_true(name):
    tokenizer = ours(name)
    model, vocabulary = tokenizer.model, tokenizer.model.vocabulary
    listed = set(zip(model.merges.left.tolist(), model.merges.right.tolist(), strict=True))
    by_spelling = model.listed is None
    rivals = 0
    for text in mixed(2, 60):
        encoding = tokenizer.encode(text)
        found = Reasons(encoding)
        for index in range(len(encoding) - 1):
            account, (left, right) = found.account(index), encoding.ids[index : index + 2].tolist()
            if account.reason != "no-merge":
                continue
            assert (left, right) not in listed
            assert not by_spelling or vocabulary[left] + vocabulary[right] not in vocabulary.ids
            if account.rival and account.rival.thief:
                rivals += 1
                check_rival(model, found, index, account.rival)
    assert rivals > 10


def check_rival(model: BPE, found, index, rival):
    """In the trace of the whole piece, the named merge is the first to cross an edge of the named token."""
    start, end = found.pieces.piece_span(index)
    piece, boundary = found.pieces.stream.data[start:end], found.pieces.span(index)[1] - start
    spelled, marked = model.vocabulary[rival.id], piece + model.suffix
    assert len(spelled) > min(len(model.vocabulary[id]) for id in found.encoding.ids[index : index + 2])
    merging = MergeReplay(model, piece)
    offsets = [0, *merging.ends]
    thieves = [
        next((join.tree for join in merging.joins if offsets[join.middle] in (at, at + len(spelled))), None)
        for at in range(max(0, boundary - len(spelled) + 1), boundary)
        if marked.startswith(spelled, at)
    ]
    assert rival.thief.tree in thieves


@pytest.mark.parametrize("name", ["gpt2", "o200k"])
def test_merges_alone_give_what_is_claimed(name):
    tokenizer, unsplit = ours(name), ours(name).with_pattern("none")
    claims = 0
    for text in mixed(3, 150):
        found = Reasons(encoding := tokenizer.encode(text))
        for index in range(len(encoding) - 1):
            if found.reason(index) == "split" and (uncut := found.account(index).uncut):
                claims += 1
                stretch = b"".join(map(tokenizer.token_bytes, uncut))
                assert stretch in encoding.data
                assert tuple(unsplit.encode_stream(Stream.of(stretch)).ids.tolist()) == uncut
    assert claims > 10


def test_a_skipped_merge_is_not_called_missing():
    tokenizer = toy("l o").sampled(1.0, 0)
    assert reasons(tokenizer, "low") == [(1, "model"), (2, "no-merge")]
    assert described(tokenizer, "low")[0] == "“l” and “o” have a merge (rank 0), but dropout skipped it."


def test_unigram_names_the_best_split_that_avoids_a_boundary():
    tokenizer = ours("t5")
    found = Reasons(tokenizer.encode("unbelievably"))
    paths = ranked_paths(tokenizer.model, "▁unbelievably".encode(), 10_000)
    for index, boundary in enumerate(paths[0].ends[:-1]):
        rival = next(path for path in paths if boundary not in path.ends)
        *_, ids, margin = found.account(index).words
        assert set(ids) <= {tree.id for tree in rival.trees}
        assert margin == f", scores {paths[0].score - rival.score:.2f} less."
