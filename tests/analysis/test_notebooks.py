"""What Jupyter is given to draw."""

from html.parser import HTMLParser

import pytest

import explorer

TEXT = "<script>x</script> costs $5 and $6 नमस्ते"
TEMPLATE = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"


def drawn(result):
    """The text that a browser would show, and the tags."""
    texts, tags, parser = [], set(), HTMLParser()
    parser.handle_data, parser.handle_starttag = texts.append, lambda tag, _: tags.add(tag)
    parser.feed(result._repr_html_())
    return "".join(texts), tags


@pytest.fixture
def tokenizer():
    return explorer.load("builtin-multilingual")


def test_an_encoding_shows_its_count_and_its_text_as_text(tokenizer):
    text, tags = drawn(tokenizer.encode(TEXT))
    assert text.startswith(f"{tokenizer.count(TEXT)} tokens") and TEXT[:34] in text and "script" not in tags


def test_an_explanation_shows_every_reason(tokenizer):
    explanation = explorer.explain(tokenizer, TEXT)
    text, tags = drawn(explanation)
    assert all(each.describe() in text for each in explanation.boundaries) and "script" not in tags
    assert drawn(explorer.explain(tokenizer, ""))[0].startswith("0 tokens")


def test_a_long_explanation_is_cut_and_says_so(tokenizer):
    explanation = explorer.explain(tokenizer, "word " * 100_000)
    assert len(explanation._repr_html_()) < 1_000_000
    assert f"not shown: {len(explanation.boundaries) - 50:,}" in drawn(explanation)[0]


def test_a_chat_shows_its_prompt_and_notes(tokenizer):
    messages = [{"role": "user", "content": TEXT}, {"role": "assistant", "content": "yes"}]
    chat = explorer.chat(tokenizer, messages, TEMPLATE)
    text, tags = drawn(chat)
    assert text.startswith(f"{len(chat)} tokens, {chat.trained_tokens} trained on") and "script" not in tags
    assert f"[user]{TEXT[:34]}" in text and chat.notes and all(note in text for note in chat.notes)
