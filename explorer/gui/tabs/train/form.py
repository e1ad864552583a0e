"""The Train tab's form: what to make, from which text, and how large."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QRadioButton, QWidget

from explorer.base.errors import ExplorerError
from explorer.core.splitters import PATTERN_CHOICES
from explorer.core.tokenizer import Tokenizer
from explorer.gui.picker import VocabularyChooser
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.tabs.train.job import TrainingJob
from explorer.gui.tabs.train.rows import FormRows
from explorer.gui.tabs.train.scripts import ScriptChooser
from explorer.gui.tabs.train.source import WORDS, TextFields
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choice, choose, number, offer
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, holding, row
from explorer.library import loading
from explorer.training import pruning, styles, textbook
from explorer.training.extension import patterns_for
from explorer.training.interface import Style
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, MAX_SIZE, TrainingOptions
from explorer.training.word_list import EXAMPLE_WORDS

NEW, EXTEND, PRUNE, SEVERAL, REGEX, TOKENS, MERGES = (
    "new", "extend", "prune", "several", "regex", "tokens", "merges"
)  # fmt: skip
# The question's title, its help, the caption of its goal, and the goal at first.
_QUESTIONS = {
    NEW: ("Train a new vocabulary", "For a model that is yet to be trained.", "Train up to", DEFAULT_SIZE),
    EXTEND: ("Extend a model's vocabulary", "Add tokens for your text. Every id stays.", "Add up to", 1_000),
    PRUNE: (
        "Prune a model's vocabulary",
        "Remove the tokens that your text uses least.",
        "Prune down to",
        4_000,
    ),
}
_DONE = {EXTEND: "extended", PRUNE: "pruned"}
_BASE_KEY = "train.base"
_MIN_FREQUENCY = 2  # so that no token is learned from one occurrence
_EXAMPLE_MERGES = 20  # enough to make each word one token
_USUAL_KINDS = DEFAULT_STYLE, "wordpiece", "unigram"


def _check_box(title: str, checked: bool) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(checked)
    return box


class TrainingForm(QWidget):
    """Shows only the fields that apply. Files and folders can be dropped on it."""

    submitted = Signal()
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._base: Tokenizer | None = None  # vocabulary A, until the user picks one here
        self._base_to_reopen = workspace.preferences.get(_BASE_KEY, "")  # once a question needs a base
        self._reopening = False
        self._fitted_to: tuple[str, Tokenizer | None] | None = None  # a question and a base
        self._rows = rows = FormRows(workspace.preferences, self)
        rows.heading("What do you want to do?")
        self.questions = {
            name: rows.field("", QRadioButton(each[0]), each[1]) for name, each in _QUESTIONS.items()
        }
        stored = workspace.preferences.get("train.question", NEW)
        self.questions[stored if stored in _QUESTIONS else NEW].setChecked(True)
        rows.heading("Text")
        self.text = TextFields(workspace, rows)
        rows.heading("Vocabulary")
        self._add_main_fields()
        self.more = rows.field("", QCheckBox("More options"), key="more")
        self.text.add_rare_fields()
        self._add_rare_fields()

        for button in self.questions.values():
            button.toggled.connect(self._take_question)
        self.amount.valueChanged.connect(
            lambda value: workspace.preferences.set(f"train.amount.{self.question}", value)
        )
        self.base.chosen.connect(self.set_base)
        for line in self.regex, self.specials, self.text.words:
            line.returnPressed.connect(self.submitted)
        rows.changed.connect(self._arrange)
        workspace.watch(self, self._arrange, workspace.text_changed, workspace.vocabulary_changed)
        theme.on_change(self._arrange)
        self.setAcceptDrops(True)
        self._take_question()

    def _add_main_fields(self) -> None:
        rows, titles = self._rows, {name: style.title for name, style in styles.new_styles().items()}
        self.base = rows.field(
            "Base", VocabularyChooser(self._workspace, ""), "The vocabulary to start from."
        )
        self.amount = rows.watch(number("Goal", 1, MAX_SIZE, DEFAULT_SIZE))
        self.amount.setMinimumWidth(90)
        self.unit = rows.watch(choice("What the goal counts", {TOKENS: TOKENS, MERGES: MERGES}, characters=4))
        self._only_unit = label()  # in place of `unit`, where there is no choice
        self._goal = rows.field("Goal", holding(row((self.amount, 1), self.unit, self._only_unit, gap=6)))
        kinds = titles | {SEVERAL: "Several, side by side"}
        self.kind = rows.field("Kind", choice("Kind of vocabulary", kinds), key="kind")
        del titles[textbook.STYLE.name]  # it counts merges, and the others are compared by size
        self.kinds = {
            name: rows.watch(_check_box(title, name in _USUAL_KINDS), f"kind.{name}")
            for name, title in (titles | {EXTEND: "Vocabulary A, extended by as many tokens"}).items()
        }
        self._kinds = rows.field("", holding(column(*self.kinds.values(), gap=2)))
        self._kinds.setContentsMargins(theme.MARGIN, 0, 0, 0)
        self.pattern = choice("Split pattern", {**PATTERN_CHOICES, REGEX: "A regex of my own"})
        choose(self.pattern, DEFAULT_PATTERN)
        rows.field(
            "Split", self.pattern, "How the text is cut into pieces. No token crosses a cut.", "pattern"
        )
        regex = named(QLineEdit(placeholderText=r" ?\w+|\s+|."), "Split regex")
        self.regex = rows.field("Regex", regex, key="regex")
        self.base_split = rows.field(
            "Split",
            choice("Split of the extended vocabulary"),
            "No token crosses a cut. Another split than the base's changes the ids of ordinary text.",
        )
        self.scripts = rows.field(
            "New tokens in",
            ScriptChooser(self._workspace.preferences),
            "Text in other scripts keeps its ids.",
        )
        self.scripts.changed.connect(rows.changed)

    def _add_rare_fields(self) -> None:
        rows = self._rows
        self.min_frequency = rows.field(
            "Minimum frequency",
            number("Minimum frequency", 1, 10**9, _MIN_FREQUENCY),
            "No token is learned from fewer occurrences. With 1, text that occurs once is memorised.",
        )
        self.max_length = rows.field(
            "Longest token", number("Longest token", 1, 10**6, 1, "No limit"), "No new token is longer."
        )
        self.specials = rows.field(
            "Special tokens",
            named(QLineEdit(placeholderText="<|endoftext|> <|pad|>"), "Special tokens"),
            "With spaces between them. They are cut out of the text before it is counted.",
        )
        self.compare = rows.field(
            "",
            _check_box("Compare with vocabulary A", True),
            "Afterwards, count the same text with A. This reads the text a second time.",
            "compare",
        )

    @property
    def question(self) -> str:
        return next((name for name, button in self.questions.items() if button.isChecked()), NEW)

    @property
    def base_vocabulary(self) -> Tokenizer | None:
        if self.question != NEW and (self._base or self._reopening):
            return self._base
        return self._workspace.tokenizer(Slot.A)

    @property
    def _several(self) -> bool:
        return self.question == NEW and self.kind.currentData() == SEVERAL

    def set_base(self, tokenizer: Tokenizer, origin: VocabularySpec | None = None) -> None:
        """With an `origin`, it comes back after a restart."""
        self._base, self._base_to_reopen = tokenizer, ""
        self._workspace.preferences.set(_BASE_KEY, origin.spec if origin else "")
        self._arrange()

    def _reopen_base(self) -> None:
        """Until it has opened there is no base, so that a run cannot start from A by mistake."""
        spec, self._base_to_reopen, self._reopening = self._base_to_reopen, "", True
        task = self.base.task_for_opening()

        def ended(_busy: bool) -> None:
            self._reopening = False
            self._arrange()

        def failed(error: ExplorerError) -> None:
            self._workspace.notify(f"The Train tab's base is vocabulary A again. {error}", "warning")

        task.setObjectName(f"Opening {loading.title(spec)}")
        task.start(
            lambda progress: loading.load(spec, progress=progress, download=False),
            lambda tokenizer: self.set_base(tokenizer, VocabularySpec(spec)),
            failed,
        )
        task.busy_changed.connect(ended, Qt.ConnectionType.SingleShotConnection)

    def use_example(self) -> None:
        self.questions[NEW].setChecked(True)
        choose(self.text.source, WORDS)
        self.text.words.setText(EXAMPLE_WORDS)
        choose(self.kind, textbook.STYLE.name)
        self.amount.setValue(max(self.amount.value(), _EXAMPLE_MERGES))
        self.min_frequency.setValue(_MIN_FREQUENCY)
        self.max_length.setValue(self.max_length.minimum())

    def job(self) -> TrainingJob:
        """Raises `ExplorerError` if the form asks for the impossible."""
        source, base = self.text.read(), self.base_vocabulary
        if not (chosen := self._chosen()):
            raise ExplorerError("Tick the kinds of vocabulary to train.")
        if base is None and chosen.keys() & _DONE:
            raise ExplorerError("Choose a base vocabulary.")
        kinds = {
            f"{base.label}, {_DONE[kind]}" if base and kind in _DONE else style.title: self._options(
                kind, style
            )
            for kind, style in chosen.items()
        }
        compare = self.question == NEW and self.compare.isChecked() and not isinstance(source.text, str)
        return TrainingJob(source, kinds, base if compare else None)

    def _chosen(self) -> dict[str, Style]:
        """By kind. Until there is a base that can be extended, its fields are the default style's."""
        known, base = styles.new_styles(), self.base_vocabulary
        known[EXTEND] = (styles.extension_style(base) if base else None) or known[DEFAULT_STYLE]
        known[PRUNE] = pruning.PRUNING
        if self._several:
            return {name: known[name] for name, box in self.kinds.items() if box.isChecked()}
        kind = self.kind.currentData() if self.question == NEW else self.question
        return {kind: known[kind]}

    def _options(self, kind: str, style: Style) -> TrainingOptions:
        pattern = self.regex.text() if self.pattern.currentData() == REGEX else self.pattern.currentData()
        takes, base = style.defaults, self.base_vocabulary
        if kind == PRUNE:
            return TrainingOptions(self.amount.value(), prune=base)
        if kind == EXTEND:
            pattern = self.base_split.currentData()
        else:
            base = None
        if "pattern" in takes and not pattern:
            raise ExplorerError("Write the regex that splits the text, or choose another split.")
        amount, by_merges = self.amount.value(), self.unit.currentData() == MERGES
        values: dict[str, Any] = {
            "merges": amount if by_merges else None,
            "pattern": pattern,
            "min_frequency": self.min_frequency.value(),
            "max_token_length": self.max_length.value() if self.max_length.value() > 1 else None,
            "special_tokens": tuple(self.specials.text().split()),
            "scripts": self.scripts.scripts if self.question == EXTEND else (),
            # Unigram's rounds go on to the end, for a curve as long as the others, or a lesson with a cost.
            "smallest_size": 1 if self._several or self.text.source.currentData() == WORDS else None,
        }
        return TrainingOptions(
            vocab_size=DEFAULT_SIZE if by_merges else amount + (base.vocabulary.size if base else 0),
            style=DEFAULT_STYLE if base else kind,
            extend=base,
            **{name: value for name, value in values.items() if name in takes},
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths, held = [url.toLocalFile() for url in event.mimeData().urls()], self.text.held_files
        on_held = held.isVisible() and held.geometry().contains(event.position().toPoint())
        (held.add if on_held else self.text.add_paths)(paths)
        event.acceptProposedAction()

    def _take_question(self) -> None:
        """Each question has a goal of its own."""
        preferences, (_, _, caption, amount) = self._workspace.preferences, _QUESTIONS[self.question]
        if any(button.isChecked() for button in self.questions.values()):
            preferences.set("train.question", self.question)
            if self.question != NEW and self._base_to_reopen:
                self._reopen_base()
            self._rows.retitle(self._goal, caption)
            self.amount.setValue(
                min(max(preferences.get(f"train.amount.{self.question}", amount), 1), MAX_SIZE)
            )
            self._arrange()

    def _arrange(self) -> None:
        new, more, base = self.question == NEW, self.more.isChecked(), self.base_vocabulary
        chosen = self._chosen()
        takes = {name for style in chosen.values() for name in style.defaults}
        has_pattern = any("pattern" in style.defaults for kind, style in chosen.items() if kind != EXTEND)
        self.text.arrange(more)
        if (self.question, base) != self._fitted_to:
            self._fitted_to = self.question, base
            self._fit_to_base(base)
        self._rows.show(
            {
                self.base: not new,
                self.kind: new,
                self._kinds: self._several,
                self.pattern: has_pattern,
                self.regex: has_pattern and self.pattern.currentData() == REGEX,
                self.base_split: self.question == EXTEND and self.base_split.count() > 1,
                self.scripts: self.question == EXTEND and "scripts" in takes,
                self.min_frequency: more and "min_frequency" in takes,
                self.max_length: more and "max_token_length" in takes,
                self.specials: more and "special_tokens" in takes,
                self.compare: more and new and self.text.source.currentData() != WORDS,
            }
        )
        self._rows.retitle(self.pattern, "Byte-level split" if self._several else "Split")
        self._arrange_units(list(chosen.values()))
        self.base.button.set_name(
            base.label if base else "Choose…", theme.vocabulary_color(self._workspace, base) if base else None
        )
        self.base.button.setAccessibleName(f"Base vocabulary: {self.base.button.name}")
        self.changed.emit()

    def _fit_to_base(self, base: Tokenizer | None) -> None:
        """Offers the splits that this base allows, or suggests a size to prune it to."""
        titles = {**PATTERN_CHOICES, DEFAULT_PATTERN: "The base's own", "none": "None: tokens across words"}
        others = patterns_for(base) if base and self.question == EXTEND else []
        with QSignalBlocker(self.base_split):
            offer(self.base_split, {name: titles[name] for name in (DEFAULT_PATTERN, *others)})
        if base and self.question == PRUNE:
            self.amount.setValue(round(base.vocabulary.size // 4, -3) or base.vocabulary.size)

    def _arrange_units(self, chosen: list[Style]) -> None:
        style, base = None if self._several else chosen[0], self.base_vocabulary
        only = TOKENS  # the goal's unit, or "" where there is a choice
        if style is textbook.STYLE:
            only = MERGES
        elif style and MERGES in style.defaults and self.question == NEW:
            only = ""
        with QSignalBlocker(self.unit):
            choose(self.unit, only or (TOKENS if self.unit.isHidden() else self.unit.currentData()))
        self.unit.setHidden(bool(only))
        self._only_unit.setHidden(not only)
        self._only_unit.setText(only)
        in_bytes = base.model.byte_level if base and self.question != NEW else style and style.byte_level
        unit = "" if style is None else " bytes" if in_bytes else " characters"
        usual = style and style.defaults.get("max_token_length")
        self.max_length.setSuffix(unit)
        self.max_length.setSpecialValueText(
            f"Default: {usual}{unit}" if usual else "No limit" if style else "Default"
        )
