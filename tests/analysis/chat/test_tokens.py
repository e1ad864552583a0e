import json
import shutil

import pytest

import explorer
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.tokens import TEMPLATE, NoTemplate, chat_tokens
from explorer.base.errors import ExplorerError
from explorer.core.baselines import BASELINES
from tests.vocabularies import folder, ours


def chat(*messages):
    return Conversation(tuple({"role": role, "content": content} for role, content in messages))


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
        assert (
            chat_tokens(ours("smollm2"), conversation, generation_prompt=prompt).ids.tolist()
            == expected["input_ids"]
        )


def test_hi_grows_a_system_prompt():
    tokens = chat_tokens(ours("smollm2"), chat(("user", "Hi")))
    assert b"system\nYou are a helpful AI assistant named SmolLM" in tokens.data
    assert (tokens.content_tokens, tokens.template_tokens, tokens.estimate) == (1, 30, False)


def test_a_message_that_spells_a_special_token_is_pointed_out():
    (note,) = chat_tokens(ours("smollm2"), CHATS[1][0]).notes
    assert note.startswith("Message 3 spells <|im_end|>")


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
    conversation = Conversation.parse(json.dumps(request))
    assert Conversation.parse(conversation.json()) == conversation
    template = "{{ tools | tojson }}{% for p in messages[0].content %}{{ p.text or '<img>' }}{% endfor %}"
    tokens = chat_tokens(BASELINES["bytes"](), conversation, template=template)
    assert (tokens.data, contents(tokens)) == (b'[{"name": "f"}]<img>What?', ["What?"])


def test_a_template_is_read_from_gguf():
    tokens = chat_tokens(ours("gguf-qwen2"), chat(("user", "Hi")))
    assert tokens.data.endswith(b"<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n")
    assert tokens.ids[0] == 151644


def test_a_template_is_read_from_a_model_folder(tmp_path):
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(folder("smollm2") / name, tmp_path)
    (tmp_path / "chat_template.jinja").write_text("{{ bos_token }}{{ messages[0].content }}")
    assert chat_tokens(explorer.load(tmp_path), chat(("user", "Hi"))).data == b"<|im_start|>Hi"


def test_openai_framing_is_an_estimate():
    tokens = chat_tokens(ours("o200k"), chat(("system", "Be brief."), ("user", "Hi")))
    assert (len(tokens), tokens.content_tokens, tokens.estimate) == ((3 + 1 + 3) + (3 + 1 + 1) + 3, 4, True)
    assert "estimate" in tokens.notes[0]
    assert (tokens.public_ids()[0], tokens.owners[0]) == (None, TEMPLATE)
    with pytest.raises(NoTemplate):
        chat_tokens(ours("gpt2"), chat(("user", "Hi")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{'role': 'user'}]", "not JSON.*line 1, column 3"),
        ("[]", "no messages"),
        ("", "no messages"),
        ('{"messages": []}\n{"messages": []}\n', "2 conversations"),
        ('["Hi"]', 'Message 1 has no "role"'),
        ('[{"role": "user", "text": "Hi"}]', 'has no "content"'),
        ('{"role": "user", "content": 7}', "is not text"),
        pytest.param("[" * 99999, "too deeply", id="deep"),
    ],
)
def test_bad_messages_name_the_cause(text, cause):
    with pytest.raises(ExplorerError, match=cause):
        Conversation.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        '{"role": "system", "content": "Be brief."}\r\n{"role": "user", "content": "Hi"}\r\n',
        '{"system": "Be brief.", "messages": [{"role": "user", "content": "Hi"}]}',
    ],
)
def test_messages_may_be_one_a_line_and_the_system_prompt_apart(text):
    assert Conversation.parse(text) == chat(("system", "Be brief."), ("user", "Hi"))


def test_tools_that_the_template_ignores_are_pointed_out():
    conversation = Conversation(chat(("user", "Hi")).messages, ({"name": "f"},))
    tokens = chat_tokens(BASELINES["bytes"](), conversation, template="{{ messages[0].content }}")
    assert tokens.notes == ("This template has no place for tools, so they never reach the model.",)
