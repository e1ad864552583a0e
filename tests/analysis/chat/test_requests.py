import json

import pytest

import explorer
from explorer.analysis.chat.conversation import Conversation
from explorer.base.errors import ExplorerError
from tests.analysis.chat.examples import (
    ARGUMENTS_TEXT,
    PLAIN,
    SHAPES,
    TOOL,
    WITH_TOOLS,
    assistant,
    calls,
    texts,
    user,
    vocabulary,
)


def test_every_shape_of_one_request_gives_one_prompt():
    expected = (
        f"Tools:\n{json.dumps([TOOL])}\n[system]Be brief.</s>[user]On time?</s>"
        '[assistant]Look.get_order{"order_id": "123"}</s>[tool]Sent</s>[assistant]'
    )
    assert dict(zip(SHAPES, texts(WITH_TOOLS, *SHAPES.values()), strict=True)) == dict.fromkeys(
        SHAPES, expected
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_a_request_is_left_unchanged_and_comes_back_from_its_json(shape):
    before = json.dumps(SHAPES[shape])
    conversation = Conversation.of(SHAPES[shape])
    assert Conversation.of(conversation.json()) == conversation
    assert json.dumps(SHAPES[shape]) == before
    assert (conversation.notes(), conversation.variables) == ([], {})


def test_items_of_other_kinds_are_named_whatever_else_the_request_holds():
    request = {"input": [user(), {"type": "web_search_call"}], "items_not_counted": 1}
    assert "web_search_call" in Conversation.of(request).notes()[0]


def test_settings_reach_the_template():
    template = "{{ enable_thinking }} {{ reasoning_effort }} {{ documents }}" + PLAIN
    requests = [
        {"chat_template_kwargs": {"enable_thinking": False}},
        {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}},
        {"thinking": {"type": "disabled"}},
        {"reasoning_effort": "low"},
        {"reasoning": {"effort": "low", "summary": "auto"}},
        {"documents": [{"text": "a"}]},
    ]
    expected = ["False  None"] * 3 + [" low None"] * 2 + ["  [{'text': 'a'}]"]
    assert texts(template, *({"messages": [user()], **each} for each in requests)) == [
        f"{each}<On time?>" for each in expected
    ]


def test_a_column_that_is_named_like_a_variable_is_not_one():
    chat = explorer.chat(vocabulary(), {"messages": [user()], "style": "web"}, "{{ style }}" + PLAIN)
    assert chat.text == "<On time?>" and '"style"' in chat.notes[0]


def test_ids_are_shortened_for_a_template_that_needs_nine_characters():
    template = (
        "{% for m in messages %}{% for c in m.tool_calls %}{{ raise_exception('Id') if c.id | length != 9 }}"
        "{{ c.id }}{% endfor %} {{ m.tool_call_id }}{% endfor %}"
    )
    id = "call_abcdefghijk"
    messages = [
        assistant(tool_calls=[{**calls()[0], "id": id}]),
        {"role": "tool", "content": "", "tool_call_id": id},
    ]
    chat = explorer.chat(vocabulary(), messages, template)
    assert chat.text.split() == ["cdefghijk"] * 2 and "nine characters" in chat.notes[0]


def test_a_last_message_is_continued():
    messages = [user(), assistant("It is")]
    assert texts(
        PLAIN,
        {"messages": messages, "continue_final_message": True},
        [user(), assistant("It is", prefix=True)],
        {"model": "claude-x", "max_tokens": 9, "messages": messages},
        {
            "messages": [user(), assistant([{"type": "text", "text": "It is"}])],
            "continue_final_message": True,
        },
        messages,
    ) == ["<On time?><It is"] * 4 + ["<On time?><It is>"]
    both = {"messages": messages, "continue_final_message": True, "add_generation_prompt": True}
    assert "Remove one" in texts(PLAIN, both)[0]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("{{ m.content }}{{ a.order_id }}", "123"),
        ("{{ m.content + '' }}{{ a | tojson }}", '{"order_id": "123"}'),
        ("{% if m.content is none %}{{ a | tojson }}{% endif %}", '{"order_id": "123"}'),
        ("{{ a.values() | join }}{{ '[empty reply]' if m.content is not none }}", "123"),
        ("{{ '' + a }}", ARGUMENTS_TEXT),
        ("{{ a }}", ARGUMENTS_TEXT),
    ],
    ids=["object", "needs text", "needs null", "writes more unless null", "joins text", "prints"],
)
def test_a_tool_call_comes_in_the_form_that_the_template_needs(call, expected):
    template = (
        "{% for m in messages if m.tool_calls %}{% set a = m.tool_calls[0].function.arguments %}"
        + call
        + "{% endfor %}"
    )
    assert texts(template, [user(), assistant(None, tool_calls=calls(ARGUMENTS_TEXT))]) == [expected]


