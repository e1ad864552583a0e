"""OpenAI's two chat formats, for its rank files, which carry no template.

That of gpt-oss, harmony, is published and exact. That of the API is not, so its count is an estimate.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from explorer.analysis.chat.conversation import Conversation, Message, content_of, unread_note
from explorer.analysis.chat.layout import TEMPLATE, TOOLS, Layout, LayoutWriter, Variable
from explorer.analysis.chat.typescript import functions_namespace
from explorer.base.errors import ExplorerError

ESTIMATE = (
    "An estimate: OpenAI does not publish its chat framing. This counts 3 tokens and the role for each "
    "message, 3 to start the reply, and any tools as TypeScript definitions."
)
HARMONY_TOKENS = ("<|start|>", "<|message|>", "<|end|>", "<|channel|>", "<|call|>", "<|return|>")

_IDENTITY = "You are ChatGPT, a large language model trained by OpenAI."
_HARMONY_VARIABLES = (
    Variable("reasoning_effort", choices=("low", "medium", "high"), default="medium"),
    Variable("model_identity", default=_IDENTITY),
    Variable("current_date", default="today"),
)


def _arguments(call: Mapping[str, Any]) -> str:
    arguments = call["function"]["arguments"]
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _tool_names(messages: Iterable[Message]) -> Iterator[str]:
    """For each message, the function that it answers for; empty if it is no tool's."""
    by_id: dict[str, str] = {}
    latest = ""
    for message in messages:
        for call in message.get("tool_calls", ()):
            latest = by_id[str(call.get("id"))] = call["function"]["name"]
        name = message.get("name") or by_id.get(str(message.get("tool_call_id")), latest)
        yield str(name) if message["role"] == "tool" else ""


def estimated_layout(conversation: Conversation, generation_prompt: bool) -> Layout:
    """The number of framing tokens is fitted to counts that OpenAI's API has reported; see docs/chat.md."""
    writer, messages, variables = LayoutWriter(), conversation.messages, conversation.variables
    has_system = messages[0]["role"] in ("system", "developer")

    def header(role: str, name: Any = None, recipient: str = "") -> None:
        writer.token("<|im_start|>")
        writer.text(role)
        if isinstance(name, str):
            writer.token(":")
            writer.text(name)
        if recipient:
            writer.tokens(" to=", "functions", ".")
            writer.text(recipient)
        writer.token("<|im_sep|>")

    def write_tools(gap: str) -> None:
        writer.owner = TOOLS
        writer.text(gap, joined=True)
        writer.tokens("#", " Tools", "\n\n", "## functions", "\n\n")
        writer.text(functions_namespace(conversation.functions, harmony=False))
        writer.owner = TEMPLATE

    if conversation.functions and not has_system:
        header("system")
        write_tools("")
        writer.token("<|im_end|>")
    for index, (message, function) in enumerate(zip(messages, _tool_names(messages), strict=True)):
        calls = [(call["function"]["name"], _arguments(call)) for call in message.get("tool_calls", ())]
        parts = calls if calls and not content_of(message) else [("", content_of(message)), *calls]
        for recipient, text in parts:
            header(function or message["role"], None if function else message.get("name"), recipient)
            writer.training = message["role"] == "assistant" and message.get("weight") != 0
            writer.text(text, index)
            if conversation.functions and has_system and index == 0:
                write_tools("\n\n")
            if not (conversation.continues and index == len(messages) - 1):
                writer.token("<|im_end|>")
            writer.training = False
    choice = variables.get("tool_choice")
    forced = choice.get("function", choice) if isinstance(choice, dict) else None
    name = str(forced.get("name", "")) if isinstance(forced, dict) else ""
    if generation_prompt:
        header("assistant", recipient=name)
        if name or choice == "none":
            writer.token("<|tool_choice|>")
    applied = ("tool_choice",) if name or choice == "none" else ()
    notes = [ESTIMATE, *unread_note(variables, applied, "OpenAI does not say what it adds")]
    if any("reasoning_content" in message for message in messages):
        notes.append("Not counted: reasoning. OpenAI does not say when it is put back in the prompt.")
    return writer.layout(notes, estimate=True)


