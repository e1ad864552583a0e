"""Converts the request shapes of chat APIs and datasets to one: that of OpenAI's chat completions.

It reads that shape (with the older `functions`), OpenAI's Responses, Anthropic's messages and ShareGPT rows.
Keys that it does not convert are kept, so that later steps can apply them or name them in a note.
"""

import json
from collections.abc import Iterator
from typing import Any

from explorer.base.errors import ExplorerError

Object = dict[str, Any]

SHAPE = 'Give a list such as [{"role": "user", "content": "Hi"}], or an object with "messages".'
MESSAGE_KEYS = ("messages", "conversations", "conversation", "input")
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
USER = {"role": "user", "content": "Hi"}  # a message that any template takes

_SHAREGPT_ROLES = {
    "human": "user", "gpt": "assistant", "chatgpt": "assistant", "bing": "assistant", "bard": "assistant",
    "model": "assistant", "observation": "tool", "function_response": "tool",
}  # fmt: skip
_TEXT_PARTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text", None)


def standard_request(value: Any) -> tuple[list[Object], list[Any], Object]:
    """The messages, tools and other keys of a request, or of a bare list of messages."""
    options = _unwrapped(value)
    key = next((key for key in MESSAGE_KEYS if isinstance(options.get(key), list)), None)
    key = key or next((key for key in ("messages", "input") if isinstance(options.get(key), str)), "")
    items = options.pop(key, None)
    if isinstance(items, str):
        items = [{"role": "user", "content": items}] if key == "input" else _from_json(items)
    items = items if isinstance(items, list) else []
    messages: list[Object] = []
    uncounted: list[str] = []  # the types of items that are no part of a message
    for number, item in enumerate(items, 1):
        if _is_plain(item):
            messages.append(item.copy())
        else:
            _add_item(messages, number, item, uncounted)
    if uncounted:
        options["items_not_counted"] = uncounted
    if not messages:
        raise ExplorerError(f"The JSON holds no messages. {SHAPE}")
    if not options and "from" not in items[-1] and "prefix" not in messages[-1]:
        return messages, [], options
    is_sharegpt = "from" in items[-1]
    for name in ("instructions", "system"):
        if system := options.pop(name, None):
            messages.insert(0, {"role": "system", "content": _content(system, f'"{name}"')})
    _read_ending(messages[-1], options, is_sharegpt)
    _read_options(options)
    return messages, standard_tools(options, is_sharegpt), options


def _unwrapped(value: Any) -> Object:
    """The request's keys, out of a batch file's "body" and a client's "extra_body"."""
    if not isinstance(value, dict):
        return {"messages": value} if isinstance(value, list) else {}
    if "role" in value or "from" in value:
        return {"messages": [value]}
    for wrapper in ("body", "params"):
        if isinstance(value.get(wrapper), dict) and not any(key in value for key in MESSAGE_KEYS):
            return _unwrapped(value[wrapper])
    options = _without_nulls(value)
    if isinstance(options.get("extra_body"), dict):
        options |= _without_nulls(options.pop("extra_body"))
    return options


def _without_nulls(value: Object) -> Object:
    return {key: each for key, each in value.items() if each is not None}


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _is_plain(item: Any) -> bool:
    """Whether it is only a role and a text, as most messages are."""
    return (
        type(item) is dict
        and len(item) == 2
        and type(item.get("content")) is str
        and item.get("role") in ("user", "assistant", "system")
    )


def _add_item(messages: list[Object], number: int, item: Any, uncounted: list[str]) -> None:
    message = _without_nulls(item) if isinstance(item, dict) else {}
    if "role" not in message and isinstance(message.get("from"), str):
        message = _from_sharegpt(number, message)
    elif "role" not in message and isinstance(message.get("type"), str):
        _add_responses_item(messages, message, uncounted)
        return
    if not isinstance(message.get("role"), str):
        raise ExplorerError(f'Message {number} has no "role". {SHAPE}')
    for each in _standard_messages(number, message, "content" in item):
        previous = messages[-1] if messages else {}
        if each["role"] == "assistant" and previous.keys() == {"role", "reasoning_content"}:
            previous |= each  # the Responses API lists reasoning before the reply that it belongs to
        else:
            messages.append(each)


