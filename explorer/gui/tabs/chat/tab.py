"""A request, and what each vocabulary's model receives for it."""

import json

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QStackedWidget, QTabWidget

from explorer.analysis.chat.comparison import ChatComparer, ChatResult
from explorer.analysis.chat.conversation import MAX_BYTES, Conversation
from explorer.analysis.chat.formatter import NoTemplate
from explorer.analysis.chat.tables import chat_chart, chat_table, checks_table, parts_table, token_table
from explorer.analysis.chat.template_sources import named_templates
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.base.report import distinct
from explorer.base.textfile import read_text
from explorer.core.tokenizer import Tokenizer
from explorer.gui.reports.charts import ChartPlot
from explorer.gui.reports.tables import NO_TABLE, ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.preferences import Preferences
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.chat.editor import ChatEditor
from explorer.gui.tabs.chat.inputs import ChatInputs
from explorer.gui.tabs.chat.prompt_text import ChatText
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel, label, named
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.remember import remember

_NO_TEMPLATE = (
    "None of these vocabularies has a chat template.\n"
    "Choose a chat model, such as SmolLM2, Qwen or GPT-4o, or a template file."
)


class ChatTab(ReportView):
    """It holds the user's own chat. An example from a dataset is shown in front of that, and is not kept."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Chat")
        self.answers: list[ChatResult] = []
        self._comparer = ChatComparer()
        self.destroyed.connect(self._comparer.release)
        self._chosen: Tokenizer | None = None  # by the user; its row is selected again after each count
        self._own = self.inputs = ChatInputs(workspace.drafts, workspace.preferences)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._own)
        self.example, self.plot = Message(), ChartPlot(workspace, "Template and content")
        self.table, self.text = ReportTable("Tokens of the chat"), ChatText(workspace)
        self.parts, self.checks = ReportTable("Cost of each part"), ReportTable("Fine-tuning checks")
        self.tokens = ReportTable("Ids", "Opens the token in the Merges tab")
        self.failures, self.warnings, self._caption = Message(), Message(), ElidedLabel(role="heading")
        self._details = named(QTabWidget(documentMode=True), "Details")
        self._copy_button = button("Copy Ids", self._copy_ids)
        self._lay_out()
        self.table.selectionModel().currentRowChanged.connect(self._row_changed)
        self.tokens.chosen.connect(self.text.open_token)
        self.add_csv_export("Totals", "chat", lambda: self.table.table)
        self._chat_actions = [
            self.add_csv_export("Parts", "chat-parts", lambda: self.parts.table),
            self.add_csv_export("Every Token", "chat-tokens", lambda: self.tokens.table),
            menu_action(self.results, "Edit", "Copy the Chat's Ids", self._copy_ids),
            menu_action(self.results, "Tools", "Preview the Chat's Text", self._preview),
        ]
        self.export_menu.addAction(self.plot.export_action)
        menu_action(self, "File", "Use a Chat Template File…", lambda: self.inputs.template.ask_file())
        menu_action(self, "File", "Use the Models' Own Templates", lambda: self.inputs.template.use_file(""))
        menu_action(self, "Edit", "Add a Message", lambda: self.editor.add_message())
        menu_action(self, "Edit", "Add Tools", lambda: self.editor.add_tools())
        self._back = menu_action(self, "View", "Back to My Chat", self.close_example)
        self._back.setEnabled(False)
        self.refresher.listen(self._own.changed, workspace.vocabulary_changed, workspace.extras_changed)
        workspace.chat_requested.connect(self.show_example)

    @property
    def editor(self) -> ChatEditor:
        return self.inputs.editor

    def hideEvent(self, event: QHideEvent) -> None:
        self._comparer.release()

    def _lay_out(self) -> None:
        self._details.addTab(holding(column((self.text, 1), self.text.legend, gap=4)), "Text")
        for title, table in (("Parts", self.parts), ("Ids", self.tokens), ("Checks", self.checks)):
            self._details.addTab(table, title)
        self._details.addTab(self.plot, "Chart")
        remember(self.workspace.preferences, "chat.details", self._details.tabBar())
        heading = row((self._caption, 1), self._copy_button)
        column(self.table, self.failures, heading, (self._details, 1), self.warnings, on=self.results)
        self.table.fit_height(5)
        load = self.button("Open a Request…", "File", "Open a Request as JSON…", self._ask_request)
        left = holding(column(row(label("Request", "heading"), None, load), self.example, (self._stack, 1)))
        top = row(label("Tokens", "heading"), None, self.export_button)
        right = holding(column(top, self.message, (self.pages, 1)))
        panes = splitter(self.workspace, "chat.panes", (left, 420), (right, 800), share=True)
        column(panes, on=self, margin=theme.MARGIN)

    def show_example(self, request: str, title: str, tokenizer: Tokenizer | None) -> None:
        self.close_example()
        scratch = Preferences()
        self.inputs = ChatInputs(scratch, scratch)
        scratch.setParent(self.inputs)
        self.editor.set_json(request)
        self.editor.show_messages()
        self._stack.setCurrentIndex(self._stack.addWidget(self.inputs))
        self.example.show_text(f"Example: {title}", action=("Back to My Chat", self.close_example))
        self._chosen = tokenizer or self._chosen
        self._back.setEnabled(True)
        self.refresher.listen(self.inputs.changed)
        self._start_afresh()

    def close_example(self) -> None:
        if self.inputs is not self._own:
            self._stack.removeWidget(self.inputs)
            self.inputs.deleteLater()
            self.inputs = self._own
            self.example.clear()
            self._back.setEnabled(False)
            self._start_afresh()

    def _start_afresh(self) -> None:
        self.show_nothing()
        self.refresher.invalidate()

    def show_nothing(self, hint: str = "") -> None:
        super().show_nothing(hint)
        self.editor.show_costs()

    def refresh(self) -> None:
        tokenizers = self.workspace.compared()
        names = [name for each in tokenizers if each.chat_templates for name in named_templates(each)]
        self.inputs.template.offer_names(list(dict.fromkeys(names)))
        try:
            job = self.inputs.job()
        except ExplorerError as error:
            self.fail(error)
            return

        def work(progress: Progress) -> tuple[Conversation, list[ChatResult]]:
            conversation = job.conversation()
            answers = self._comparer.compare(tokenizers, conversation, job.template(), progress)
            if all(isinstance(each.error, NoTemplate) for each in answers):
                raise NoTemplate(_NO_TEMPLATE)
            return conversation, answers

        if tokenizers:
            self.run(work, self._show, hide=tokenizers != [answer.tokenizer for answer in self.answers])

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, NoTemplate):
            self.show_nothing(str(error))
            self.inputs.offer_variables([])
        else:
            super().fail(error)

    def _show(self, result: tuple[Conversation, list[ChatResult]]) -> None:
        self._conversation, self.answers = result
        answers = self.answers
        names, chats = distinct([each.tokenizer.label for each in answers]), [each.chat for each in answers]
        rows = [at for at, each in enumerate(answers) if each.tokenizer is self._chosen]
        rows += [at for at, each in enumerate(answers) if each.chat is not None]
        rows += [at for at, each in enumerate(answers) if not isinstance(each.error, NoTemplate)]
        failures = [
            f"{name}: {each.error}"
            for name, each in zip(names, answers, strict=True)
            if each.error and not isinstance(each.error, NoTemplate)
        ]
        self.failures.show_text("\n".join(failures), "error")
        if counted := [chat for chat in chats if chat is not None]:
            self.inputs.offer_variables([variable for chat in counted for variable in chat.variables])
        self.table.show_table(chat_table(names, chats))
        self.plot.set_chart(chat_chart(names, chats))
        self.table.selectRow(rows[0])

    def _row_changed(self) -> None:
        if (at := self.table.current_row()) is None:
            return
        self._current = answer = self.answers[at]
        if self.table.hasFocus():
            self._chosen = answer.tokenizer
        chat, tokenizer = answer.chat, answer.tokenizer
        self.text.show_chat(tokenizer, chat)
        self._copy_button.setEnabled(chat is not None)
        for each in self._chat_actions:
            each.setEnabled(chat is not None)
        if chat is None:
            self._caption.setText(f"{tokenizer.label} cannot lay this chat out")
            self.warnings.show_text(str(answer.error) if isinstance(answer.error, NoTemplate) else "")
            for table in (self.parts, self.tokens, self.checks):
                table.show_table(NO_TABLE)
            self.editor.show_costs()
            return
        what = "An estimate of what" if chat.estimate else "What"
        template = f", by its {chat.template_name} template" * (chat.template_name not in ("", "default"))
        self._caption.setText(f"{what} {tokenizer.label} receives{template}")
        self.warnings.show_text("\n".join(chat.notes), "warning")
        self.parts.show_table(parts_table(self._conversation, chat))
        self.tokens.show_table(token_table(tokenizer, chat, spell=True))
        self.checks.show_table(checks_table(chat))
        self.editor.show_costs(chat.message_tokens(len(self._conversation.messages)), chat.tool_tokens)

    def _copy_ids(self) -> None:
        if self._current.chat is not None:
            QApplication.clipboard().setText(json.dumps(self._current.chat.public_ids()))

    def _preview(self) -> None:
        if self._current.chat is not None:
            self.workspace.preview(self._current.chat.text, f"What {self._current.tokenizer.label} receives")

    def _ask_request(self) -> None:
        kinds = "JSON (*.json *.jsonl);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open a Request", filter=kinds)[0]:
            self.open(lambda _: read_text(name, limit=MAX_BYTES).text, self.editor.set_json)
