import json
from dataclasses import replace
from functools import cache, partial

import pytest

import explorer
from explorer.analysis.vocabulary.diff.summary import diff_vocabularies
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.splitters import Digits
from explorer.core.vocabulary import Merges
from tests.formats import samples
from tests.vocabularies import ours

english = cache(partial(explorer.load, "builtin-english"))
multilingual = cache(partial(explorer.load, "builtin-multilingual"))


def kinds(diff):
    return {each.kind: each for each in diff.differences}


def test_gpt2_and_roberta_share_tokens_but_not_ids():
    diff = diff_vocabularies(ours("gpt2"), ours("roberta"))
    assert (diff.tokens.shared, diff.tokens.same_id, diff.first_merge) == (50_257, 2, None)
    assert diff.findings[0].startswith("They share 50,257 tokens, but only 2 keep their id.")
    example = diff.differences[0].example
    assert (example.text, example.a, example.b) == ("Hello world", "[15496, 995]", "[31414, 232]")
    assert kinds(diff)["template"].example.b == "[<s>] [Hello] [</s>]"
    assert [len(table.rows) for table in diff.token_tables()] == [50_255, 2, 0, 8]
    assert diff.token_tables("15496")[0].rows[0] == ["Hello", 15496, 31414]
    assert diff.every_token().rows[-1] == ["<mask>", None, 50264, "Only in B"]


def test_one_vocabulary_in_two_formats_has_the_same_tokens_merges_and_pattern():
    diff = diff_vocabularies(ours("gpt2"), ours("r50k"))
    assert (diff.tokens.same_id, diff.first_merge) == (50_257, None)
    assert {kind: each.example for kind, each in kinds(diff).items() if each.effect != "setting"} == {
        "model": None
    }
    assert diff.verdict == "same"


def test_a_vocabulary_does_not_differ_from_itself():
    diff = diff_vocabularies(english(), english())
    assert (diff.verdict, diff.proven, diff.differences) == ("same", True, ())


def test_tokens_that_changed_their_ids_are_listed(tmp_path):
    file = samples.byte_level_json()
    a = explorer.load(samples.place(tmp_path, {"a.json": samples.as_json(file)}))
    file["model"]["vocab"] |= {"lo": 258, "es": 256}
    diff = diff_vocabularies(a, explorer.load(samples.place(tmp_path, {"b.json": samples.as_json(file)})))
    assert (diff.tokens.shared, diff.tokens.same_id, diff.first_merge) == (264, 262, None)
    assert diff.token_tables()[0].rows[:] == [["lo", 256, 258], ["es", 258, 256]]


def test_what_a_fine_tune_changed(tmp_path):
    english().save(tmp_path / "base.json")
    file = json.loads((tmp_path / "base.json").read_text("utf-8"))
    merges = file["model"]["merges"]
    merges[2], merges[-1] = merges[-1], merges[2]
    file["normalizer"] = {"type": "Lowercase"}
    file["pre_tokenizer"] = {
        "type": "Sequence",
        "pretokenizers": [{"type": "Digits", "individual_digits": True}, file["pre_tokenizer"]],
    }
    file["added_tokens"].append({**file["added_tokens"][0], "id": 8192, "content": "<tool>"})
    file["added_tokens"][0]["lstrip"] = True
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    tuned = replace(explorer.load(tmp_path), chat_template="{{ messages[0].content }}!")
    diff = diff_vocabularies(english(), tuned)
    found = kinds(diff)
    assert diff.findings[0] == "They share 8,192 tokens, and every one keeps its id. 1 more only in B."
    assert [each.effect for each in diff.differences] == [*["text"] * 3, *["special"] * 3, "chat"]
    assert (diff.first_merge, found["merges"].a) == (2, "[h] + [e]")
    assert {kind: each.example and each.example.text for kind, each in found.items()} == {
        "only_b": "<tool>",
        "merges": " the",
        "pattern": "1234567",
        "normalizer": "Hello world",
        "added_tokens": "<tool>",  # also under "only_b": released programs look for it here
        "added_token_flags": "a <|endoftext|> b",
        "chat_template": None,
    }


