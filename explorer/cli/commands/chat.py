"""Show what a model receives for a conversation, by its own chat template.

The messages are JSON: a list of {"role", "content"}, or a request with "messages", "system" and "tools".
OpenAI's framing is not public, so for its vocabularies the count is an estimate.

examples:
  tokenizer-explorer chat -v HuggingFaceTB/SmolLM2-135M-Instruct --message Hi
  tokenizer-explorer chat -v ./my-model -v gpt-4o request.json --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING

from explorer.base.textfile import STANDARD_INPUT
from explorer.cli import options, reports
from explorer.cli.output import bold, print_json, print_table, printable

if TYPE_CHECKING:
    from explorer.analysis.chat.conversation import Conversation
    from explorer.analysis.chat.tokens import ChatTokens


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="the messages (default: -, standard input)")
    options.add_vocabulary(parser, many=True)
    parser.add_argument(
        "--message", metavar="TEXT", help="a last message, from the user; FILE is then optional"
    )
    parser.add_argument("--template", metavar="FILE", help="a Jinja template, in place of the model's own")
    parser.add_argument(
        "--no-generation-prompt",
        dest="generation_prompt",
        action="store_false",
        help="leave out the tokens that open the assistant's reply, as training data does",
    )
    options.add_encoding(parser)
    options.add_json(parser)
    reports.add_exports(parser, "the totals", "the chart")


def _conversation(arguments: Namespace) -> "Conversation":
    from explorer.analysis.chat.conversation import Conversation

    last = () if arguments.message is None else ({"role": "user", "content": arguments.message},)
    if last and arguments.file is None:
        return Conversation(last)
    read = Conversation.parse(options.read_input(arguments.file or STANDARD_INPUT, arguments.encoding))
    return Conversation((*read.messages, *last), read.tools)


def run(arguments: Namespace) -> None:
    from explorer.analysis.chat.tables import chat_chart, chat_table
    from explorer.analysis.chat.tokens import chat_tokens, read_template
    from explorer.base.report import distinct

    reports.check_exports(arguments)
    tokenizers = [options.open_vocabulary(spec, arguments.pattern) for spec in arguments.vocabularies]
    conversation = _conversation(arguments)
    template = read_template(arguments.template) if arguments.template else None
    chats = [
        chat_tokens(each, conversation, template=template, generation_prompt=arguments.generation_prompt)
        for each in tokenizers
    ]
    names = distinct([each.label for each in tokenizers])
    reports.export(arguments, lambda: chat_table(names, chats), lambda: chat_chart(names, chats))
    if arguments.json:
        pairs = zip(arguments.vocabularies, chats, strict=True)
        print_json({"results": [_as_json(spec, chat) for spec, chat in pairs]})
        return
    for name, chat in zip(names, chats, strict=True):
        print(bold(printable(name)))
        _print_parts(chat, conversation)
        reports.print_lines(chat.notes)
        print()
    reports.print_report(chat_table(names, chats))


def _print_parts(chat: "ChatTokens", conversation: "Conversation") -> None:
    rows, last, start = [], -1, 0
    for owner, run in groupby(chat.owners.tolist()):
        count = len(list(run))
        last += count
        end = int(chat.ends[last])
        source = "template" if owner < 0 else conversation.messages[owner]["role"]
        rows.append((source, count, f'"{chat.data[start:end].decode(errors="backslashreplace")}"'))
        start = end
    print_table(("From", "Tokens", "Text"), rows)


def _as_json(spec: str, chat: "ChatTokens") -> dict[str, object]:
    return {
        "vocabulary": spec,
        "tokens": len(chat),
        "content_tokens": chat.content_tokens,
        "template_tokens": chat.template_tokens,
        "estimate": chat.estimate,
        "text": chat.data.decode(),
        "ids": chat.public_ids(),
        "message_indices": [None if owner < 0 else owner for owner in chat.owners.tolist()],
        "loss": asdict(chat.loss),
        "notes": chat.notes,
    }
