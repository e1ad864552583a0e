import json
import random
import warnings

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer as Reference
from tokenizers import models, pre_tokenizers, trainers

import explorer
from explorer.core.patterns import PATTERNS
from explorer.corpus.source import Corpus
from explorer.formats import codes
from explorer.reference import bpe_trainer
from explorer.training.options import TrainingOptions
from explorer.training.run import Training
from tests.training.texts import LANGUAGES, prose
from tests.vocabularies import shared

pytestmark = pytest.mark.filterwarnings("ignore:The pairs ran out")

# Few symbols, so that runs, overlaps and ties are everywhere.
TEXTS = st.lists(
    st.sampled_from([*"aab  \n1.é語", "aaaa", "ab", "'s", "\r\n", "</w>"]), min_size=1, max_size=60
).map("".join)
QUICK = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def pairs(tokenizer):
    return [
        (tokenizer.vocabulary[merge.left], tokenizer.vocabulary[merge.right]) for merge in tokenizer.merges
    ]


def learned(text, **options):
    history = Training(
        Corpus(texts=(text.encode(),)), TrainingOptions(merges=40, **options), threads=1
    ).finish()
    counts = history.learned["count"].tolist()
    return [(*pair, count) for pair, count in zip(pairs(history.tokenizer()), counts, strict=True)]


def tokenizers_merges(texts, size, use_regex=True, **options):
    reference = Reference(models.BPE())
    reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=use_regex)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False, **options)
    reference.train_from_iterator(texts, trainer)
    model = json.loads(reference.to_str())["model"]
    return [tuple(model["vocab"][token] for token in (a, b, a + b)) for a, b in model["merges"]]


def rows(tokenizer):
    return [(merge.left, merge.right, merge.result) for merge in tokenizer.merges]


@QUICK
@given(TEXTS, st.sampled_from(["gpt2", "o200k", "none"]), st.integers(1, 3), st.sampled_from([None, 2, 3, 5]))
def test_byte_level_merges_equal_the_plain_trainers(text, pattern, least, longest):
    pieces = [text] if pattern == "none" else regex.findall(PATTERNS[pattern], text)
    fits = lambda token: len(token) <= (longest or len(token))  # noqa: E731
    expected = bpe_trainer.learn_bytes(pieces, 40, min_frequency=least, fits=fits)
    assert learned(text, pattern=pattern, min_frequency=least, max_token_length=longest) == expected


@QUICK
@given(TEXTS.filter(str.split), st.integers(1, 3))
def test_character_level_merges_equal_the_plain_trainers(text, least):
    expected = bpe_trainer.learn_characters(text.split(), 40, min_frequency=least)
    ours = learned(text, style="subword-nmt", min_frequency=least)
    assert [(left.decode(), right.decode(), count) for left, right, count in ours] == expected


@QUICK
@given(TEXTS, st.booleans())
def test_short_texts_give_the_merges_of_tokenizers(text, split):
    options = TrainingOptions(vocab_size=290, pattern="gpt2" if split else "none")
    ours = Training(Corpus(texts=(text.encode(),)), options, threads=1).finish().tokenizer()
    assert rows(ours) == tokenizers_merges([text], 290, use_regex=split)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"min_frequency": 20, "special_tokens": ["<s>", "</s>"]},) * 2,
        ({"max_token_length": 5}, {"max_token_length": 6}),  # its limit is exclusive
    ],
)
def test_24_languages_give_the_merges_of_tokenizers(write, ours, theirs):
    text = "".join(map(prose, LANGUAGES))
    assert rows(explorer.train([write(text)], 4000, **ours)) == tokenizers_merges([text], 4000, **theirs)


def test_subword_nmt_reference_codes_and_segmentation_byte_for_byte(tmp_path):
    folder = shared("subword-nmt")
    tokenizer = explorer.train(folder / "corpus.en", merges=1000, style="subword-nmt")
    tokenizer.save(tmp_path / "bpe.codes")
    assert (tmp_path / "bpe.codes").read_bytes() == (folder / "bpe.ref").read_bytes()
    text = (folder / "corpus.en").read_bytes().decode()
    for each in tokenizer, explorer.load(tmp_path / "bpe.codes"):
        assert codes.segment(each, text).encode() == (folder / "corpus.bpe.ref.en").read_bytes()


def test_the_longest_token_counts_characters_without_the_end_of_word_mark(write):
    tokenizer = explorer.train(write("ééééé ééééé"), merges=9, style="subword-nmt", max_token_length=3)
    assert [tokenizer.token_text(id) for id in tokenizer.encode("ééééé").ids] == ["éé", "ééé</w>"]