def test_runs_of_white_space_can_be_read():
    base = english()
    added = AddedTokens((*base.added.tokens, AddedToken(8192, " " * 50), AddedToken(8193, "\n" * 6 + "\t")))
    diff = diff_vocabularies(base, replace(base, added=added))
    assert diff.difference_table(brief=True).rows[0][3] == r"[·×50], [\n×6\t]"


def test_a_shorter_merge_list_differs_where_it_ends():
    diff = diff_vocabularies(english().truncated(1000), english())
    assert (diff.first_merge, kinds(diff)["merges"].a) == (1000, "ends after 1,000 merges")
    assert kinds(diff)["merges"].example.text == english().decode([1257])


@pytest.mark.parametrize(
    ("name", "word"), [("vocab.txt", "the"), ("spm unigram", "▁the"), ("spm bpe", "▁the")]
)
def test_families_are_matched_by_the_text_of_their_tokens(tmp_path, name, word):
    a, b = english(), explorer.load(samples.place(tmp_path, samples.folders()[name]))
    diff = diff_vocabularies(a, b)
    partners = dict(zip(diff.tokens.shared_a.tolist(), diff.tokens.shared_b.tolist(), strict=True))
    assert b.token_text(partners[a.vocabulary.ids[b" the"]]) == word
    assert diff.tokens.shared + len(diff.tokens.only_b) == b.vocabulary.size
    assert "matched by the text" in diff.notes[0]


def test_tokens_of_white_space_can_be_seen():
    merges = kinds(diff_vocabularies(multilingual(), english()))["merges"]
    assert (merges.a, merges.b) == ("[e] + [r]", "[·] + [t]")


def test_an_example_is_never_one_of_another_difference():
    (end,) = english().added.tokens
    base = replace(english(), added=AddedTokens((replace(end, special=False),)))
    other = replace(multilingual(), model=replace(multilingual().model, whole_piece=True))
    found = kinds(diff_vocabularies(base, other))
    assert (found["model"].example, found["added_token_flags"].example) == (None, None)


def test_looking_up_whole_pieces_shows_on_a_token_that_no_merge_makes():
    base = english()
    merges = Merges(*(each[:-1] for each in (base.merges.left, base.merges.right, base.merges.result)))
    pair = (replace(base, model=replace(base.model, listed=merges, whole_piece=on)) for on in (False, True))
    example = kinds(diff_vocabularies(*pair))["model"].example
    assert (example.a, example.b) == ("[·p] [seud]", "[·pseud]")


def test_steps_that_differ_only_in_their_tables_say_so():
    a, b = (replace(english(), splitters=(Digits(recent=recent),)) for recent in (False, True))
    found = kinds(diff_vocabularies(a, b))["pattern"]
    assert found.b == f"{found.a} (newer Unicode tables)"


def test_an_ordinary_token_that_is_also_added_on_one_side_is_listed():
    base = english()
    added = AddedTokens((*base.added.tokens, AddedToken(base.vocabulary.ids[b"he"], "he", special=False)))
    diff = diff_vocabularies(base, replace(base, added=added))
    assert (diff.verdict, kinds(diff)["added_tokens"].b) == ("different", "[he]")


def test_the_end_token_ends_a_reply_without_being_listed():
    base = replace(english(), roles={"eos_token": "<|endoftext|>"})
    end = base.vocabulary.ids[b"<|endoftext|>"]
    assert not diff_vocabularies(base, replace(base, stop_ids=(end,))).differences
    found = kinds(diff_vocabularies(base, replace(base, stop_ids=(base.vocabulary.ids[b"a"],))))[
        "stop_tokens"
    ]
    assert (found.a, found.b) == ("<|endoftext|>", "<|endoftext|>, a")
