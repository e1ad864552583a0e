import random
from collections import Counter

import numpy as np
import pytest
from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

import explorer
from explorer.base.errors import Cancelled
from explorer.native.boundary import ints
from explorer.native.train_unigram import NativeUnigramTrainer
from explorer.reference import unigram_trainer as reference
from explorer.training import unigram_rounds
from explorer.training.pieces import code_points, pieces_of
from explorer.training.run import EXAMPLE
from tests.training.runs import random_words, sentencepiece, tokens_of, training
from tests.training.texts import LANGUAGES, prose


def native_trainer(words, least=2, longest=16):
    alphabet = sorted(set("".join(words)))
    trainer = NativeUnigramTrainer(
        ints([0] * len(alphabet)), max_length=longest, min_count=least, unit=1, seed_size=10**6
    )
    pieces = pieces_of({word.encode(): count for word, count in words.items()})
    points, ends = code_points(pieces)
    trainer.add(0, ints(np.searchsorted(list(map(ord, alphabet)), points)), ends, pieces)
    return trainer, alphabet


def estimated(trainer, alphabet):
    """The score, count and loss of each token."""
    while not trainer.work(50):
        pass
    symbols, ends = trainer.spellings()
    tokens = ["".join(alphabet[symbol] for symbol in token) for token in np.split(symbols, ends[:-1])]
    rows = trainer.estimate().tokens
    return [dict(zip(tokens, rows[field].tolist(), strict=True)) for field in ("score", "count", "loss")]


