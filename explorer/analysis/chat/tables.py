"""A conversation's tokens as tables and a chart. A result is None if its vocabulary could not render it."""

from collections.abc import Sequence

from explorer.analysis.chat.tokens import NOT_PUBLIC, TEMPLATE, ChatTokens
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table
from explorer.core.tokenizer import Tokenizer


def token_table(tokenizer: Tokenizer, chat: ChatTokens) -> Table:
    def row(index: int) -> list[Cell]:
        id, owner = int(chat.ids[index]), int(chat.owners[index])
        source = "template" if owner == TEMPLATE else f"message {owner + 1}"
        if id == NOT_PUBLIC:
            return [None, chat.data[chat.starts[index] : chat.ends[index]].decode(), source]
        return [id, tokenizer.token_text(id), source]

    return Table("Tokens", (Column("Id", "d"), Column("Token"), Column("From")), LazyRows(len(chat), row))


def chat_table(names: Sequence[str], chats: Sequence[ChatTokens | None]) -> Table:
    columns = (
        Column("Vocabulary"),
        Column("Count is"),
        Column("Tokens", ","),
        Column("Content", ",", "Tokens of the messages' own text"),
        Column("Template", ",", "Tokens that the template adds"),
        Column("Overhead", ".0%", "The template's share of all tokens"),
    )
    rows: list[list[Cell]] = []
    for name, chat in zip(names, chats, strict=True):
        if chat is None:
            rows.append([name, "not available", None, None, None, None])
            continue
        share = chat.template_tokens / len(chat) if len(chat) else None
        kind = "an estimate" if chat.estimate else "exact, but loses text" if chat.loss.lost else "exact"
        rows.append([name, kind, len(chat), chat.content_tokens, chat.template_tokens, share])
    return Table("Chat", columns, rows)


def chat_chart(names: Sequence[str], chats: Sequence[ChatTokens | None]) -> Chart:
    series = tuple(
        Series(
            name,
            [chat.content_tokens, chat.template_tokens, len(chat)],
            [bool(chat.loss.lost)] * 3,
            "estimate" if chat.estimate else "",
        )
        for name, chat in zip(names, chats, strict=True)
        if chat is not None
    )
    return Chart("Part of the chat", "Tokens", series, ["Content", "Template", "Total"])
