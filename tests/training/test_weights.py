import json

import pytest

import explorer
from explorer.cli import main
from explorer.training.styles import new_styles
from tests.training.texts import prose


@pytest.fixture
def corpus(write):
    return write(prose("en"), "corpus/en.txt"), write(prose("ru"), "corpus/small/ru.txt")


@pytest.mark.parametrize("style", new_styles())
def test_a_weight_of_three_equals_three_copies(style, corpus, write):
    def tokens(paths, weights=None):
        goal = {"merges": 200} if style == "textbook" else {"vocab_size": 700}
        return explorer.train(paths, style=style, weights=weights, **goal).vocabulary.tokens

    english, russian = corpus
    expected = tokens([*corpus, write(prose("ru")), write(prose("ru"))])
    assert expected != tokens(corpus)
    assert tokens(corpus, [1, 3]) == expected
    assert tokens(english.parent, {english.parent: 0.5, str(russian.parent): 1.5}) == expected


def test_a_fraction_is_kept(write):
    paths = write("ab " * 10), write("cd " * 4)
    first = [explorer.train(paths, merges=1, weights=[1, each]).vocabulary[256] for each in (2.4, 2.6)]
    assert first == [b"ab", b"cd"]


def test_the_command_takes_weights_and_reports_the_text_as_it_is(corpus, tmp_path, capsys):
    english, russian = corpus
    output = tmp_path / "out.json"
    words = [
        "train",
        str(english.parent),
        "--weight",
        f"{russian}=2.5",
        "--vocab-size",
        "600",
        "-o",
        str(output),
    ]
    assert main([*words, "--json"]) == 0
    saved = explorer.load(output)
    assert saved.vocabulary.tokens == explorer.train(corpus, 600, weights=[2, 5]).vocabulary.tokens
    tokens = sum(len(saved.encode(prose(language)).ids) for language in ("en", "ru"))
    assert json.loads(capsys.readouterr().out)["tokens"] == tokens


def test_a_weight_that_cannot_apply_is_refused(corpus, write):
    english, _ = corpus
    hidden, outside = write("text", "corpus/.hidden"), write("text", "other.txt")
    for weights, message in [
        ([1, 2], "each of the 1 path"),
        (2, "each of the 1 path"),
        ([0], "must be a number from"),
        ([float("nan")], "must be a number from"),
        (["2"], "must be a number from"),
        ({outside: 2}, "not in the corpus"),
        ({english.with_name("typo.txt"): 2}, "not in the corpus"),
        ({hidden: 2}, "no text was read from it"),
        ({english: 2, str(english): 3}, "two weights"),
    ]:
        with pytest.raises(explorer.ExplorerError, match=message):
            explorer.train(english.parent, 300, weights=weights)
