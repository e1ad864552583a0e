import random
from datetime import date

import pytest

import explorer
from explorer.analysis.chat.typescript import functions_namespace
from tests.analysis.chat.examples import ARGUMENTS_TEXT, TOOL, assistant, calls, counts, spelled, user
from tests.vocabularies import ours, path

WEATHER = {
    "name": "get_current_weather",
    "description": "Get the current weather in a given location",
    "parameters": {
        "type": "object",
        "properties": {
            "location": {"type": "string", "description": "The city and state, e.g. San Francisco, CA"},
            "unit": {
                "type": "string",
                "description": "The unit of temperature to return",
                "enum": ["celsius", "fahrenheit"],
            },
        },
        "required": ["location"],
    },
}


@pytest.mark.parametrize(("name", "published"), [("o200k", 101), ("cl100k", 105)])
def test_the_estimate_meets_the_count_in_openais_cookbook(name, published):
    """The request and its counts are those of the cookbook's "How to count tokens with tiktoken"."""
    system = "You are a helpful assistant that can answer to questions about the weather."
    messages = [{"role": "system", "content": system}, user("What's the weather like in San Francisco?")]
    request = {"messages": messages, "tools": [{"type": "function", "function": WEATHER}]}
    chat = explorer.chat(ours(name), request)
    assert (len(chat), chat.estimate) == (published, True) and chat.tool_tokens > 60
    assert [each.ids.tolist() for each in counts(None, request, request, tokenizer=ours(name))] == [
        chat.ids.tolist()
    ] * 2


def test_the_estimate_covers_tool_calls_and_results():
    tokenizer = ours("cl100k")
    name, arguments = (len(tokenizer.encode(text)) for text in ("get_order", ARGUMENTS_TEXT))
    messages = [assistant(None, tool_calls=calls(ARGUMENTS_TEXT)), {"role": "tool", "content": "Sent"}]
    assert len(explorer.chat(tokenizer, messages)) == (3 + 1 + 3 + name + arguments) + (3 + name + 1) + 3


@pytest.fixture(scope="module")
def harmony():
    library = pytest.importorskip("openai_harmony")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_ENCODINGS_BASE", str(path("o200k").parent))
        return library, library.load_harmony_encoding(library.HarmonyEncodingName.HARMONY_GPT_OSS)


def test_gpt_oss_gets_the_ids_of_openai_harmony(harmony):
    h, encoding = harmony
    say = h.Message.from_role_and_content
    system = h.SystemContent.new().with_conversation_start_date(date.today().isoformat())
    tool = h.ToolDescription.new(**TOOL["function"])
    call = say(h.Role.ASSISTANT, ARGUMENTS_TEXT).with_channel("commentary").with_content_type("json")
    result = h.Message.from_author_and_content(h.Author.new(h.Role.TOOL, "functions.get_order"), "Sent")
    theirs = [
        say(h.Role.SYSTEM, system.with_reasoning_effort(h.ReasoningEffort.HIGH)),
        say(
            h.Role.DEVELOPER,
            h.DeveloperContent.new().with_instructions("Be brief.").with_function_tools([tool]),
        ),
        say(h.Role.USER, "Hi <|end|>"),
        say(h.Role.ASSISTANT, "Hello.").with_channel("final"),
        say(h.Role.USER, "On time?"),
        say(h.Role.ASSISTANT, "Look.").with_channel("analysis"),
        call.with_recipient("functions.get_order"),
        result.with_channel("commentary").with_recipient("assistant"),
    ]
    messages = [
        {"role": "system", "content": "Be brief."},
        user("Hi <|end|>"),
        assistant("Hello.", reasoning="Greet."),
        user(),
        assistant(None, reasoning="Look.", tool_calls=calls(ARGUMENTS_TEXT)),
        {"role": "tool", "tool_call_id": "c1", "content": "Sent"},
    ]
    request = {"messages": messages, "tools": [TOOL], "reasoning_effort": "high"}
    chat = explorer.chat(ours("o200k_harmony"), request)
    expected = encoding.render_conversation_for_completion(
        h.Conversation.from_messages(theirs), h.Role.ASSISTANT
    )
    assert (chat.ids.tolist(), chat.estimate) == (expected, False)

    example = explorer.chat(
        ours("o200k_harmony"), {**request, "messages": [*messages[:2], assistant("Hello.")]}
    )
    assert example.ids.tolist() == encoding.render_conversation_for_training(
        h.Conversation.from_messages(theirs[:4])
    )
    assert spelled(example, example.assistant_mask == 1) == "<|channel|>final<|message|>Hello.<|return|>"


def random_schema(choose, depth):
    extras = {"description": choose.choice("ab"), "title": "T", "nullable": True, "examples": ["x", 1]}
    extras["default"] = choose.choice(["d", 1.5, None, ["é"]])
    kinds = [
        {"type": kind} for kind in ("string", "integer", "boolean", "null", "array", ["integer", "null"])
    ]
    kinds.append({"type": "string", "enum": ["d", "e"]})
    if depth:
        inner = [random_schema(choose, depth - 1) for _ in range(2)]
        fields = {"type": "object", "properties": dict(zip("pq", inner, strict=True)), "required": ["p"]}
        kinds = [
            *kinds[:2],
            fields,
            fields,
            {"type": "array", "items": inner[0]},
            {"oneOf": inner},
            {"anyOf": inner},
        ]
    return choose.choice(kinds) | {key: value for key, value in extras.items() if choose.random() < 0.3}


def test_tool_schemas_are_written_as_openai_harmony_writes_them(harmony):
    h, encoding = harmony
    choose = random.Random(0)
    for _ in range(300):
        function = {"name": "f", "description": "a\nb", "parameters": random_schema(choose, 3)}
        content = h.DeveloperContent.new().with_function_tools([h.ToolDescription.new(**function)])
        theirs = encoding.decode(encoding.render(h.Message.from_role_and_content(h.Role.DEVELOPER, content)))
        assert theirs.endswith(functions_namespace([function], harmony=True) + "<|end|>"), function


@pytest.mark.parametrize("harmony", [True, False])
def test_a_tool_whose_schema_is_malformed_is_named(harmony):
    broken = {"name": "f", "parameters": {"type": "object", "properties": [1]}}
    with pytest.raises(explorer.ExplorerError, match="Tool 2 is not"):
        functions_namespace([TOOL, broken], harmony=harmony)
