"""A conversation, and what each vocabulary's model receives for it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog

from explorer.analysis.chat.conversation import MAX_BYTES, Conversation
from explorer.analysis.chat.formatter import NoTemplate, read_template
from explorer.analysis.chat.tables import chat_chart, chat_table, token_table
from explorer.analysis.chat.tokens import ChatTokens, chat_tokens
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress
from explorer.base.report import Table, distinct
from explorer.base.textfile import read_text
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.chat.editor import ChatEditor
from explorer.gui.tabs.chat.prompt_text import ChatText
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import ElidedLabel, label, tooltip
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import Message

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_FIRST = Conversation(({"role": "user", "content": "Hi"},))
_HINT = (
    "None of these vocabularies has a chat template.\n"
    "Choose a chat model, such as SmolLM2, Qwen or GPT-4o, or a template file."
)


@dataclass(frozen=True)
class _ChatResult:
    tokenizer: "Tokenizer"
    chat: ChatTokens | None
    error: ExplorerError | None = None


class ChatView(ReportView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Chat", "Template and content")
        self.answers: list[_ChatResult] = []
        self._template: Path | None = None
        self._chosen: Tokenizer | None = None
        self.editor = ChatEditor(_FIRST)
        self.prompt = QCheckBox("Start the reply")
        self.prompt.setChecked(True)
        self.prompt.setToolTip(
            tooltip("End with the tokens that open the assistant's turn, as a request does")
        )
        self.table, self.text, self.notes = ReportTable("Tokens of the chat"), ChatText(workspace), Message()
        self.table.selectionModel().currentRowChanged.connect(self._row_changed)
        self._source, self._caption = ElidedLabel(role="muted"), ElidedLabel(role="heading")
        self._own = self.button("Own templates", "File", "Use the Models' Own Templates", self.set_template)
        self._lay_out()
        self.add_csv_export("Totals", "chat", lambda: self.table.table)
        self._token_actions = [
            self.add_csv_export("Every token", "chat-tokens", self._token_table),
            menu_action(self.results, "Edit", "Copy the Chat's Ids", self._copy_ids),
            menu_action(self.results, "Tools", "Open the Chat's Text in A/B", self._open),
        ]
        menu_action(self, "Edit", "Add a Message", self.editor.add_message)
        signals = workspace.vocabulary_changed, workspace.extras_changed, self.prompt.toggled
        self.refresher.listen(self.editor.changed, *signals)

    def _lay_out(self) -> None:
        load = self.button("Messages…", "File", "Open Messages as JSON…", self._ask_messages)
        template = self.button("Template…", "File", "Use a Chat Template File…", self._ask_template)
        key = label("Messages on colour, the template in italics on grey", "muted")
        received = holding(column(row((self._caption, 1), key), (self.text, 1), self.notes))
        self.plot.setMaximumHeight(260)
        lower = splitter(self.workspace, "chat.rows", (received, 240), (self.plot, 170), vertical=True)
        column(self.table, (lower, 1), on=self.results)
        right = holding(column(self.message, (self.pages, 1), self.progress, self.errand_progress))
        column(
            row(load, template, self._own, (self._source, 1), self.prompt, self.export_button),
            (splitter(self.workspace, "chat.panes", (self.editor, 420), (right, 800)), 1),
            on=self,
            margin=theme.MARGIN,
        )

    def set_template(self, path: Path | None = None) -> None:
        """Lay the conversation out with this file's template under every vocabulary; None for their own."""
        self._template = path
        self.refresh()

    def refresh(self) -> None:
        tokenizers, path, prompt = self.workspace.compared(), self._template, self.prompt.isChecked()
        self._own.setVisible(path is not None)
        self._source.setText(f"Template: {path}" if path else "")
        if tokenizers != [answer.tokenizer for answer in self.answers]:
            self.show_nothing()
        try:
            conversation = self.editor.conversation()
        except ExplorerError as error:
            self.task.cancel()
            self.fail(error)
            return

        def work(progress: Progress) -> list[_ChatResult]:
            template = read_template(path) if path else None

            def answer(tokenizer: "Tokenizer") -> _ChatResult:
                try:
                    chat = chat_tokens(
                        tokenizer,
                        conversation,
                        template=template,
                        generation_prompt=prompt,
                        progress=progress,
                    )
                    return _ChatResult(tokenizer, chat)
                except Cancelled:
                    raise
                except ExplorerError as error:
                    return _ChatResult(tokenizer, None, error)

            answers = list(map(answer, tokenizers))
            if all(isinstance(each.error, NoTemplate) for each in answers):
                raise NoTemplate(_HINT)
            return answers

        if tokenizers:
            self.run(work, self._show)

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, NoTemplate):
            self.show_nothing(str(error))
        else:
            super().fail(error)

    def _show(self, answers: list[_ChatResult]) -> None:
        self.answers = answers
        names, chats = distinct([each.tokenizer.label for each in answers]), [each.chat for each in answers]
        rows = [at for at, each in enumerate(answers) if each.tokenizer is self._chosen]
        rows += [at for at, each in enumerate(answers) if not isinstance(each.error, NoTemplate)]
        self.table.show_table(chat_table(names, chats))
        self.table.fit_height(4)
        self.plot.set_chart(chat_chart(names, chats))
        self.table.selectRow(rows[0])

    def _row_changed(self) -> None:
        if (at := self.table.current_row()) is None:
            return
        answer = self.answers[at]
        if self.table.hasFocus():
            self._chosen = answer.tokenizer
        self._current = answer
        what = "An estimate of what" if answer.chat and answer.chat.estimate else "What"
        self._caption.setText(f"{what} {answer.tokenizer.label} receives")
        self.text.show_chat(answer.tokenizer, answer.chat)
        for action in self._token_actions:
            action.setEnabled(answer.chat is not None)
        if answer.chat is None:
            self.notes.show_text(
                str(answer.error), "info" if isinstance(answer.error, NoTemplate) else "error"
            )
        else:
            self.notes.show_text(" ".join(answer.chat.notes), "warning")

    def _chat(self) -> ChatTokens:
        assert self._current.chat is not None  # its actions are disabled otherwise
        return self._current.chat

    def _token_table(self) -> Table:
        return token_table(self._current.tokenizer, self._chat())

    def _copy_ids(self) -> None:
        QApplication.clipboard().setText(json.dumps(self._chat().public_ids()))

    def _open(self) -> None:
        self.open_text(self._chat().data.decode())

    def _ask_messages(self) -> None:
        kinds = "JSON (*.json *.jsonl);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open messages", filter=kinds)[0]:
            self.errand("Opening", lambda _: read_text(name, limit=MAX_BYTES).text, self.editor.set_json)

    def _ask_template(self) -> None:
        kinds = "Jinja (*.jinja *.jinja2 *.j2);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Choose a chat template", filter=kinds)[0]:
            self.set_template(Path(name))