def harmony_layout(conversation: Conversation, generation_prompt: bool, ids: Mapping[str, int]) -> Layout:
    """The text that openai-harmony renders. `ids` has the id of each of HARMONY_TOKENS."""
    writer, messages, variables = LayoutWriter(), conversation.messages, conversation.variables

    def token(name: str) -> None:
        writer.token(f"<|{name}|>", ids[f"<|{name}|>"])

    def header(author: str, recipient: str = "", channel: str = "", *, trained: bool = False) -> None:
        token("start")
        writer.text(author)
        writer.training = writer.training or trained  # a prompt ends here, and the model writes the rest
        writer.text(f" to={recipient}" if recipient else "")
        if channel:
            token("channel")
            writer.text(channel)
            writer.text(" json" if recipient.startswith("functions.") else "")
        token("message")

    header("system")
    writer.text(_system_text(variables, bool(conversation.functions)))
    token("end")
    has_instructions = messages[0]["role"] in ("system", "developer")
    if has_instructions or conversation.functions:
        header("developer")
        if has_instructions:
            writer.text("# Instructions\n\n")
            writer.text(content_of(messages[0]), 0, joined=True)
        if conversation.functions:
            section = "# Tools\n\n## functions\n\n" + functions_namespace(
                conversation.functions, harmony=True
            )
            writer.text("\n\n" * has_instructions + section, TOOLS, joined=True)
        token("end")

    notes = unread_note(variables, [each.name for each in _HARMONY_VARIABLES], "gpt-oss has no such setting")
    last = len(messages) - 1
    finals = [
        i for i, each in enumerate(messages) if each["role"] == "assistant" and "tool_calls" not in each
    ]
    # Reasoning is kept only in the turn that is under way, or that ends a training example.
    answered = max((i for i in finals if i < last or generation_prompt), default=-1)
    dropped = [i + 1 for i in range(answered + 1) if messages[i].get("reasoning_content")]
    for index, (message, function) in enumerate(zip(messages, _tool_names(messages), strict=True)):
        role, text, calls = message["role"], content_of(message), message.get("tool_calls", ())
        if index == 0 and has_instructions:
            continue
        if role == "tool" and function:
            parts = [(f"functions.{function}", "assistant", "commentary", text, "end")]
        elif role in ("user", "system", "developer"):
            author = "user" if role == "user" else "developer"
            parts = [(f"{author}:{message['name']}" if "name" in message else author, "", "", text, "end")]
        elif role == "assistant":
            thought = str(message.get("reasoning_content", "")) if index > answered else ""
            parts = [(role, "", "analysis", thought, "end")] if thought else []
            if text or not calls:
                ending = "return" if index == last and not calls and not generation_prompt else "end"
                parts.append((role, "", "commentary" if calls else "final", text, ending))
            for call in calls:
                parts.append(
                    (role, f"functions.{call['function']['name']}", "commentary", _arguments(call), "call")
                )
        else:
            raise ExplorerError(
                f"gpt-oss's format cannot take message {index + 1} ({role[:20]}): it has system, developer, "
                "user and assistant messages, and tool results after a tool call. Change or remove it."
            )
        for position, (author, recipient, channel, body, ending) in enumerate(parts, 1):
            header(author, recipient, channel, trained=role == "assistant" and message.get("weight") != 0)
            writer.text(body, index)
            if not (conversation.continues and index == last and position == len(parts)):
                token(ending)
        writer.training = False
    if generation_prompt:
        token("start")
        writer.text("assistant", TEMPLATE)
    if dropped:
        notes.append(f"The reasoning of message {dropped[0]} never reaches the model, as its turn is over.")
    return writer.layout(notes, _HARMONY_VARIABLES)


def _system_text(variables: Mapping[str, Any], has_tools: bool) -> str:
    text = (
        f"{variables.get('model_identity', _IDENTITY)}\nKnowledge cutoff: 2024-06\n"
        f"Current date: {variables.get('current_date', date.today().isoformat())}\n\n"
        f"Reasoning: {variables.get('reasoning_effort', 'medium')}\n\n"
        "# Valid channels: analysis, commentary, final. Channel must be included for every message."
    )
    return text + "\nCalls to these tools must go to the commentary channel: 'functions'." * has_tools
