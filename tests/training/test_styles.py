import json

import pytest

import explorer
from explorer import cli, formats
from explorer.training import styles
from explorer.training.options import TrainingOptions
from explorer.training.run import EXAMPLE
from tests.training.pruning_style import PRUNING


@pytest.fixture(autouse=True)
def one_more_line(monkeypatch):
    monkeypatch.setattr(styles, "REGISTRY", [*styles.REGISTRY, PRUNING])


def test_the_function_trains_a_style_without_merges(write):
    tokenizer = explorer.train(write(EXAMPLE), 14, style="pruning")
    assert (tokenizer.model.algorithm, tokenizer.vocabulary.size) == ("Unigram", 14)
    assert [len(tokenizer.encode(word)) for word in ("newest", "low", "widest")] == [1, 1, 6]


def test_the_command_trains_it(write, tmp_path, monkeypatch, capsys):
    written = []
    monkeypatch.setattr(formats, "refusal", lambda *_: None)
    monkeypatch.setattr(formats, "write", lambda tokenizer, path, **_: written.append(tokenizer) or [path])
    flags = ["--style", "pruning", "--vocab-size", "14", "--json", "-o", str(tmp_path / "out.json")]
    assert cli.main(["train", str(write(EXAMPLE)), *flags]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["vocab_size"], report["merges"]) == (14, 0)
    assert report["tokens"] == len(written[0].encode(EXAMPLE))


@pytest.mark.parametrize("option", [{"merges": 1}, {"min_frequency": 2}, {"pattern": "o200k"}])
def test_an_option_that_the_style_lacks_is_refused(write, option):
    with pytest.raises(explorer.ExplorerError, match=next(iter(option)).replace("_", " ")):
        explorer.train(write(EXAMPLE), style="pruning", **option)


@pytest.mark.parametrize(("given", "used"), [(None, 2), (1, 1), (0, 0)])
def test_a_default_fills_only_what_was_left_out(given, used):
    assert (
        styles.with_defaults(TrainingOptions(style="subword-nmt", min_frequency=given)).min_frequency == used
    )
