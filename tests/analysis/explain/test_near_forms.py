import json

import pytest

from explorer import ExplorerError
from explorer.analysis.explain.near_forms import ignores_case, logit_bias, near_forms
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import reference_ids


def test_language_is_two_tokens_and_one_after_a_space():
    forms = near_forms(small("english"), " language")
    assert [form.text for form in forms] == [
        "language", " language", "Language", " Language", "LANGUAGE", " LANGUAGE",
    ]  # fmt: skip
    assert [len(form.ids) for form in forms[:2]] == [2, 1]
    assert all(list(form.ids) == reference_ids("english")(form.text) for form in forms)


def test_a_script_without_case_has_two_forms_and_loss_is_flagged():
    assert [(form.text, form.lost) for form in near_forms(small("unigram"), "日本")] == [
        ("日本", True),
        (" 日本", True),
    ]


def test_what_is_no_word_has_no_forms():
    assert near_forms(small("english"), " \n") == near_forms(small("english"), "a" * 1000) == []


def test_only_a_vocabulary_that_folds_case_ignores_it():
    assert ignores_case(near_forms(small("wordpiece"), "Token"))
    assert not ignores_case(near_forms(small("english"), "Token"))
    assert not ignores_case(near_forms(small("wordpiece"), "2048"))


@pytest.mark.parametrize("name", ["english", "multilingual", "scored-bpe", "unigram"])
@pytest.mark.parametrize("word", ["the", "In", "language"])
def test_a_logit_bias_holds_every_token_that_spells_a_form_and_no_other(name, word):
    tokenizer = small(name)
    forms = near_forms(tokenizer, word)
    spellings = {form.text.encode() for form in forms}
    expected = {str(id): -100 for id in range(len(tokenizer)) if tokenizer.token_bytes(id) in spellings}
    assert json.loads(logit_bias(tokenizer, forms, -100)[0]) == expected


@pytest.mark.parametrize(("name", "word"), [("english", "strawberry"), ("wordpiece", "語")])
def test_parts_of_a_word_and_the_unknown_token_get_no_bias(name, word):
    with pytest.raises(ExplorerError, match="is one token in"):
        logit_bias(small(name), near_forms(small(name), word), -100)
