import json
from dataclasses import replace

import pytest

import explorer
from explorer.analysis.vocabulary.diff.summary import diff_vocabularies
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.splitters import Digits
from explorer.core.vocabulary import Merges
from tests.vocabularies import ours, path


def kinds(diff):
    return {each.kind: each for each in diff.differences}


def test_gpt2_and_roberta_share_tokens_but_not_ids():
    diff = diff_vocabularies(ours("gpt2"), ours("roberta"))
    assert (diff.tokens.shared, diff.tokens.same_id, diff.first_merge) == (50_257, 2, None)
    assert diff.headline.startswith("They share 50,257 tokens, but only 2 keep their id.")
    example = diff.differences[0].example
    assert (example.text, example.a, example.b) == ("Hello world", "[15496, 995]", "[31414, 232]")
    assert kinds(diff)["template"].example.b == "[<s>] [Hello] [</s>]"
    assert [len(table.rows) for table in diff.token_tables()] == [50_255, 2, 0, 8]
    assert diff.token_tables("15496")[0].rows[0] == ["Hello", 15496, 31414]
    assert diff.every_token().rows[-1] == ["<mask>", None, 50264, "Only in B"]


def test_one_vocabulary_in_two_formats_has_the_same_tokens_merges_and_pattern():
    diff = diff_vocabularies(ours("gpt2"), ours("r50k"))
    assert (diff.tokens.same_id, diff.first_merge) == (50_257, None)
    assert {kind: each.example for kind, each in kinds(diff).items()} == {"model": None}
    assert diff_vocabularies(ours("gpt2"), ours("gpt2")).headline.startswith("No difference")


def test_what_a_fine_tune_changed(tmp_path):
    file = json.loads(path("gpt2").read_text("utf-8"))
    merges = file["model"]["merges"]
    merges[2], merges[-1] = merges[-1], merges[2]
    file["normalizer"] = {"type": "Lowercase"}
    file["pre_tokenizer"] = {
        "type": "Sequence",
        "pretokenizers": [{"type": "Digits", "individual_digits": True}, file["pre_tokenizer"]],
    }
    file["added_tokens"].append({**file["added_tokens"][0], "id": 50257, "content": "<tool>"})
    file["added_tokens"][0]["lstrip"] = True
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    tuned = replace(explorer.load(tmp_path), chat_template="{{ messages[0].content }}!")
    diff = diff_vocabularies(ours("gpt2"), tuned)
    found = kinds(diff)
    assert diff.headline == (
        "They share 50,257 tokens, and every one keeps its id. 1 more only in B. "
        "Changed: merges, split, normalizer, added tokens, chat template."
    )
    assert (diff.first_merge, found["merges"].a) == (2, "[h] + [e]")
    assert {kind: each.example.text for kind, each in found.items()} == {
        "only_b": "<tool>",
        "merges": " the",
        "pattern": "1234567",
        "normalizer": "Hello world",
        "added_tokens": "<tool>",
        "added_token_flags": "a <|endoftext|> b",
        "chat_template": "user: Hi",
    }


def test_whitespace_and_late_differences_can_be_read():
    base = replace(ours("gpt2"), chat_template="x" * 90 + "old")
    added = AddedTokens((*base.added.tokens, AddedToken(50257, " " * 50), AddedToken(50258, "\n" * 6 + "\t")))
    diff = diff_vocabularies(base, replace(base, added=added, chat_template="x" * 90 + "new"))
    only_b, _, template = diff.difference_table(brief=True).rows
    assert only_b[2:4] == [r"[·×50], [\n×6\t]", f"“{'·' * 50}”"]
    assert template[4:] == [f"…{'x' * 16}old", f"…{'x' * 16}new"]


def test_a_shorter_merge_list_differs_where_it_ends():
    diff = diff_vocabularies(ours("gpt2").truncated(1000), ours("gpt2"))
    assert (diff.first_merge, kinds(diff)["merges"].a) == (1000, "ends after 1,000 merges")
    assert kinds(diff)["merges"].example.text == ours("gpt2").decode([1256])


@pytest.mark.parametrize(("name", "word"), [("bert", "low"), ("t5", "▁low"), ("mistral-v1", "▁low")])
def test_families_are_matched_by_the_text_of_their_tokens(name, word):
    a, b = ours("gpt2"), ours(name)
    diff = diff_vocabularies(a, b)
    partners = dict(zip(diff.tokens.shared_a.tolist(), diff.tokens.shared_b.tolist(), strict=True))
    assert b.token_text(partners[a.vocabulary.ids[b" low"]]) == word
    assert diff.tokens.shared + len(diff.tokens.only_b) == b.vocabulary.size
    assert "matched by the text" in diff.notes[0]


def test_tokens_of_white_space_can_be_seen():
    merges = kinds(diff_vocabularies(ours("gpt2"), ours("o200k")))["merges"]
    assert (merges.a, merges.b, merges.example.b) == ("[·] + [t]", "[·] + [·]", "[··]")


def test_an_example_is_never_one_of_another_difference():
    (end,) = ours("gpt2").added.tokens
    base = replace(ours("gpt2"), added=AddedTokens((replace(end, special=False),)))
    found = kinds(diff_vocabularies(base, ours("o200k")))
    assert (found["model"].example, found["added_token_flags"].example) == (None, None)


def test_looking_up_whole_pieces_shows_on_a_token_that_no_merge_makes():
    base = ours("gpt2")
    merges = Merges(*(each[:-1] for each in (base.merges.left, base.merges.right, base.merges.result)))
    pair = (replace(base, model=replace(base.model, listed=merges, whole_piece=on)) for on in (False, True))
    example = kinds(diff_vocabularies(*pair))["model"].example
    assert (example.a, example.b) == ("[·g] [azed]", "[·gazed]")


def test_steps_that_differ_only_in_their_tables_say_so():
    a, b = (replace(ours("gpt2"), splitters=(Digits(recent=recent),)) for recent in (False, True))
    found = kinds(diff_vocabularies(a, b))["pattern"]
    assert found.b == f"{found.a} (newer Unicode tables)"