def test_a_tool_call_gets_the_content_that_the_template_reads_only_in_earlier_turns():
    template = (
        "{% for m in messages %}{{ m.content if loop.last else m.content.strip() }}"
        "{{ m.tool_calls[0].function.arguments.values() | join if m.tool_calls }};{% endfor %}"
    )
    messages = [user("a"), assistant(None, tool_calls=calls()), user("b", role="tool")]
    assert texts(template, messages) == ["a;123;b;"]


def test_content_comes_as_text_or_parts_as_the_template_needs():
    parts = [{"type": "text", "text": "a"}, {"type": "image_url", "image_url": {"url": "x"}}, "b"]
    assert (
        texts("{{ '' + messages[0].content }}", [user(parts)])
        == texts("{{ messages[0].content }}", [user(parts)])
        == ["a\nb"]
    )
    by_part = "{% for p in messages[0].content %}{{ p.text if p.type == 'text' else p.type }}{% endfor %}"
    assert texts(by_part, [user(parts)], [user("c")]) == ["aimageb", "c"]


def test_the_developer_is_the_system_only_where_the_template_would_drop_it():
    messages = [{"role": "developer", "content": "Be brief."}, user()]
    template = "{% for m in messages if m.role in ROLES %}{{ m.role }} {{ m.content }};{% endfor %}"
    for roles, role in (("['system', 'user']", "system"), ("['developer', 'user']", "developer")):
        assert texts(template.replace("ROLES", roles), messages) == [f"{role} Be brief.;user On time?;"]


def test_whatever_does_not_reach_the_model_is_named():
    request = {
        "model": "m",
        "seed": 1,
        "tool_choice": "required",
        "response_format": {"type": "json_object"},
        "previous_response_id": "r",
        "chat_template_kwargs": {"enable_thinking": False},
        "tools": [TOOL, {"type": "web_search"}],
        "messages": [
            user([{"type": "image_url"}, {"type": "input_audio"}, {"type": "text", "text": "a"}], name="Ann"),
            assistant("b", reasoning_content="Hmm", tool_calls=calls()),
        ],
    }
    notes = " ".join(explorer.chat(vocabulary(), request, PLAIN).notes)
    named = [
        '"tool_choice", "response_format", "enable_thinking"',
        "Not counted: 1 image, 1 audio part",
        "previous_response_id",
        "web_search",
        "no place for tools",
        "name of message 1",
        "reasoning of message 2",
        "tool call of message 2",
    ]
    assert [each for each in named if each not in notes] == []
    assert "seed" not in notes


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"messages": [user()], "tools": "none"}, '"tools" is not a list'),
        ({"messages": [user()], "chat_template_kwargs": 1}, "is not an object"),
        ([assistant(tool_calls=[{"function": {}}])], "tool call of message 1 has no name"),
        ({"messages": [user()], "tools": [{"function": "f"}]}, "is not an object"),
        ([user("a" * 8_000_001)], "over the limit"),
        ([user([1])], "message 1 is not text"),
        ([{"from": "human"}], 'no "value"'),
        ([[user()], [user()]], "2 conversations"),
        ([user(object())], "not JSON data"),
    ],
)
def test_a_bad_request_names_the_cause(request_, cause):
    with pytest.raises(ExplorerError, match=cause):
        explorer.chat(vocabulary(), request_, PLAIN)