def _from_sharegpt(number: int, item: Object) -> Object:
    speaker = item.pop("from").lower()
    if "value" not in item:
        raise ExplorerError(f'Message {number} has "from" but no "value". Add its text as "value".')
    value = item.pop("value")
    if speaker != "function_call":
        return {"role": _SHAREGPT_ROLES.get(speaker, speaker), "content": value, **item}
    calls = _from_json(value) if isinstance(value, str) else value
    return {"role": "assistant", "tool_calls": calls if isinstance(calls, list) else [calls], **item}


def _add_responses_item(messages: list[Object], item: Object, uncounted: list[str]) -> None:
    kind = item["type"]
    if kind == "function_call":
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant"})
        call = _call(item.get("call_id"), item.get("name", ""), item.get("arguments", "{}"))
        messages[-1].setdefault("tool_calls", []).append(call)
    elif kind == "function_call_output":
        content = _content(item.get("output", ""), "a function_call_output")
        messages.append({"role": "tool", "tool_call_id": item.get("call_id", ""), "content": content})
    elif kind == "reasoning" and (parts := item.get("content") or item.get("summary")):
        messages.append({"role": "assistant", "reasoning_content": text_of(_content(parts, "reasoning"))})
    else:
        uncounted.append(kind)


def _standard_messages(number: int, message: Object, had_content: bool) -> Iterator[Object]:
    """One message, after any tool results that Anthropic's shape puts inside it."""
    if message.get("type") == "message":
        message = {key: each for key, each in message.items() if key not in ("type", "id", "status")}
    if message["role"] == "function":
        message["role"] = "tool"
    if "function_call" in message:
        message["tool_calls"] = [message.pop("function_call")]
    if isinstance(message.get("refusal"), str) and "content" not in message:
        message["content"] = message.pop("refusal")
    for key in REASONING_KEYS:
        if isinstance(message.get(key), str):
            message.setdefault("reasoning_content", message[key])
            if key != "reasoning_content":
                del message[key]
    if calls := message.pop("tool_calls", None):
        message["tool_calls"] = _calls(number, calls)
    if not had_content and not message.keys() & {"content", "tool_calls", "reasoning_content", "audio"}:
        raise ExplorerError(f'Message {number} has no "content". {SHAPE}')
    if "content" in message:
        message["content"] = _content(message["content"], f'"content" of message {number}')
    if isinstance(message.get("content"), list):
        results = _take_blocks(message)
        yield from results
        if results and "content" not in message:
            return
    yield message


def _take_blocks(message: Object) -> list[Object]:
    """Move Anthropic's tool calls and thinking from the content to their keys. Returns its tool results."""
    parts, results = [], []
    for part in message.pop("content"):
        kind = part.get("type")
        if kind == "tool_use":
            call = _call(part.get("id"), part.get("name", ""), part.get("input", {}))
            message.setdefault("tool_calls", []).append(call)
        elif kind == "tool_result":
            content = _content(part.get("content", ""), "a tool_result")
            results.append({"role": "tool", "tool_call_id": part.get("tool_use_id", ""), "content": content})
        elif kind == "thinking":
            thought = text_of(_content(part.get("thinking", ""), "a thinking block"))
            message["reasoning_content"] = f"{message.get('reasoning_content', '')}{thought}"
        else:
            parts.append(part)
    if parts:
        message["content"] = parts
    return results


def _content(content: Any, where: str) -> str | list[Object]:
    if isinstance(content, str):
        return content
    if not isinstance(content, list) or not all(isinstance(part, str | dict) for part in content):
        raise ExplorerError(f"The {where.removeprefix('a ')} is not text. Put it in quotes.")
    return [_part(part) for part in content]


def _part(part: str | Object) -> Object:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    text = part.get("refusal" if part.get("type") == "refusal" else "text")
    if isinstance(text, str) and part.get("type") in (*_TEXT_PARTS, "refusal"):
        return {"type": "text", "text": text}
    return _without_nulls(part)


def is_text(part: Object) -> bool:
    return part.get("type") == "text" and isinstance(part.get("text"), str)


