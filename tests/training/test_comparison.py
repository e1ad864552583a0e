import pytest

from explorer.corpus.source import Corpus
from explorer.training.comparison import Run, RunComparison, measure
from explorer.training.history import Sample
from explorer.training.options import TrainingOptions
from explorer.training.run import Training
from tests.training.runs import training
from tests.training.texts import prose


@pytest.mark.parametrize("style", ["byte-level", "sentencepiece-bpe", "wordpiece", "unigram"])
def test_an_existing_vocabulary_is_measured_as_it_encodes(style):
    tokenizer = training(prose("en"), style, vocab_size=500).finish().tokenizer()
    texts = prose("fr") + "<s>  [CLS]\n\n", prose("uk")
    corpus, held = (Corpus(texts=(text.encode(),)) for text in texts)
    expected = [len(text.encode()) / len(tokenizer.encode(text).ids) for text in texts]
    assert list(measure(tokenizer, corpus, held).bytes_per_token[:2]) == expected


def test_it_is_measured_on_the_tenth_that_a_run_holds_out():
    corpus = Corpus(texts=(prose("fr").encode(),))
    history = Training(corpus, TrainingOptions(400), held_out="tenth").finish()
    rates = measure(history.tokenizer(), corpus, "tenth").bytes_per_token
    assert rates == tuple(history.sizes[each] / history.lengths[-1, each] for each in Sample)


def test_an_existing_vocabulary_that_loses_the_text_is_named():
    text, held = prose("uk"), Corpus(texts=(prose("uk")[:500].encode(),))
    english = training(prose("en"), "wordpiece", vocab_size=300).finish().tokenizer()
    corpus = Corpus(texts=(text.encode(),))
    run = Run("BPE", Training(corpus, TrainingOptions(300), held_out=held).finish())
    existing, steps = measure(english, corpus, held), len(run.history)
    assert "flatters the base" in str(RunComparison((run,), existing).findings((steps,)))
    several = RunComparison((run, run), existing)
    assert f"unknown flatter {english.label}" in str(several.findings((steps, 0)))


def test_the_verdict_names_the_shortest_and_what_flatters_it():
    text, held = prose("en"), "the\n\n\n\n" * 50 + "Ω"
    runs = tuple(
        Run(style, training(text, style, held, vocab_size=400).finish())
        for style in ("byte-level", "wordpiece")
    )
    result = RunComparison(runs)
    steps = tuple(run.steps_to(result.stops[-1]) for run in runs)
    ours, theirs = (len(run.history.tokenizer().encode(held).ids) for run in runs)
    rate = len(held.encode()) / theirs
    assert str(result.findings(steps)) == " ".join(
        [
            f"wordpiece needs the fewest tokens for held-out text, at {rate:.2f} bytes per token.",
            f"byte-level needs {ours / theirs - 1:.1%} more.",
            "Dropping line breaks and spacing flatters wordpiece.",
            "Characters that become unknown flatter wordpiece.",
        ]
    )
    assert "Not every kind has this size" in str(result.findings((0, steps[1])))


def test_kinds_with_no_size_in_common_are_each_shown_at_their_best():
    text = "low lower newest widest " * 5
    runs = (
        Run("WordPiece", training(text, "wordpiece", vocab_size=32_000).finish()),
        Run("Unigram", training(text, "unigram", vocab_size=32_000, smallest_size=1).finish()),
    )
    result = RunComparison(runs)
    steps = tuple(run.steps_to(result.stops[-1]) for run in runs)
    assert [run.amounts[at] for run, at in zip(runs, steps, strict=True)] == [
        run.amounts.max() for run in runs
    ]
    said = result.findings(steps).remarks
    assert "Not every kind has this size: see the table." in said
    assert "In the general sample, unknown characters flatter WordPiece." in said
    assert RunComparison((runs[0], runs[0])).findings((3, 3)).result.startswith("All need as many tokens")


def test_the_textbook_form_says_how_its_size_differs_from_the_textbook_count():
    history = training(
        "low " * 5 + "lower " * 2 + "newest " * 6 + "widest " * 3, "textbook", merges=3
    ).finish()
    size = history.tokenizer().vocabulary.size
    assert history.advice(3)[-1].startswith(
        f"A textbook counts 14 symbols here. The saved vocabulary has {size} "
    )
