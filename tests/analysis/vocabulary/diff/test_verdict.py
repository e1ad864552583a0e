"""The verdict, and whether it can be trusted."""

import json
import random
from dataclasses import replace
from functools import cache, partial

import pytest
import tokenizers

import explorer
from explorer.cli import main
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.notes import CountNote
from explorer.core.vocabulary import Merges
from tests.formats import samples
from tests.vocabularies import ours

english = cache(partial(explorer.load, "builtin-english"))


def with_added(token):
    return replace(english(), added=AddedTokens((*english().added.tokens, token)))


def ids(tokenizer, text):
    return tokenizer.encode(text, add_special=True).ids.tolist()


def test_what_was_not_applied_to_a_side_is_named_beside_the_verdict():
    doubtful = replace(english(), notes=(CountNote("A setting was not applied."),))
    assert "B: A setting was not applied." in explorer.diff(english(), doubtful).as_json()["notes"]


def test_each_stored_setting_is_a_difference(tmp_path):
    for name in "ab":
        english().save(tmp_path / name / "tokenizer.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "b/tokenizer.json"))
    theirs.enable_truncation(8)
    theirs.save(str(tmp_path / "b/tokenizer.json"))
    (tmp_path / "a/tokenizer_config.json").write_text('{"model_max_length": 8192}')
    (tmp_path / "b/tokenizer_config.json").write_text('{"model_max_length": 512, "padding_side": "left"}')
    diff = explorer.diff(tmp_path / "a", tmp_path / "b")
    assert [(each.a, each.b) for each in diff.differences] == [
        ("8,192 tokens", "512 tokens"),
        ("not set", "8 tokens"),
        ("not set", "left"),
    ]
    assert "truncation" in diff.findings[-1]
    assert diff.passes() and not diff.passes(strict=True)


@pytest.mark.parametrize(("special", "verdict"), [(True, "same-except-special"), (False, "different")])
def test_an_added_token_matters_to_ordinary_text_unless_it_is_special(special, verdict):
    diff = explorer.diff(english(), with_added(AddedToken(8192, "<tool>", special=special)))
    assert (diff.verdict, diff.proven, diff.passes()) == (verdict, True, False)


def test_a_search_that_finds_nothing_is_not_called_a_proof():
    diff = explorer.diff(english(), replace(english(), model=replace(english().model, whole_piece=True)))
    assert (diff.headline, diff.proven) == ("The same ids for all text tried.", False)


def test_a_rare_character_is_found_and_the_example_is_short(tmp_path):
    a = explorer.load(samples.place(tmp_path, {"a.json": samples.as_json(samples.byte_level_json())}))
    rule = {"type": "Replace", "pattern": {"String": "\u2e3b"}, "content": "-"}
    changed = samples.as_json(samples.byte_level_json(normalizer=rule))
    diff = explorer.diff(a, samples.place(tmp_path, {"b.json": changed}))
    assert (diff.verdict, diff.differences[0].example.text) == ("different", "\u2e3b")


@pytest.mark.parametrize("seed", range(3))
def test_a_change_to_the_merges_is_caught_exactly_when_some_token_encodes_otherwise(seed):
    base, chance = english().truncated(400), random.Random(seed)
    order, at = list(range(400)), chance.randrange(399)
    order.insert(chance.randrange(at + 1, 400), order.pop(at))
    merges = Merges(base.merges.left[order], base.merges.right[order], base.merges.result[order])
    other = replace(base, model=replace(base.model, listed=merges))
    diff = explorer.diff(base, other)
    words = [english().decode([id]) for id in range(257, 8192)]
    differs = base.encode_batch(words).tolist() != other.encode_batch(words).tolist()
    assert diff.verdict == "different" or not (differs or diff.proven)
    for each in diff.differences:
        assert each.example is None or ids(base, each.example.text) != ids(other, each.example.text)


def test_every_edit_of_a_template_is_shown_with_its_effect():
    loop = "{% for m in messages %}{% if m.role == 'system' %}SYSTEM{% else %}{{ m.content }}{% endif %}"
    source = (
        "{# version 1 #}{% set unused = '"
        + "x" * 120
        + "' %}"
        + "{% set a = 1 %}" * 9
        + loop
        + "{% endfor %}"
    )
    edited = source.replace("version 1", "version 2").replace("SYSTEM", "")
    diff = explorer.diff(*(replace(english(), chat_template=each) for each in (source, edited)))
    [found] = diff.differences
    removed = [line for line in found.lines if line.startswith("-")]
    assert len(removed) == 2 and "version 1" in removed[0] and "SYSTEM" in removed[1]
    assert (found.example.a, found.example.b) == ("SYSTEMHi", "Hi")
    assert [remark.partition(":")[0] for remark in found.remarks] == ["A system message"]


def test_a_template_that_no_longer_runs_is_an_effect_and_not_a_failure():
    diff = explorer.diff(*(replace(english(), chat_template=each) for each in ("{{ 1 }}", "{% if %}")))
    assert diff.differences[0].remarks[0] == "One message: 1 token under A, an error under B."


def test_llama_3_and_its_gguf_agree_on_ordinary_text():
    diff = explorer.diff(ours("llama3"), ours("gguf-llama-bpe"))
    assert (diff.verdict, diff.proven) == ("same-except-special", True)


def test_bert_and_its_gguf_get_only_examples_whose_ids_differ():
    a, b = ours("bert"), ours("gguf-bert-bge")
    found = {each.kind: each.example and each.example.text for each in explorer.diff(a, b).differences}
    assert found["pattern"] is None
    assert found["normalizer"] == "한국어" and ids(a, "한국어") != ids(b, "한국어")


def test_the_command_gives_the_share_of_documents_that_change_and_fails_a_check(tmp_path, capsys):
    with_added(AddedToken(8192, "ferry", special=False)).save(tmp_path / "b.json")
    rows = ["the lowest", "é" * 40 + " the ferry is late", "the newest", "ferry"]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"body": row}) + "\n" for row in rows))
    command = ["diff", "builtin-english", str(tmp_path / "b.json"), "--json", "--column", "body"]
    assert main([*command, "--corpus", str(tmp_path / "rows.jsonl"), "--check"]) == 3
    answer = json.loads(capsys.readouterr().out)
    assert (answer["verdict"], answer["share_changed"]) == ("different", 0.5)
    assert [(each["line"], each["offset"]) for each in answer["first_changed"]] == [(2, 84), (4, 0)]
    assert main(["diff", "-v", "builtin-english", "-v", "builtin-english", "--strict"]) == 0
    with pytest.raises(SystemExit, match="2"):
        main(["diff", "builtin-english"])
