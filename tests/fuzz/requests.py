"""What users paste: chat requests of every shape, and lists of ids."""

import json
from dataclasses import replace
from functools import cache

import explorer
from explorer.analysis.chat import tables
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.openai_formats import HARMONY_TOKENS
from explorer.analysis.chat.tokens import chat_tokens
from explorer.analysis.id_lists import decode_pasted
from explorer.base.progress import silent
from explorer.core.added import AddedToken, AddedTokens
from explorer.formats.known_ranks import KNOWN
from tests.analysis.chat.examples import SHAPES, WITH_TOOLS, user, vocabulary
from tests.fuzz.mutators import VALUES, mutated, mutated_json, parts_of

SETTINGS = {
    "messages": [user([{"type": "image_url", "image_url": {"url": "a"}}], name="b", prefix=True)],
    "tools": [{"type": "function", "function": {"name": "f", "parameters": {"properties": {
        "a": {"type": "array", "items": {"enum": ["b", 1]}, "default": [], "description": "c"},
        "d": {"oneOf": [{"type": ["string", "null"]}], "anyOf": [{"type": "object"}], "nullable": True},
    }, "required": ["a"], "type": "object"}}}],
    "chat_template_kwargs": {"enable_thinking": False, "continue_final_message": True},
    "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}},
    "reasoning": {"effort": "low"}, "thinking": {"type": "disabled"}, "documents": [{"text": "a"}],
    "tool_choice": {"type": "function", "function": {"name": "f"}}, "add_generation_prompt": True,
}  # fmt: skip
REQUESTS = [*SHAPES.values(), SETTINGS]
PARTS = [*VALUES * 3, *parts_of(REQUESTS), "items_not_counted", "chat_template", "developer"]
ID_LISTS = [
    b"1 22\n333",
    b"{'input_ids': tensor([[  1,  22, 333], [4, ..., 5]]), 'labels': [-100, np.int64(7)]}",
    b"May  1 12:00:01 host python[4211]: torch.Size([1, 3]) tokens: 1 22 333",
    rb'{"message": "{\"ids\": [1, 22, 333], \"spans\": [[0, 1]]}"}',
]


@cache
def formatters():
    """One for a template, whose renderer is too slow to start for each case, and OpenAI's two formats."""
    plain = vocabulary()
    harmony = AddedTokens(tuple(AddedToken(256 + at, text) for at, text in enumerate(HARMONY_TOKENS)))
    return [
        ChatFormatter(plain, WITH_TOOLS),
        ChatFormatter(replace(plain, added=harmony, roles={})),
        ChatFormatter(replace(plain, source=replace(plain.source, sha256=KNOWN["o200k_base"].sha256))),
    ]


def read_damaged(rng, scratch):
    if rng.random() < 0.25:
        pasted = mutated(rng, ".txt", rng.choice(ID_LISTS)).decode(errors="replace")
        decode_pasted(explorer.load("builtin-english"), pasted)
        return
    request = rng.choice(REQUESTS)
    for _ in range(rng.randrange(3)):
        request = mutated_json(rng, request, PARTS)
    conversation = Conversation.of(mutated(rng, ".json", json.dumps(request).encode(), PARTS))
    conversation.json(), conversation.notes()
    formatter = rng.choice(formatters())
    chat = chat_tokens(formatter, conversation, silent)
    assert sum(chat.message_tokens(len(conversation.messages))) == chat.content_tokens
    tables.parts_table(conversation, chat), tables.checks_table(chat), chat.text
