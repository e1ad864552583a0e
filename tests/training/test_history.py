import numpy as np
import pytest

from explorer.base.storage import resource
from explorer.corpus.source import Corpus
from explorer.training.history import Sample
from explorer.training.options import TrainingOptions
from explorer.training.run import EXAMPLE, Training
from explorer.training.verdict import base_figures, figures_at, findings
from tests.training.texts import english, prose


def corpus(text):
    return Corpus(texts=(text.encode(),))


@pytest.mark.parametrize(
    "options",
    [
        lambda _: {"special_tokens": ("Artikel",)},
        lambda _: {"pattern": "none"},
        lambda _: {"style": "subword-nmt"},
        lambda _: {"extend": english()},
        lambda marked: {"extend": marked},
    ],
)
def test_every_point_of_the_curves_is_what_that_vocabulary_really_gives(options, marked_base):
    texts = (
        prose("de") + prose("am"),
        prose("fr"),
        resource("general-sample.txt").read_bytes().decode(),
    )
    history = Training(
        corpus(texts[0]), TrainingOptions(merges=400, **options(marked_base)), held_out=corpus(texts[1])
    ).finish()
    assert history.sizes == tuple(len(text.encode()) for text in texts)
    for merges in 0, 57, 400:
        tokenizer = history.tokenizer(merges)
        assert tokenizer.vocabulary.size == history.size(merges)
        assert history.lengths[merges].tolist() == [len(tokenizer.encode(text)) for text in texts]
    if base := history.options.extend:
        assert list(history.base_lengths) == [len(base.encode(text)) for text in texts]


def test_overfitting_shows_on_the_held_out_tenth():
    history = Training(corpus(prose("en")), TrainingOptions(), held_out="tenth").finish()
    training, held = (
        history.sizes[sample] / history.lengths[:, sample] for sample in (Sample.TRAINING, Sample.HELD_OUT)
    )
    half = len(history) // 2
    assert training[-1] - held[-1] > training[half] - held[half] > training[0] - held[0] == 0


def test_nothing_is_held_out_of_a_tiny_text():
    assert Training(corpus(EXAMPLE), TrainingOptions(), held_out="tenth").history.sizes[:2] == (
        len(EXAMPLE),
        0,
    )


def test_held_out_text_is_never_learned_from():
    history = Training(corpus("ab"), TrainingOptions(), held_out=corpus("xy xy xy")).finish()
    assert [history.spellings[history.token_made(rank)] for rank in range(len(history))] == [b"ab"]


def test_compression_counts_the_ids_and_the_pair_table():
    history = Training(corpus("ab" * 100), TrainingOptions(merges=1, pattern="none")).finish()
    assert history.compression(0) == 1
    assert history.compression(1) == pytest.approx(200 * 8 / ((100 + 2) * 9))


def test_the_verdict_compares_with_the_base():
    base = Training(corpus("ab"), TrainingOptions()).finish().tokenizer()
    run = Training(corpus("abcd"), TrainingOptions(merges=1, extend=base), held_out=corpus("cdcd")).finish()
    points = figures_at(run, 1), base_figures([run])
    assert [(point.size, point.bytes_per_token[Sample.HELD_OUT]) for point in points] == [(258, 2), (257, 1)]
    assert "50.0% fewer tokens for the held-out text" in findings(run, 1).result


def test_the_verdict_says_what_fewer_and_more_merges_are_worth():
    run = Training(corpus("a" * 16), TrainingOptions(), held_out=corpus("a" * 8)).finish()
    assert (
        str(findings(run, 2))
        == "With half the merges, held-out text is 100.0% longer; with all 4, 50.0% shorter."
    )


@pytest.mark.parametrize(
    ("language", "pattern", "said"), [("hi", "gpt2", True), ("hi", "o200k", False), ("fr", "gpt2", False)]
)
def test_the_verdict_warns_of_a_split_that_cuts_at_vowel_marks(language, pattern, said):
    run = Training(corpus(prose(language)), TrainingOptions(merges=100, pattern=pattern)).finish()
    assert ("vowel marks" in str(findings(run, 100))) is said


def test_a_lesson_shows_the_words_and_the_tie():
    training = Training(corpus(EXAMPLE), TrainingOptions(style="subword-nmt"))
    lesson = training.history.lesson(training.small_corpus, 0)
    text = lesson.tokenizer.token_text
    assert [(*map(text, row.ids), row.figure) for row in lesson.candidates if row.remark] == [
        ("s", "t</w>", "9 ×"),
        ("e", "s", "9 ×"),
    ]
    lesson = training.advance(2).lesson(training.small_corpus, 2)
    words = [
        (" ".join(map(lesson.tokenizer.token_text, word.ids)), int(word.figure[0])) for word in lesson.words
    ]
    assert words == [("n e w est</w>", 6), ("l o w</w>", 5), ("w i d est</w>", 3), ("l o w e r</w>", 2)]


@pytest.mark.parametrize(
    "options", [{}, {"style": "subword-nmt"}, {"max_token_length": 3, "min_frequency": 3}]
)
def test_a_lesson_always_foretells_the_trainers_next_merge_and_its_tie(options):
    training = Training(corpus(EXAMPLE + " aaaaa aaa"), TrainingOptions(**options))
    history = training.finish()
    for merges, row in enumerate(history.learned):
        lesson = history.lesson(training.small_corpus, merges)
        best = lesson.candidates[0]
        assert (*best.ids, best.figure) == (row["left"], row["right"], f"{row['count']} ×")
        rival = next((each.ids for each in lesson.candidates if each.remark == "tied"), (-1, -1))
        assert rival == (row["rival_left"], row["rival_right"])
    assert not history.lesson(training.small_corpus, len(history)).candidates


@pytest.mark.parametrize(("style", "lossy"), [("byte-level", set()), ("subword-nmt", {Sample.GENERAL})])
def test_a_figure_that_rests_on_unknown_tokens_is_flagged(style, lossy):
    corpus, held = Corpus(texts=(b"low lower",)), Corpus(texts=(b"low",))
    history = Training(corpus, TrainingOptions(merges=1, style=style), held_out=held).finish()
    assert history.lossy == lossy
    assert ("Characters of the general sample become unknown" in str(findings(history, 1))) == bool(lossy)


def test_an_earlier_history_is_not_changed_by_later_merges():
    training = Training(corpus(EXAMPLE), TrainingOptions(merges=8))
    early = training.advance(3)
    before = early.lengths.tolist(), repr(early.learned.tolist()), early.vocab_sizes.tolist()
    late = training.finish()
    assert (early.lengths.tolist(), repr(early.learned.tolist()), early.vocab_sizes.tolist()) == before
    assert late.lengths[:4].tolist() == before[0] and np.shares_memory(early.lengths, late.lengths)
