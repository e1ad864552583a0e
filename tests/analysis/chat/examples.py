"""A vocabulary of bytes and three special tokens, small templates, and the parts of a request."""

import json
from dataclasses import replace
from functools import cache

from explorer.analysis.chat.batch import measure_chats
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.baselines import BASELINES

PLAIN = "{% for m in messages %}<{{ m.content }}>{% endfor %}"
TURNS = (
    "{% for m in messages %}[{{ m.role }}]\n\n{{ m.content }}</s>\n\n{% endfor %}"
    "{% if add_generation_prompt %}[assistant]\n\n{% endif %}"
).replace("\n\n", "\n")
WITH_TOOLS = (
    "{% if tools %}Tools:\n{{ tools | tojson }}\n{% endif %}"
    "{% for m in messages %}[{{ m.role }}]{{ m.reasoning_content }}{{ m.content }}"
    "{% for c in m.tool_calls %}{{ c.function.name }}{{ c.function.arguments | tojson }}{% endfor %}"
    "</s>{% endfor %}{% if add_generation_prompt %}[assistant]{% endif %}"
)
FUNCTION = {
    "name": "get_order",
    "description": "Look up an order.",
    "parameters": {"type": "object", "properties": {"order_id": {"type": "string"}}},
}
TOOL = {"type": "function", "function": FUNCTION}
ARGUMENTS = {"order_id": "123"}
ARGUMENTS_TEXT = json.dumps(ARGUMENTS, separators=(",", ":"))


@cache
def vocabulary():
    specials = tuple(AddedToken(256 + at, text) for at, text in enumerate(["<s>", "</s>", "<eot>"]))
    roles = {"bos_token": "<s>", "eos_token": "</s>"}
    return replace(BASELINES["bytes"](), added=AddedTokens(specials), roles=roles)


def user(content="On time?", **more):
    return {"role": "user", "content": content, **more}


def assistant(content="Yes.", **more):
    return {"role": "assistant", "content": content, **more}


def calls(arguments=ARGUMENTS):
    return [{"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": arguments}}]


SYSTEM = {"role": "system", "content": "Be brief."}
CHAT = {
    "model": "m",
    "temperature": 0,
    "tools": [TOOL],
    "messages": [
        SYSTEM,
        user(),
        assistant(None, reasoning="Look.", tool_calls=calls(ARGUMENTS_TEXT), refusal=None, audio=None),
        {"role": "tool", "tool_call_id": "c1", "content": "Sent", "tool_calls": None},
    ],
}
SHAPES = {
    "chat": CHAT,
    "batch file": {"custom_id": "1", "method": "POST", "body": CHAT},
    "functions": {
        "functions": [FUNCTION],
        "function_call": "auto",
        "messages": [
            SYSTEM,
            user(),
            assistant(None, thinking="Look.", function_call=calls(ARGUMENTS_TEXT)[0]["function"]),
            {"role": "function", "name": "get_order", "content": "Sent"},
        ],
    },
    "responses": {
        "instructions": "Be brief.",
        "tools": [{"type": "function", **FUNCTION, "strict": None}],
        "input": [
            {"type": "message", **user([{"type": "input_text", "text": "On time?"}])},
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look."}]},
            {"type": "function_call", "call_id": "c1", "name": "get_order", "arguments": ARGUMENTS_TEXT},
            {"type": "function_call_output", "call_id": "c1", "output": "Sent"},
        ],
    },
    "anthropic": {
        "max_tokens": 9,
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "tools": [{k.replace("parameters", "input_schema"): value for k, value in FUNCTION.items()}],
        "messages": [
            user(),
            assistant(
                [
                    {"type": "thinking", "thinking": "Look.", "signature": "x"},
                    {"type": "tool_use", "id": "c1", "name": "get_order", "input": ARGUMENTS},
                ]
            ),
            user(
                [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "Sent"}]}]
            ),
        ],
    },
    "sharegpt": {
        "system": "Be brief.",
        "tools": json.dumps([FUNCTION]),
        "conversations": [
            {"from": "human", "value": "On time?"},
            {"from": "function_call", "value": json.dumps(calls()[0]["function"]), "reasoning": "Look."},
            {"from": "observation", "value": "Sent"},
        ],
    },
}


def counts(template, *requests, tokenizer=None):
    with ChatFormatter(tokenizer or vocabulary(), template) as formatter:
        return measure_chats(formatter, requests)


def texts(template, *requests):
    """What the model receives for each request, or the error."""
    return [each.error or each.data.decode() for each in counts(template, *requests)]


def spelled(chat, chosen):
    """The text of the chosen tokens."""
    return b"".join(
        chat.data[a:b] for a, b in zip(chat.starts[chosen], chat.ends[chosen], strict=True)
    ).decode()
