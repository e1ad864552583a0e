import pytest

import explorer
from explorer.analysis.explain.merge_trace import MergeReplay
from explorer.analysis.explain.reasons import Reasons
from explorer.analysis.explain.unigram import ranked_paths
from explorer.core.baselines import BASELINES
from explorer.core.models import BPE
from explorer.core.stream import Stream
from tests.analysis.small_vocabularies import BPES, small
from tests.analysis.texts import mixed, toy
from tests.vocabularies import ours


def reasons(tokenizer, text, **options):
    return [(each.offset, each.reason) for each in explorer.explain(tokenizer, text, **options).boundaries]


def described(tokenizer, text, **options):
    return [each.describe() for each in explorer.explain(tokenizer, text, **options).boundaries]


def test_a_number_is_cut_in_threes():
    assert reasons(small("multilingual"), "2048000") == [(3, "split"), (6, "split")]
    words = "The pattern cuts digits in threes. Merges alone would give “20|48|000”."
    assert described(small("multilingual"), "2048000") == [words, words]
    assert described(small("multilingual"), "It has 2048000 bytes.")[3:5] == [words, words]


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
        ("english", "", []),
        ("english", "a", []),
        (
            "english",
            "strawberry jam",
            [(2, "no-merge"), (5, "no-merge"), (8, "no-merge"), (10, "split"), (12, "no-merge")],
        ),
        ("english", "a<|endoftext|>b", [(1, "special"), (14, "special")]),
        ("wordpiece", "Systemized  run", [(6, "model"), (12, "split")]),
        ("unigram", "unbelievably", None),
    ],
)
def test_reasons(name, text, expected):
    found = reasons(small(name), text)
    assert found == expected if expected is not None else {reason for _, reason in found} == {"model"}


def test_start_and_end_tokens_are_special_and_spellings_need_not_be():
    assert reasons(small("wordpiece"), "is", add_special=True) == [(0, "special"), (2, "special")]
    assert reasons(small("wordpiece"), "", add_special=True) == [(0, "special")]
    assert "special" not in dict(reasons(small("english"), "<|endoftext|>", parse_special=False)).values()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("english", "a b", "cuts before the space, which goes with what follows"),
        ("english", "it's", "before the contraction “'s”"),
        ("english", "x1", "between a letter and a digit"),
        ("english", "ह", "falls inside a character"),
        ("multilingual", "camelCase", "before the capital letter"),
        ("digits", "12", "cuts digits one by one"),
        ("wordpiece", "a b", "drops the whitespace"),
        ("scored-bpe", "𒀀", "byte by byte"),
        ("unigram", "a日本", "cannot spell"),
    ],
)
def test_wording(name, text, words):
    assert any(words in each for each in described(small(name), text))


def test_boundaries_read_like_a_list_however_many_there_are():
    boundaries = explorer.explain(small("english"), "strawberry\n" * 50_000).boundaries
    assert len(boundaries) == 249_999
    assert [each.offset for each in boundaries[-2:]] == [549_997, 549_999]
    assert boundaries[-2].describe() == boundaries[2].describe()
    assert explorer.explain(small("english"), "").boundaries == []
    with pytest.raises(IndexError):
        boundaries[249_999]


@pytest.mark.parametrize("name", [*BPES, "wordpiece", "unigram", *BASELINES])
def test_every_boundary_has_a_reason_in_words(name):
    tokenizer = BASELINES[name]() if name in BASELINES else small(name)
    for number, text in enumerate([*mixed(1, 25), "y " + "x" * 5000]):
        explanation = explorer.explain(tokenizer, text, add_special=number % 2 == 0)
        assert [each.offset for each in explanation.boundaries] == explanation.encoding.starts[1:].tolist()
        for boundary in explanation.boundaries[:20]:
            assert boundary.reason in ("split", "special", "no-merge", "model")
            assert (words := boundary.describe()).endswith(".") and "\ufffd" not in words


@pytest.mark.parametrize("name", [*BPES, "llama3", "mistral-v1"])
def test_what_is_said_of_merges_is_true(name):
    tokenizer = small(name) if name in BPES else ours(name)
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


@pytest.mark.parametrize("name", ["english", "multilingual"])
def test_merges_alone_give_what_is_claimed(name):
    tokenizer, unsplit = small(name), small(name).with_pattern("none")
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
    tokenizer = small("unigram")
    found = Reasons(tokenizer.encode("unbelievably"))
    paths = ranked_paths(tokenizer.model, "▁unbelievably".encode(), 10_000)
    for index, boundary in enumerate(paths[0].ends[:-1]):
        rival = next(path for path in paths if boundary not in path.ends)
        *_, ids, margin = found.account(index).words
        assert set(ids) <= {tree.id for tree in rival.trees}
        assert margin == f", scores {paths[0].score - rival.score:.2f} less."
