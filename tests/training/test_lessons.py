"""What Step by Step shows, and the textbook style."""

import io
import re
from itertools import chain, pairwise

import pytest
from subword_nmt.apply_bpe import BPE

import explorer
from explorer.base.phrases import barred
from explorer.formats import codes
from explorer.training.history import Sample
from explorer.training.run import EXAMPLE
from tests.training.runs import tokens_of, training
from tests.training.texts import prose

MERGING = ["byte-level", "subword-nmt", "textbook", "sentencepiece-bpe", "wordpiece", "wordpiece-likelihood"]


def test_the_textbook_form_has_the_end_of_a_word_as_a_symbol():
    run = training(EXAMPLE, "textbook", merges=10)
    history = run.finish()
    lessons = [history.lesson(run.small_corpus, steps) for steps in range(11)]
    assert [history.step_row(step)[0] for step in range(5)] == ["e s", "es t", "est </w>", "l o", "lo w"]
    splits = [barred(lesson.tokenizer, lesson.split("lowest").ids) for lesson in lessons]
    assert (splits[0], splits[2], splits[10]) == ("l|o|w|e|s|t|</w>", "l|o|w|est|</w>", "low|est</w>")
    assert lessons[0].explanation == "“e + s” is merged next: it occurs 9 times, and wins a tie."
    assert [(row.figure, barred(lessons[2].tokenizer, row.ids)) for row in lessons[2].past] == [
        ("2.", "es|t"),
        ("1.", "e|s"),
    ]


def test_a_textbook_result_has_exact_figures_and_the_units_of_subword_nmt():
    text, held = prose("en") + " a</w>b </w> x</w>" * 9, prose("de") + " Ωмега x</w>"
    history = training(text, "textbook", held, merges=300).finish()
    for steps in range(0, 301, 25):
        tokenizer = history.tokenizer(steps)
        assert tokenizer.vocabulary.size == history.size(steps)
        assert history.lengths[steps, Sample.TRAINING] == len(tokenizer.encode(text).ids)
        assert history.lengths[steps, Sample.HELD_OUT] == len(tokenizer.encode(held).ids)
    theirs, line = BPE(io.StringIO(codes.render(tokenizer)[0].decode())), " ".join(prose("en").split())
    assert codes.segment(tokenizer, line) == theirs.process_line(line)
    with pytest.raises(explorer.ExplorerError, match="Give a number of merges"):
        training(EXAMPLE, "textbook", vocab_size=20)


@pytest.mark.parametrize("style", MERGING)
def test_the_marks_are_exactly_what_the_next_merge_joins(style):
    run = training(EXAMPLE + " aaaaa aaa" * 4, style, merges=40)
    history = run.finish()
    lessons = [history.lesson(run.small_corpus, steps) for steps in range(len(history) + 1)]
    for step, (now, after) in enumerate(pairwise(lessons)):
        for word, merged in zip(now.words, after.words, strict=True):
            ids = list(word.ids)
            for place in reversed(word.marked):
                ids[place.start : place.stop] = [history.seed.next_id + step]
            assert tuple(ids) == merged.ids
    assert not any(word.marked for word in lessons[-1].words)


@pytest.mark.parametrize("style", [*(each for each in MERGING if each != "textbook"), "unigram"])
def test_a_typed_word_is_split_as_the_vocabulary_so_far_would(style):
    run = training(EXAMPLE, style, vocab_size=292)
    history = run.finish()
    for steps in range(len(history) + 1):
        lesson, tokenizer = history.lesson(run.small_corpus, steps), history.tokenizer(steps)
        for word in "lowest", "wider news", "slow!", "é":
            assert barred(lesson.tokenizer, lesson.split(word).ids) == barred(
                tokenizer, tokenizer.encode(word).ids
            )


def test_unigram_lists_what_each_round_pruned_at_the_size_that_it_suggests():
    run = training(EXAMPLE, "unigram", vocab_size=32_000)
    size = int(re.search(r"ask for (\d+) tokens", run.history.lesson(run.small_corpus, 0).detail)[1])
    run = training(EXAMPLE, "unigram", vocab_size=size)
    history = run.finish()
    assert len(history) > 2
    for steps in range(1, len(history) + 1):
        before, lesson = (history.lesson(run.small_corpus, at) for at in (steps - 1, steps))
        spelled = tokens_of(lesson.past_tokenizer)
        gone = set(spelled) - set(tokens_of(lesson.tokenizer))
        assert {spelled[row.ids[0]] for row in lesson.past} == gone
        for word in before.words:
            assert [at for at, id in enumerate(word.ids) if spelled[id] in gone] == list(chain(*word.marked))


@pytest.mark.parametrize("size", [32_000, 297])
def test_unigram_rings_what_goes_next_also_below_its_goal(size):
    run = training(EXAMPLE, "unigram", vocab_size=size, smallest_size=1)
    history = run.finish()
    lessons = [history.lesson(run.small_corpus, steps) for steps in range(len(history) + 1)]
    ringed = [sum(bool(row.marked) for row in lesson.candidates) for lesson in lessons]
    assert ringed == [*(before - after for before, after in pairwise(history.vocab_sizes)), 0]
    assert not lessons[-1].candidates
