"""Show what a model receives for a conversation, by its own chat template.

The JSON is a list of {"role", "content"}, or a whole request in the shape of OpenAI's chat completions or
Responses, Anthropic's messages, or a ShareGPT row.
The framing of OpenAI's API is not public, so for its vocabularies the count is an estimate.

examples:
  tokenizer-explorer chat -v HuggingFaceTB/SmolLM2-135M-Instruct --message Hi
  tokenizer-explorer chat -v ./my-model -v gpt-4o request.json --json
  tokenizer-explorer chat -v qwen3 request.json --variable enable_thinking=false
"""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict, replace
from itertools import groupby
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.textfile import STANDARD_INPUT
from explorer.cli import options, reports
from explorer.cli.output import bold, print_json, print_table, printable

if TYPE_CHECKING:
    from explorer.analysis.chat.conversation import Conversation
    from explorer.analysis.chat.tokens import ChatTokens

_PROMPT_AFTER_REPLY = (
    "The chat ends with a reply, and is counted as a request for another. "
    "For a training example, pass --no-generation-prompt."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="the messages (default: -, standard input)")
    options.add_vocabulary(parser, many=True)
    parser.add_argument(
        "--message", metavar="TEXT", help="a last message, from the user; FILE is then optional"
    )
    parser.add_argument(
        "--template",
        metavar="FILE",
        help="a Jinja template, in place of the model's own; or the name of one of the model's templates",
    )
    parser.add_argument(
        "--variable",
        dest="variables",
        action="append",
        default=[],
        type=_variable,
        metavar="NAME=VALUE",
        help="a value for the template to read, as JSON or plain text; may be repeated",
    )
    parser.add_argument(
        "--no-generation-prompt",
        dest="generation_prompt",
        action="store_false",
        help="leave out the tokens that open the assistant's reply, as training data does",
    )
    options.add_encoding(parser)
    options.add_json(parser)
    reports.add_exports(parser, "the totals", "the chart")


def _variable(text: str) -> tuple[str, object]:
    from explorer.analysis.chat.conversation import variable_value

    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{json.dumps(text)} is not NAME=VALUE, such as enable_thinking=false")
    return name, variable_value(value)


def _conversation(arguments: Namespace) -> "Conversation":
    from explorer.analysis.chat.conversation import Conversation

    read = Conversation(())
    if arguments.message is None or arguments.file is not None:
        read = Conversation.of(options.read_input(arguments.file or STANDARD_INPUT, arguments.encoding))
    if arguments.message is not None:
        read = read.followed_by({"role": "user", "content": arguments.message})
    if not arguments.generation_prompt:
        read = replace(read, options={**read.options, "add_generation_prompt": False})
    return read.with_variables(dict(arguments.variables))


def run(arguments: Namespace) -> None:
    from explorer.analysis.chat.comparison import ChatComparer
    from explorer.analysis.chat.tables import chat_chart, chat_table
    from explorer.analysis.chat.template_sources import chosen_template
    from explorer.base.report import distinct

    reports.check_exports(arguments)
    tokenizers = [options.open_vocabulary(spec, arguments.pattern) for spec in arguments.vocabularies]
    conversation, template = _conversation(arguments), chosen_template(arguments.template or None, tokenizers)
    names = distinct([each.label for each in tokenizers])
    comparer = ChatComparer(generation_prompt=True)
    try:
        results = comparer.compare(tokenizers, conversation, template)
    finally:
        comparer.release()
    chats = [each.chat for each in results]
    errors = " ".join(
        str(each.error) if len(names) == 1 or str(each.error).startswith(name) else f"{name}: {each.error}"
        for name, each in zip(names, results, strict=True)
        if each.error
    )
    if errors and (arguments.json or not any(chat is not None for chat in chats)):
        raise ExplorerError(errors)  # every result in the JSON has a count
    if not errors:
        reports.export(arguments, lambda: chat_table(names, chats), lambda: chat_chart(names, chats))
    ends_with_reply = conversation.messages[-1]["role"] == "assistant"
    says_so = "add_generation_prompt" in conversation.options or conversation.continues
    notes = (_PROMPT_AFTER_REPLY,) if ends_with_reply and not says_so else ()
    if arguments.json:
        pairs = zip(arguments.vocabularies, chats, strict=True)
        print_json({"results": [_as_json(spec, chat, notes) for spec, chat in pairs if chat is not None]})
        return
    for name, chat in zip(names, chats, strict=True):
        if chat is not None:
            used = f" (template {chat.template_name})" if chat.template_name not in ("", "default") else ""
            print(bold(printable(name + used)))
            _print_parts(chat, conversation)
            reports.print_lines((*chat.notes, *notes))
            print()
    reports.print_report(chat_table(names, chats))
    if errors:
        raise ExplorerError(errors)


def _print_parts(chat: "ChatTokens", conversation: "Conversation") -> None:
    from explorer.analysis.chat.tables import source_of

    rows, last, start = [], -1, 0
    for (owner, trained), run in groupby(
        zip(chat.owners.tolist(), chat.assistant_mask.tolist(), strict=True)
    ):
        count = len(list(run))
        last += count
        end = int(chat.ends[last])
        source = source_of(owner) if owner < 0 else conversation.messages[owner]["role"]
        text = chat.data[start:end].decode(errors="backslashreplace")
        rows.append((source, count, "yes" * trained, f'"{text}"'))
        start = end
    print_table(("From", "Tokens", "Trained", "Text"), rows)


def _as_json(spec: str, chat: "ChatTokens", notes: tuple[str, ...]) -> dict[str, object]:
    return {
        "vocabulary": spec,
        "tokens": len(chat),
        "content_tokens": chat.content_tokens,
        "template_tokens": chat.template_tokens,
        "tool_tokens": chat.tool_tokens,
        "trained_tokens": chat.trained_tokens,
        "estimate": chat.estimate,
        "template_name": chat.template_name or None,
        "text": chat.text,
        "ids": chat.public_ids(),
        "message_indices": [None if owner < 0 else owner for owner in chat.owners.tolist()],
        "assistant_mask": chat.assistant_mask.tolist(),
        "failed_checks": dict(chat.failed_checks),
        "loss": asdict(chat.loss),
        "notes": (*chat.notes, *notes),
    }
