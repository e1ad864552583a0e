import random
from collections import Counter

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from explorer.reference import wordpiece_trainer as reference
from explorer.training.run import EXAMPLE
from tests.training.runs import random_words, tokens_of, training
from tests.training.texts import LANGUAGES, prose


@pytest.mark.parametrize("style", ["wordpiece", "wordpiece-likelihood"])
def test_random_words_give_the_tokens_of_the_plain_trainer(style):
    for seed in range(40):
        rng = random.Random(seed)
        words = Counter({word: rng.choice([1, 1, 2, 5, 400]) for word in random_words(rng, "abcé")})
        least, longest = rng.randint(1, 3), rng.choice([3, 100])
        run = training(
            " ".join(words.elements()), style, merges=50, min_frequency=least, max_token_length=longest
        )
        expected = reference.learn(
            words,
            50,
            by_likelihood=style != "wordpiece",
            min_frequency=least,
            fits=lambda token, longest=longest: len(token.removeprefix("##")) <= longest,
        )
        assert tokens_of(run.finish().tokenizer())[5:] == reference.alphabet_of(words) + expected


def test_by_frequency_it_equals_tokenizers():
    """tokenizers numbers the ## characters at random, unless they are given as special tokens."""
    text = "".join(map(prose, LANGUAGES)) + "x" * 150 + " [a], ##b\tc\0d"
    ours = tokens_of(training(text, "wordpiece", vocab_size=6000).finish().tokenizer())
    theirs = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    theirs.normalizer = normalizers.BertNormalizer(lowercase=False)
    theirs.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    first = ours[:5] + sorted(token for token in ours if token.startswith("##") and len(token) == 3)
    trainer = trainers.WordPieceTrainer(vocab_size=6000, special_tokens=first, show_progress=False)
    theirs.train_from_iterator([text], trainer)
    assert {token: id for id, token in enumerate(ours)} == theirs.get_vocab()


def test_the_lesson_works_out_each_score():
    run = training(EXAMPLE, "wordpiece-likelihood", merges=5)
    lesson = run.history.lesson(run.small_corpus, 0)
    best = lesson.candidates[0]
    assert [lesson.tokenizer.token_text(id) for id in best.ids] == ["##s", "##t"]
    assert (best.figure, best.remark) == ("19.55", "9 × ln(9 × 79 ÷ (9 × 9)), next")
    assert "scores 19.55, more than any other pair" in lesson.explanation
    assert run.advance(1).step_row(0) == ("##s ##t", "##st", None, 9, pytest.approx(19.55, abs=0.01))


def test_merging_stops_where_no_pair_raises_the_likelihood():
    history = training("aaaaaaaa", "wordpiece-likelihood", merges=9, min_frequency=2).finish()
    assert len(history) == 0 and "would raise the likelihood" in history.shortfall


def test_by_likelihood_no_token_outgrows_the_longest_word():
    history = training("a" * 5000, "wordpiece-likelihood", merges=300).finish()
    assert max(len(token.removeprefix("##")) for token in tokens_of(history.tokenizer())) == 100
