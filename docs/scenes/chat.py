"""The picture of docs/chat.md."""

import json
from dataclasses import replace

from explorer.gui.state.workspace import Slot
from explorer.gui.widgets import theme

_TEMPLATE = """\
{% if tools %}<|im_start|>system
You can call these tools:
{% for tool in tools %}{{ tool.function | tojson }}
{% endfor %}<|im_end|>
{% endif %}
{% for m in messages %}<|im_start|>{{ m.role }}
{% if enable_thinking and m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}
{{ m.content }}{% for call in m.tool_calls %}{{ call.function | tojson }}{% endfor %}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""
_FUNCTION = {
    "name": "next_ferry",
    "description": "The next departure from a port.",
    "parameters": {"type": "object", "properties": {"port": {"type": "string"}}},
}
_CALL = {"id": "call00001", "function": {"name": "next_ferry", "arguments": '{"port": "Oban"}'}}
_MESSAGES = [
    {"role": "user", "content": "When is the next ferry from Oban?"},
    {"role": "assistant", "content": None, "tool_calls": [_CALL]},
    {"role": "tool", "tool_call_id": "call00001", "content": "14:05"},
    {"role": "assistant", "content": "It leaves at five past two."},
]


def chat(stage):
    """SmolLM2's own template has no tools, so this gives it one that has."""
    view = stage.show("Chat", "", "HuggingFaceTB/SmolLM2-135M-Instruct", "o200k_base")
    model = replace(stage.workspace.tokenizer(Slot.A), chat_template=_TEMPLATE, variant="own template")
    stage.workspace.set_vocabulary(Slot.A, model)
    request = {"messages": _MESSAGES, "tools": [{"type": "function", "function": _FUNCTION}]}
    view.editor.set_json(json.dumps(request))
    view.editor.show_messages()
    theme.apply("dark")
