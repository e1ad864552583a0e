import json

import pytest

import explorer
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import NoTemplate
from explorer.analysis.chat.layout import TEMPLATE
from explorer.base.errors import ExplorerError
from explorer.core.baselines import BASELINES
from tests.formats import samples
from tests.vocabularies import folder, ours


def chat(*messages):
    return Conversation(tuple({"role": role, "content": content} for role, content in messages))


def chat_tokens(tokenizer, conversation, template=None):
    return explorer.chat(tokenizer, conversation.json(), template)


def contents(tokens):
    """Under the `bytes` vocabulary, each message's text as the model receives it."""
    return [
        bytes(tokens.ids[tokens.owners == owner].tolist()).decode()
        for owner in range(tokens.owners.max() + 1)
    ]


CHATS = [
    (chat(("user", "Hi")), True),
    (chat(("system", ""), ("user", " नमस्ते\r\n🙂 "), ("assistant", "\n12 <|im_end|>")), False),
]


def test_ids_equal_those_of_transformers():
    from transformers import PreTrainedTokenizerFast

    theirs = PreTrainedTokenizerFast.from_pretrained(folder("smollm2"))
    for conversation, prompt in CHATS:
        expected = theirs.apply_chat_template(list(conversation.messages), add_generation_prompt=prompt)
        request = {"messages": conversation.messages, "add_generation_prompt": prompt}
        assert explorer.chat(ours("smollm2"), request).ids.tolist() == expected["input_ids"]


def model_folder(path):
    """A small chat model whose template adds a system prompt."""
    template = "{{ bos_token }}Be kind.{% for m in messages %}\n{{ m.content }}</s>{% endfor %}"
    config = samples.as_json({"bos_token": "<s>", "chat_template": template})
    return samples.place(path, {"": b"", **samples.folders()["byte-level"], "tokenizer_config.json": config})


def test_what_the_template_adds_is_counted_apart(tmp_path):
    tokens = chat_tokens(explorer.load(model_folder(tmp_path)), chat(("user", "low")))
    assert tokens.data == b"<s>Be kind.low</s>"
    assert (tokens.content_tokens, tokens.template_tokens, tokens.estimate) == (1, 10, False)


def test_a_message_that_spells_a_special_token_is_pointed_out(tmp_path):
    (note,) = chat_tokens(
        explorer.load(model_folder(tmp_path)), chat(("system", "Hi"), ("user", "a</s>"))
    ).notes
    assert note.startswith("Message 2 spells </s>")


@pytest.mark.parametrize(
    ("expression", "expected", "note"),
    [
        ("m.content", ["user", " é\n", "<think>x</think> user"], None),
        ("m.content | trim", ["user", "é", "<think>x</think> user"], None),
        ("m.content.split('</think>')[-1]", ["user", " é\n", " user"], None),
        (
            "m.content if m.role != 'system'",
            ["", " é\n", "<think>x</think> user"],
            "message 1 (system) never",
        ),
        ("m.content[:9] ~ m.content | length", None, "the total is exact"),
    ],
)
def test_content_is_told_from_the_template(expression, expected, note):
    conversation = chat(("system", "user"), ("user", " é\n"), ("assistant", "<think>x</think> user"))
    template = "{% for m in messages %}ü{{ m.role }}\n{{ " + expression + " }}\n{% endfor %}user"
    tokens = chat_tokens(BASELINES["bytes"](), conversation, template=template)
    assert expected is None or contents(tokens) == expected
    assert note in tokens.notes[0] if note else not tokens.notes


def test_tools_and_parts_reach_the_template():
    parts = [{"type": "image"}, {"type": "text", "text": "What?"}]
    request = {"model": "m", "messages": [{"role": "user", "content": parts}], "tools": [{"name": "f"}]}
    conversation = Conversation.of(json.dumps(request))
    assert Conversation.of(conversation.json()) == conversation
    template = "{{ tools | tojson }}{% for p in messages[0].content %}{{ p.text or '<img>' }}{% endfor %}"
    tokens = chat_tokens(BASELINES["bytes"](), conversation, template=template)
    assert (tokens.data, contents(tokens)) == (b'[{"name": "f"}]<img>What?', ["What?"])


def test_a_template_is_read_from_gguf(tmp_path):
    data = samples.byte_level_gguf({"tokenizer.chat_template": "{{ messages[0].content }} lowest"})
    tokens = chat_tokens(explorer.load(samples.place(tmp_path, {"own.gguf": data})), chat(("user", "low")))
    assert tokens.ids.tolist() == [257, 261]


def test_a_template_is_read_from_a_model_folder(tmp_path):
    (model_folder(tmp_path) / "chat_template.jinja").write_text("{{ bos_token }}{{ messages[0].content }}")
    assert chat_tokens(explorer.load(tmp_path), chat(("user", "Hi"))).data == b"<s>Hi"


def test_openai_framing_is_an_estimate():
    tokens = chat_tokens(ours("o200k"), chat(("system", "Be brief."), ("user", "Hi")))
    assert (len(tokens), tokens.content_tokens, tokens.estimate) == ((3 + 1 + 3) + (3 + 1 + 1) + 3, 4, True)
    assert "estimate" in tokens.notes[0]
    assert (tokens.public_ids()[0], tokens.owners[0]) == (None, TEMPLATE)


def test_a_vocabulary_without_a_template_is_refused():
    with pytest.raises(NoTemplate):
        chat_tokens(explorer.load("builtin-english"), chat(("user", "Hi")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{'role': 'user'}]", "not JSON.*line 1, column 3"),
        ("[]", "no messages"),
        ("", "no messages"),
        ('{"messages": []}\n{"messages": []}\n', "2 conversations"),
        ('{"messages": []}\n{"prompt": "Hi"}\n', "2 conversations"),
        ('{"messages": "Hi', "starting at line 1, column 14"),
        ('["Hi"]', 'Message 1 has no "role"'),
        ('[{"role": "user", "text": "Hi"}]', 'has no "content"'),
        ('{"role": "user", "content": 7}', "is not text"),
        pytest.param("[" * 99999, "too deeply", id="deep"),
    ],
)
def test_bad_messages_name_the_cause(text, cause):
    with pytest.raises(ExplorerError, match=cause):
        Conversation.of(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"role": "system", "content": "Be brief."}\r\n{"role": "user", "content": "Hi"}\r\n',
        '{"system": "Be brief.", "messages": [{"role": "user", "content": "Hi"}]}',
    ],
)
def test_messages_may_be_one_a_line_and_the_system_prompt_apart(text):
    assert Conversation.of(text) == chat(("system", "Be brief."), ("user", "Hi"))


def test_tools_that_the_template_ignores_are_pointed_out():
    conversation = Conversation(chat(("user", "Hi")).messages, ({"name": "f"},))
    tokens = chat_tokens(BASELINES["bytes"](), conversation, template="{{ messages[0].content }}")
    assert tokens.notes == ("This template has no place for tools, so they never reach the model.",)


def test_a_long_mask_can_be_summed():
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "x" * 300}]
    template = "{% for m in messages %}{{ m.role }}:{{ m.content }}{% endfor %}"
    assert sum(explorer.chat(explorer.load("bytes"), messages, template).assistant_mask) == 300