def test_each_round_equals_the_plain_trainer():
    """Each round starts from the C's scores, since rounding may settle a near tie either way."""
    for seed in range(40):
        rng = random.Random(seed)
        words = Counter({word: rng.choice([1, 1, 2, 5, 400]) for word in random_words(rng, most=12)})
        least, longest = rng.randint(1, 3), rng.choice([3, 16])
        trainer, alphabet = native_trainer(words, least, longest)
        found = reference.candidates(words, least, lambda token, longest=longest: len(token) <= longest)
        before = reference.first_scores(found)
        for _ in range(3):
            scores, counts, losses = estimated(trainer, alphabet)
            expected_scores, expected_counts = reference.estimate(words, before)
            assert list(scores) == list(before)
            assert scores == pytest.approx(expected_scores, abs=1.01 / 128)
            assert counts == pytest.approx(expected_counts, rel=1e-4, abs=1e-5)
            expected = {token: reference.loss(token, scores, expected_counts) for token in scores}
            assert losses == pytest.approx(expected, rel=1e-4, abs=1e-4)
            size = max(len(alphabet), len(scores) * 2 // 3)
            best = sorted(losses, key=lambda token: -losses[token])[:size]
            assert trainer.prune(size).tolist() == [token in best for token in scores]
            before = {token: score for token, score in scores.items() if token in best}


def test_a_whole_run_gives_the_vocabulary_of_the_plain_trainer():
    for seed in range(10):
        rng = random.Random(seed)
        words = {word: rng.randint(1, 999) for word in ["abcab", *random_words(rng, most=12)]}
        history = training(" ".join(Counter(words).elements()), "unigram", vocab_size=292).finish()
        learned = {token for token in tokens_of(history.tokenizer())[259:] if len(token) > 1}
        marked = {f"▁{word}": count for word, count in words.items()}
        expected = reference.learn(marked, len(set("".join(marked))) + len(learned))
        assert len(history) and learned == {token for token in expected if len(token) > 1}


def test_fixed_tokens_stay_with_their_scores():
    trainer, alphabet = native_trainer({"abab": 9, "ba": 4}, longest=2)
    trainer.fix(ints([1, 1, 1, 0]), ints([3, 4]), [-7.3, -0.1])
    estimated(trainer, alphabet)
    trainer.prune(0)
    scores = estimated(trainer, alphabet)[0]
    assert list(scores) == ["a", "b", "bbb"] and [scores["bbb"], scores["a"]] == pytest.approx([-7.3, -0.1])


@pytest.mark.parametrize(("languages", "size"), [(["en"], 450), (LANGUAGES, 5000)])
def test_held_out_text_is_no_longer_than_under_sentencepiece(write, languages, size):
    lines = "".join(map(prose, languages)).split("\n")
    path, held = write("\n".join(line for at, line in enumerate(lines) if at % 5)), lines[::5]
    ours = explorer.train(path, size, style="unigram")
    theirs = sentencepiece(path, "unigram", size, required_chars="</>unksx0123456789ABCDEF")  # as ours are
    assert ours.vocabulary.size == size
    assert sum(len(ours.encode(line).ids) for line in held) <= sum(map(len, theirs.encode(held)))


def test_sentencepiece_settles_every_tie_as_we_do(write):
    """It sums scores in float32 from the start of the text. Runs of one character tie in many ways."""
    rng = random.Random(2)
    text = prose("en") + " ".join(rng.choice("-=a") * rng.randint(1, 40) for _ in range(6000))
    ours = training(text, "unigram", vocab_size=450).finish().tokenizer()
    model = sentencepiece_model_pb2.ModelProto.FromString(
        sentencepiece(write(prose("en")), "unigram", 400).serialized_model_proto()
    )
    del model.pieces[259:]
    for token, score in zip(tokens_of(ours)[259:], ours.vocabulary.scores[259:].tolist(), strict=True):
        model.pieces.add(piece=token, score=score)
    theirs = SentencePieceProcessor(model_proto=model.SerializeToString())
    assert list(ours.encode(text * 3 + " ☃").ids) == theirs.encode(text * 3 + " ☃")


def test_a_word_too_long_for_plain_probabilities_is_counted_in_full():
    word = "".join(random.Random(1).choices("abcdefgh", k=20_000))
    counts = estimated(*native_trainer({word: 3}))[1]
    assert sum(len(token) * count for token, count in counts.items()) == pytest.approx(60_000, rel=1e-5)


def test_the_lesson_names_what_the_next_round_prunes_and_what_the_last_cost():
    run = training(EXAMPLE, "unigram", vocab_size=295)
    history = run.finish()
    assert len(history) > 2
    for steps in range(len(history)):
        lesson, after = history.lesson(run.small_corpus, steps), set(tokens_of(history.tokenizer(steps + 1)))
        spelled = tokens_of(lesson.tokenizer)
        assert {row.remark.endswith("next") for row in lesson.candidates} == {True, False}
        for row in lesson.candidates:
            assert row.remark.endswith("next") == (spelled[row.ids[0]] not in after)
        named, pruned, left, growth, _ = history.step_row(steps)
        assert set(named.split()) <= set(spelled) - after and (pruned, left) == (
            len(spelled) - len(after),
            len(after),
        )
        lengths = [len(history.tokenizer(at).encode(EXAMPLE).ids) for at in (steps, steps + 1)]
        assert growth == pytest.approx(lengths[1] / lengths[0] - 1)
        cost = f"from {lengths[0]} tokens to {lengths[1]}" if growth else f"still has {lengths[0]} tokens"
        assert cost in history.lesson(run.small_corpus, steps + 1).explanation


def test_a_round_can_be_cancelled_half_way_and_taken_up_again(monkeypatch):
    expected = tokens_of(training(prose("en"), "unigram", vocab_size=500).finish().tokenizer())
    monkeypatch.setattr(unigram_rounds, "_BUDGET", 500)
    run, reports = training(prose("en"), "unigram", vocab_size=500), []

    def progress(done, total):
        reports.append(done)
        if len(reports) == 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        run.finish(progress)
    assert reports == [0] * 5
    assert tokens_of(run.finish().tokenizer()) == expected


def test_too_few_candidates_are_reported():
    history = training(EXAMPLE, "unigram", vocab_size=1000).finish()
    assert f"ran out at {history.tokenizer().vocabulary.size} tokens, short of 1,000" in history.shortfall


def test_rounds_can_go_on_below_the_size_without_changing_the_result_there():
    plain = training(prose("en"), "unigram", vocab_size=600).finish()
    longer = training(prose("en"), "unigram", vocab_size=600, smallest_size=400).finish()
    assert longer.size(len(longer)) == 400
    assert tokens_of(longer.tokenizer(len(plain))) == tokens_of(plain.tokenizer())
