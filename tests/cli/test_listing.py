"""The `vocabularies` and `facts` commands."""

import hashlib
import json

import explorer
from explorer.cli import main
from tests import vocabularies
from tests.hosts import BERT_FILES


def output(capsys, *words):
    assert main([*map(str, words)]) == 0
    return capsys.readouterr().out


def test_the_list_says_what_is_here_and_follows_downloads_and_removals(capsys, host):
    def statuses():
        listed = json.loads(output(capsys, "vocabularies", "--json"))["vocabularies"]
        return [row["status"] for row in listed if row["name"] in ("bytes", "bert", "llama-3", "claude")]

    assert statuses() == ["gated", "download", "ready", "not public"]
    host.serve_model("google-bert/bert-base-uncased", BERT_FILES)
    assert output(capsys, "facts", "bert").startswith("BERT uncased\n")
    assert statuses() == ["gated", "ready", "ready", "not public"]
    output(capsys, "vocabularies", "--remove", "bert")
    assert statuses()[1] == "download"
    assert output(capsys, "vocabularies", "gpt-4o").splitlines()[1].startswith("o200k_base")


def test_the_facts_of_a_published_rank_file(capsys):
    path = vocabularies.path("cl100k")
    facts = json.loads(output(capsys, "facts", path, "--json"))
    assert (facts["size"], facts["highest_id"], facts["merges"]) == (100_261, 100_276, 100_000)
    assert facts["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert facts["special_tokens"][0] == {
        "id": 100257,
        "text": "<|endoftext|>",
        "special": True,
        "roles": ["eos_token"],
    }
    assert "100,261 tokens, with ids up to 100,276" in output(capsys, "facts", path)


def test_the_facts_show_the_pipeline_and_settings_that_are_not_applied(capsys, tmp_path):
    (tmp_path / "vocab.txt").write_bytes(BERT_FILES["vocab.txt"])
    explorer.load(tmp_path / "vocab.txt").save(path := tmp_path / "tokenizer.json")
    truncation = {"direction": "Right", "max_length": 128, "strategy": "LongestFirst", "stride": 0}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"truncation": truncation}))
    shown = " ".join(output(capsys, "facts", path).split())
    for part in (
        "WordPiece",
        "8 tokens",
        "[CLS] … [SEP]",
        "Truncation 128 tokens",
        "never applied",
        "4 [MASK]",
    ):
        assert part in shown
    assert (
        json.loads(output(capsys, "facts", path, "--json"))["sha256"]
        == hashlib.sha256(path.read_bytes()).hexdigest()
    )