def test_special_tokens_come_first_and_are_never_learned_from(write):
    tokenizer = explorer.train(write("ab<|end|>" * 9), 300, special_tokens="<|end|>")
    assert pairs(tokenizer) == [(b"a", b"b")]
    assert tokenizer.encode("ab<|end|>").ids.tolist() == [257, 0]


def test_single_digits_are_never_joined(write):
    tokenizer = explorer.train(write("in 2024 " * 9), 300, "digits")
    assert [tokenizer.token_bytes(id) for id in tokenizer.encode(" in 2024").ids] == [
        b" in",
        b" ",
        b"2",
        b"0",
        b"2",
        b"4",
    ]


def test_one_huge_piece_is_halved_again_and_again(write):
    tokenizer = explorer.train(write("a" * 2**20), merges=20, pattern="none")
    assert pairs(tokenizer) == [(b"a" * 2**power,) * 2 for power in range(20)]


def test_blank_line_tokens_are_learned_from_a_file_as_from_memory(write):
    text = "a.\n\n\nb.\n\n\nc.\n\n\n"
    from_file = pairs(explorer.train([write(text)], 296))
    assert (b"\n", b"\n") in from_file
    assert from_file == [row[:2] for row in learned(text)]


def test_running_out_of_pairs_keeps_the_merges_and_says_so(write):
    with pytest.warns(
        UserWarning, match=r"ran out at 261 tokens \(5 merges\), short of 1,000: no pair is left"
    ):
        tokenizer = explorer.train([write("tip top")], 1000)
    assert tokenizer.vocabulary.size == 261
    assert len(tokenizer.encode("tip top")) == 2
    assert any("ran out at 261" in note for note in tokenizer.notes)


def test_reaching_the_size_gives_no_warning(write):
    with warnings.catch_warnings(action="error"):
        assert explorer.train([write("tip top")], 261).vocabulary.size == 261


def test_a_tie_is_not_settled_by_the_order_of_the_text(write):
    for text in "pq\nrs\npq\nrs", "rs\npq\nrs\npq":
        assert pairs(explorer.train([write(text)], merges=1)) == [(b"p", b"q")]


def test_neither_file_order_nor_threads_change_the_result(write):
    paths = [write(text) for text in map(prose, LANGUAGES)]
    expected = rows(explorer.train(paths, 1500, threads=1))
    random.Random(0).shuffle(paths)
    assert rows(explorer.train(paths, 1500, threads=3)) == expected
    assert rows(explorer.train(paths[0].parent, 1500)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "corpus is empty"),
        (" \n", {"style": "subword-nmt"}, "nothing but spaces"),
        ("text", {"vocab_size": 255}, "size of 255 is impossible.* 256 tokens"),
        ("text", {"vocab_size": 256, "special_tokens": ["<s>"]}, "257 tokens"),
        ("text", {"vocab_size": -1}, "whole number"),
        ("text", {"vocab_size": 300.5}, "whole number"),
        ("text", {"vocab_size": 10**12}, "to 2,000,000"),
        ("text", {"threads": 0}, "threads"),
        ("text", {"pattern": "gtp2"}, "no split pattern 'gtp2'"),
        ("text", {"style": "morfessor"}, "no style"),
        ("text", {"style": "subword-nmt", "pattern": "o200k"}, "splits at spaces"),
        ("text", {"special_tokens": ["<s>", "<s>"]}, "twice"),
        ("text", {"special_tokens": [""]}, "cannot be a special token"),
        ("text", {"extend": "gpt2"}, r"explorer\.load"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", {}, "text-0"),
    ],
)
def test_the_impossible_gets_a_clear_error(write, text, options, message):
    with pytest.raises(explorer.ExplorerError, match=message):
        explorer.train([write(text)], **options)


def test_no_files_and_a_missing_file_are_errors(tmp_path):
    with pytest.raises(explorer.ExplorerError, match="empty"):
        explorer.train([])
    with pytest.raises(explorer.ExplorerError, match=r"absent\.txt"):
        explorer.train([tmp_path / "absent.txt"])


def test_a_column_trains_as_its_cells_saved_one_a_line(write):
    table, cells = write("id,body\nzz,low lower\nzz,newest\n", "a.csv"), write("low lower\nnewest\n")
    assert explorer.train(table, merges=6, column="Body").merges == explorer.train(cells, merges=6).merges
    with pytest.raises(explorer.ExplorerError, match="no column 'text'"):
        explorer.train(table, column="text")