def text_of(content: str | list[Object] | None) -> str:
    """The text of a message's content. Parts are joined by line feeds, as vLLM and llama.cpp join them."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if is_text(part))
    return content or ""


def _call(id: Any, name: Any, arguments: Any) -> Object:
    function = {"name": str(name), "arguments": arguments}
    return _without_nulls({"id": id, "type": "function", "function": function})


def _calls(number: int, calls: Any) -> list[Object]:
    def standard(call: Any) -> Object:
        function = call.get("function", call) if isinstance(call, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise ExplorerError(
                f"A tool call of message {number} has no name. Write it as "
                '{"type": "function", "function": {"name": "...", "arguments": {...}}}.'
            )
        if function is call:
            return _call(call.get("id"), call["name"], _without_nulls(call).get("arguments", {}))
        function = _without_nulls(function)
        function.setdefault("arguments", {})
        return {**_without_nulls(call), "function": function}

    calls = _from_json(calls) if isinstance(calls, str) else calls
    return [standard(call) for call in (calls if isinstance(calls, list) else [calls])]


def standard_tools(options: Object, is_sharegpt: bool = False) -> list[Any]:
    """Take the tool definitions out of a request's keys."""
    tools = []
    for key in ("tools", "functions"):
        listed = options.pop(key, None) or []
        listed = _from_json(listed) if isinstance(listed, str) else listed
        if not isinstance(listed, list) or not all(isinstance(tool, dict) for tool in listed):
            raise ExplorerError(f'"{key}" is not a list of tool definitions. Give one, or leave it out.')
        tools += [_tool(_without_nulls(tool), is_sharegpt or key == "functions") for tool in listed]
    return tools


def _tool(tool: Object, is_function: bool) -> Object:
    if isinstance(tool.get("function"), dict):
        return {**tool, "function": _without_nulls(tool["function"])}
    if "function" in tool:
        raise ExplorerError('A tool\'s "function" is not an object. Give its "name" and "parameters" in one.')
    if not (is_function or "input_schema" in tool or tool.get("type") == "function"):
        return tool
    names = {"input_schema": "parameters"}
    function = {names.get(k, k): value for k, value in tool.items() if k not in ("type", "cache_control")}
    return {"type": "function", "function": function}


def _read_ending(last: Object, options: Object, is_sharegpt: bool) -> None:
    """What a last message from the assistant means: a reply to go on with, or a finished example."""
    if last["role"] != "assistant":
        return
    for_claude = "anthropic_version" in options or "claude" in str(options.get("model"))
    if last.pop("prefix", False) or (for_claude and "max_tokens" in options and "content" in last):
        options.setdefault("continue_final_message", True)
    elif is_sharegpt:
        options.setdefault("add_generation_prompt", False)


def _read_options(options: Object) -> None:
    """Give each setting its name in chat completions, and check its type."""
    if "function_call" in options:
        options.setdefault("tool_choice", options.pop("function_call"))
    for key, inner, name in (
        ("reasoning", "effort", "reasoning_effort"),
        ("output_config", "effort", "reasoning_effort"),
        ("output_config", "format", "response_format"),
        ("text", "format", "response_format"),
    ):
        if isinstance(outer := options.get(key), dict) and outer.get(inner) is not None:
            options.setdefault(name, outer[inner])
            options[key] = {k: value for k, value in outer.items() if k not in (inner, "summary")}
            if not options[key]:
                del options[key]
    if isinstance(thinking := options.get("thinking"), dict) and "type" in thinking:
        options.setdefault("enable_thinking", options.pop("thinking")["type"] != "disabled")
    if isinstance(text := options.get("chat_template_kwargs"), str):
        options["chat_template_kwargs"] = _from_json(text or "{}")
    if isinstance(variables := options.get("chat_template_kwargs"), dict):
        endings = variables.keys() & {"add_generation_prompt", "continue_final_message"}
        options |= {key: variables[key] for key in endings}
        options["chat_template_kwargs"] = {key: variables[key] for key in variables if key not in endings}
    for key, kind, words in (
        ("chat_template_kwargs", dict, "an object"),
        ("documents", list, "a list"),
        ("chat_template", str, "text"),
        ("add_generation_prompt", bool, "true or false"),
        ("continue_final_message", bool | str, "true or false"),
    ):
        if key in options and not isinstance(options[key], kind):
            raise ExplorerError(f'"{key}" is not {words}. Make it so, or leave it out.')
