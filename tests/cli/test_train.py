import json

import pytest

import explorer
from explorer.cli import main


@pytest.fixture
def train(tmp_path, capsys, monkeypatch):
    """Runs the command on "low lower newest widest", in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_bytes(b"low lower newest widest\n" * 3)

    def train(*words):
        status = main(["train", "text.txt", *words])
        return (status, *capsys.readouterr())

    return train


def test_json_describes_the_file_that_was_written(train, tmp_path):
    status, out, err = train("--vocab-size", "262", "--special-token", "<s>", "-o", "out.json", "--json")
    tokenizer = explorer.load(tmp_path / "out.json")
    tokens = len(tokenizer.encode("low lower newest widest\n" * 3))
    assert (status, err, tokenizer.vocabulary.size) == (0, "", 262)
    assert json.loads(out) == {
        "vocab_size": 262,
        "merges": 5,
        "bytes": 72,
        "tokens": tokens,
        "ran_out": False,
        "written": ["out.json"],
        "notes": [],
    }


def test_running_out_of_pairs_saves_and_warns(train, tmp_path):
    status, _, err = train("--vocab-size", "1000", "-o", "out.json")
    assert status == 0
    assert f"ran out at {explorer.load(tmp_path / 'out.json').vocabulary.size} tokens" in err


def test_codes_can_have_any_name(train, tmp_path):
    assert train("--style", "subword-nmt", "--merges", "2", "-o", "bpe.ref")[0] == 0
    assert (tmp_path / "bpe.ref").read_bytes() == b"#version: 0.2\nw e\ns t</w>\n"


def test_extending_counts_the_base_in_the_size(train, tmp_path):
    train("--merges", "3", "-o", "base.json")
    train("--merges", "8", "-o", "whole.json")
    assert train("--extend", "base.json", "--vocab-size", "264", "-o", "more.json")[0] == 0
    assert explorer.load(tmp_path / "more.json").merges == explorer.load(tmp_path / "whole.json").merges


def test_no_split_shows_the_compression_ratio(train):
    assert "Compression ratio" in train("--pattern", "none", "--merges", "9", "-o", "out.json")[1]


def test_nothing_is_overwritten_unasked(train, tmp_path):
    (tmp_path / "merges.txt").write_text("mine")
    status, _, err = train("--merges", "2", "-o", "vocab.json")
    assert (status, (tmp_path / "merges.txt").read_text()) == (1, "mine")
    assert "--overwrite" in err
    assert train("--merges", "2", "-o", "vocab.json", "--overwrite")[0] == 0
    assert len(explorer.load(tmp_path / "vocab.json").merges) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vocab-size", "100", "-o", "out.json"], "impossible"),
        (["-o", "out.bin"], "does not tell the format"),
        (["absent.txt", "-o", "out.codes"], "cannot be saved"),  # found before any file is read
        (["-o", "text.txt/out.json"], "no folder"),
        (["--pattern", "o200k", "-o", "vocab.json"], "cannot be saved"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(train, tmp_path, words, message):
    status, out, err = train(*words)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == ["text.txt"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_column_trains_as_its_cells_saved_one_a_line(train, tmp_path, monkeypatch, name):
    monkeypatch.setattr("explorer.training.piece_counts.BLOCK_BYTES", 1000)
    cells = [f" naïve, नमस्ते {number * 37}" for number in range(300)]
    (tmp_path / "cells.txt").write_bytes("".join(f"{cell}\n" for cell in cells).encode())
    (tmp_path / "a.csv").write_text("id;Body\n" + "".join(f"zz;{cell}\n" for cell in [*cells, ""]), "utf-16")
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"body": cell}) + "\n" for cell in [*cells, ""]))
    expected = json.loads(train("cells.txt", "--merges", "60", "-o", "plain.json", "--json")[1])
    status, out, err = train(name, "--column", "body", "--merges", "60", "-o", "out.json", "--json")
    assert (status, json.loads(out)["bytes"]) == (0, expected["bytes"])
    assert explorer.load(tmp_path / "out.json").merges == explorer.load(tmp_path / "plain.json").merges
    assert "1 row skipped" in err


def test_an_extension_says_the_splits_limit_first_and_then_the_cost(train, tmp_path):
    status, out, err = train("--extend", "builtin-english", "--merges", "9", "-o", "model/")
    assert "the usual ones: bos_token <|endoftext|>" in err
    limit, result, cost = out.splitlines()[:3]
    assert (status, limit[:36]) == (0, "The base's split limits this result:")
    assert "fewer tokens" in result and "rdinary text" in cost
    assert len(json.loads((tmp_path / "model/token_map.json").read_text())) == len(explorer.load("model"))

    status, out, err = train(
        "-v", "builtin-english", "--pattern", "none", "--merges", "5", "-o", "a.json", "--json"
    )
    report, text = json.loads(out), (tmp_path / "text.txt").read_text()
    assert (status, err, report["base_tokens"]) == (0, "", explorer.load("builtin-english").count(text))
    assert report["tokens"] == explorer.load("a.json").count(text) < 12


def test_prune_gives_the_curve_and_the_vocabulary_at_its_end(train, tmp_path, capsys):
    assert (
        main(["prune", "builtin-english", "text.txt", "--vocab-size", "260", "-o", "a.json", "--json"]) == 0
    )
    curve, pruned = json.loads(capsys.readouterr().out)["curve"], explorer.load("a.json")
    text = (tmp_path / "text.txt").read_text()
    assert curve[0] == {"vocab_size": 8192, "tokens": explorer.load("builtin-english").count(text)}
    assert curve[-1] == {"vocab_size": len(pruned), "tokens": pruned.count(text)}
    assert main(["prune", "-v", "builtin-english", "text.txt", "--vocab-size", "260", "-o", "b.json"]) == 0
    assert "Longer by" in capsys.readouterr().out
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
