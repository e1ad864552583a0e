"""A chat's tokens as tables and a chart. A result is None if its vocabulary could not lay the chat out."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.chat.checks import CHECKS, NEXT_TURN_REWRITES, NO_FINAL_REPLY, REWRITES_TURNS
from explorer.analysis.chat.conversation import Conversation, Message, content_of
from explorer.analysis.chat.layout import DOCUMENTS, TEMPLATE, TOOLS
from explorer.analysis.chat.tokens import NOT_PUBLIC, ChatTokens
from explorer.base.phrases import visible
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table, one_line
from explorer.core.tokenizer import Tokenizer

_SOURCES = {TEMPLATE: "template", TOOLS: "tools", DOCUMENTS: "documents"}
_TRAINED = Column(
    "Trained", ",", "Tokens that carry the loss in fine-tuning: those of the assistant's replies"
)


def source_of(owner: int) -> str:
    """Such as "template", "tools" or "message 2"."""
    return _SOURCES.get(owner) or f"message {owner + 1}"


def token_table(tokenizer: Tokenizer, chat: ChatTokens, *, spell: bool = False) -> Table:
    """`spell` makes white space visible."""

    def row(index: int) -> list[Cell]:
        id = int(chat.ids[index])
        facts: list[Cell] = [
            source_of(int(chat.owners[index])),
            "yes" if chat.assistant_mask[index] else "no",
        ]
        is_public = id != NOT_PUBLIC
        text = (
            tokenizer.token_text(id)
            if is_public
            else chat.data[chat.starts[index] : chat.ends[index]].decode()
        )
        return [id if is_public else None, visible(text) if spell else text, *facts]

    columns = Column("Id", "d"), Column("Token"), Column("From"), Column("Trained", help=_TRAINED.help)
    return Table("Tokens", columns, LazyRows(len(chat), row))


def _summary(message: Message) -> str:
    calls = [f"{call['function']['name']}(…)" for call in message.get("tool_calls", ())]
    return one_line(" ".join([content_of(message)[:400], *calls]))


def parts_table(conversation: Conversation, chat: ChatTokens) -> Table:
    """What each message, the tools and the template cost. The rows add up to the chat's tokens."""
    size = len(conversation.messages) - DOCUMENTS
    tokens = np.bincount(chat.owners - DOCUMENTS, minlength=size).tolist()
    trained = np.bincount(chat.owners[chat.assistant_mask != 0] - DOCUMENTS, minlength=size).tolist()
    parts = [
        (i, f"{i + 1}  {one_line(m['role'], 20)}", _summary(m)) for i, m in enumerate(conversation.messages)
    ]
    if conversation.tools:
        names = (tool.get("function", tool).get("name") or tool.get("type") for tool in conversation.tools)
        parts.append((TOOLS, "Tools", one_line(", ".join(map(str, names)))))
    if conversation.variables.get("documents"):
        parts.append((DOCUMENTS, "Documents", ""))
    parts.append((TEMPLATE, "Template", "Role markers, default text and the generation prompt"))
    rows: list[list[Cell]] = []
    for owner, name, text in parts:
        count = tokens[owner - DOCUMENTS]
        rows.append([name, count, count / len(chat) if len(chat) else None, trained[owner - DOCUMENTS], text])
    columns = Column("Part"), Column("Tokens", ","), Column("Share", ".0%"), _TRAINED, Column("Text")
    return Table("Parts", columns, rows)


def checks_table(chat: ChatTokens) -> Table:
    found = {name: ("found", details) for name, details in chat.failed_checks.items()}
    if NEXT_TURN_REWRITES in chat.remarks:
        found[REWRITES_TURNS] = "at the next turn", NEXT_TURN_REWRITES
    if chat.unanswered:
        found[NO_FINAL_REPLY] = "if trained on", chat.unanswered
    rows = [[title, *found.get(name, ("none", ""))] for name, title in CHECKS.items()]
    return Table("Checks", (Column("Problem"), Column("Result"), Column("Details")), rows)


def chat_table(names: Sequence[str], chats: Sequence[ChatTokens | None]) -> Table:
    columns = (
        Column("Vocabulary"),
        Column("Accuracy"),
        Column("Tokens", ","),
        Column("Content", ",", "Tokens of the messages' own text, reasoning and tool calls"),
        Column("Tools", ",", "Tokens of the tool definitions, and of the template's words about them"),
        Column("Template", ",", "The other tokens that the template adds"),
        Column("Overhead", ".0%", "The share of all tokens that is no message's"),
        _TRAINED,
    )
    rows: list[list[Cell]] = []
    for name, chat in zip(names, chats, strict=True):
        if chat is None:
            rows.append([name, "not available", *[None] * 6])
            continue
        share = chat.template_tokens / len(chat) if len(chat) else None
        rows.append([name, _accuracy(chat), len(chat), *_shares(chat), share, chat.trained_tokens])
    return Table("Chat", columns, rows)


def _accuracy(chat: ChatTokens) -> str:
    if chat.estimate:
        return "an estimate"
    if any(remark.startswith("Not counted") for remark in chat.remarks):
        return "text only"
    return "exact, but loses text" if chat.loss.lost else "exact"


def _shares(chat: ChatTokens) -> list[int]:
    return [chat.content_tokens, chat.tool_tokens, chat.template_tokens - chat.tool_tokens]


def chat_chart(names: Sequence[str], chats: Sequence[ChatTokens | None]) -> Chart:
    series = tuple(
        Series(name, [*_shares(chat), len(chat)], [bool(chat.loss.lost)] * 4, "estimate" * chat.estimate)
        for name, chat in zip(names, chats, strict=True)
        if chat is not None
    )
    return Chart("Part of the chat", "Tokens", series, ["Content", "Tools", "Template", "Total"])
