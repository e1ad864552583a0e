from explorer.analysis.explain.near_forms import ignores_case, near_forms
from tests.vocabularies import ours, reference


def test_strawberry_is_three_tokens_and_one_after_a_space():
    forms = near_forms(ours("gpt2"), " strawberry")
    assert [form.text for form in forms] == [
        "strawberry", " strawberry", "Strawberry", " Strawberry", "STRAWBERRY", " STRAWBERRY",
    ]  # fmt: skip
    assert [len(form.ids) for form in forms[:2]] == [3, 1]
    assert all(list(form.ids) == reference("gpt2")(form.text) for form in forms)


def test_a_script_without_case_has_two_forms_and_loss_is_flagged():
    assert [(form.text, form.lost) for form in near_forms(ours("t5"), "日本")] == [
        ("日本", True),
        (" 日本", True),
    ]


def test_what_is_no_word_has_no_forms():
    assert near_forms(ours("gpt2"), " \n") == near_forms(ours("gpt2"), "a" * 1000) == []


def test_only_a_vocabulary_that_folds_case_ignores_it():
    assert ignores_case(near_forms(ours("bert"), "Token"))
    assert not ignores_case(near_forms(ours("gpt2"), "Token"))
    assert not ignores_case(near_forms(ours("bert"), "2048"))
