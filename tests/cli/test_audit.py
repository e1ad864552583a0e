import csv
import json

import pytest

import explorer
from explorer.cli import main
from tests.analysis.vocabulary.audit.weights import SUSPECTS, save, tied_rows


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "a.txt").write_text("the lowest of the newest")
    weights = save(tmp_path / "m.safetensors", {"wte.weight": tied_rows(explorer.load("builtin-english"), 8)})
    return ["audit", "builtin-english", "--corpus", str(tmp_path / "a.txt"), "--weights", str(weights)]


def test_json_is_what_the_function_gives(inputs, capsys):
    assert main([*inputs, "--json"]) == 0
    output = capsys.readouterr()
    printed = json.loads(output.out)
    assert printed == explorer.audit(inputs[1], corpus=inputs[3], weights=inputs[5]).as_json()
    assert (printed["unreachable"], printed["undertrained"][:3], printed["words"]) == ([], SUSPECTS, 5)
    assert printed["renyi_efficiency"] == 1  # no token comes twice
    assert "8,200 rows" in output.err


def test_the_report_and_every_token_as_csv(inputs, capsys, tmp_path):
    assert main([*inputs, "--csv", str(tmp_path / "tokens.csv")]) == 0
    printed = capsys.readouterr().out
    assert "8,192 tokens. No faults" in printed and "not a verdict" in printed
    with (tmp_path / "tokens.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Hex"]: row for row in csv.DictReader(file)}
    assert len(rows) == 8192
    assert [rows[b" the".hex(" ")][title] for title in ("Token", "Script", "Uses")] == [" the", "Latin", "1"]
    assert (rows["3d"]["Token"], rows["e0"]["Findings"]) == ("'=", "partial")


@pytest.mark.parametrize("flags", [["--lines"], ["--tensor", "x"], ["--weights", "nowhere"]])
def test_an_option_that_cannot_be_used_is_an_error(flags, capsys):
    assert main(["audit", "bytes", *flags]) == 1
    assert not capsys.readouterr().out
