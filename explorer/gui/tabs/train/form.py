"""The Train tab's form: the text to learn from, the style and its options."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from explorer.base.charsets import CHARSETS, charset_title
from explorer.base.errors import ExplorerError
from explorer.base.limits import describe_size
from explorer.core.splitters import PATTERN_CHOICES
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import Corpus
from explorer.gui.picker import VocabularyChooser
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.train.paths import PathList
from explorer.gui.tabs.train.runner import TrainingJob
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choice, choose, number
from explorer.gui.widgets.labels import label, named, tooltip
from explorer.training import bpe, styles
from explorer.training.interface import Style
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, MAX_SIZE, TrainingOptions
from explorer.training.run import EXAMPLE, HeldOut

EDITOR, FILES, WORDS, TENTH, NOTHING, EXTEND, REGEX, SIZE, MERGES = (
    "editor", "files", "example", "tenth", "nothing", "extend", "regex", "size", "merges"
)  # fmt: skip
_NEW_MERGES = 1_000
_NARROWEST = 90  # a spin box would otherwise keep room for its largest value


class TrainingForm(QWidget):
    """Shows only the fields that the chosen kind has. Files and folders can be dropped on it."""

    submitted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._base: Tokenizer | None = None  # vocabulary A, until the user picks one here
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 4, 0)
        self._rows.setSpacing(6)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

        self._heading("Text")
        sources = {EDITOR: "", FILES: "Files and folders", WORDS: "low, lower, newest, widest"}
        self.source = self._field("Learn from", choice("Text to learn from", sources))
        self.files = self._path_list("Training files")
        held = {TENTH: "A tenth of the text", FILES: "Other files", NOTHING: "Nothing"}
        self.held_out = self._field(
            "Hold out", choice("Held-out text", held), "Text that is measured but never learned from."
        )
        self.held_files = self._path_list("Held-out files")
        encodings = {name: charset_title(name) for name in CHARSETS}
        self.encoding = self._field("Encoding", choice("Encoding of the files", {"": "Detect", **encodings}))

        self._heading("Vocabulary")
        kinds = {name: f"New, {style.title}" for name, style in styles.new_styles().items()}
        kinds[EXTEND] = "Extend the base"
        self.kind = self._field("Kind", choice("Kind of vocabulary", kinds))
        self.pattern = self._field(
            "Split", choice("Split pattern", {**PATTERN_CHOICES, REGEX: "A regex of my own"})
        )
        self.regex = self._field("Regex", named(QLineEdit(placeholderText=r" ?\w+|\s+|."), "Split regex"))
        self.base = self._field(
            "Base", VocabularyChooser(workspace, ""), "The vocabulary to extend or compare with."
        )
        self.compare = self._field(
            "",
            QCheckBox("Compare new and extended"),
            "Afterwards, learn as many merges the other way too. This reads the text a second time.",
        )

        self._heading("Options")
        self.goal = choice("What the goal counts", {SIZE: "Size", MERGES: "Merges"}, characters=4)
        self.amount = number("Goal", 1, MAX_SIZE, DEFAULT_SIZE)
        self._rows.addRow(self.goal, self.amount)
        self.min_frequency = self._field(
            "Minimum frequency", number("Minimum frequency", 1, 10**9, 1), "No rarer pair is merged."
        )
        self.max_length = self._field(
            "Longest token", number("Longest token", 1, 10**6, 1, "No limit"), "No new token is longer."
        )
        self.specials = self._field(
            "Special",
            named(QLineEdit(placeholderText="<|endoftext|> <|pad|>"), "Special tokens"),
            "Special tokens, with spaces between them. They are cut out of the text before it is counted.",
        )

        self._restore()
        for box in self.source, self.held_out, self.pattern:
            box.currentIndexChanged.connect(self._arrange)
        self.kind.currentIndexChanged.connect(self._take_kind)
        self.base.chosen.connect(self.set_base)
        for line in self.regex, self.specials:
            line.returnPressed.connect(self.submitted)
        workspace.watch(self, self._arrange, workspace.text_changed, workspace.vocabulary_changed)
        theme.on_change(self._arrange)
        self.setAcceptDrops(True)
        self._arrange()

    @property
    def base_vocabulary(self) -> Tokenizer | None:
        return self._base or self._workspace.tokenizer(Slot.A)

    @property
    def _style(self) -> Style:
        """The chosen style. Until there is a base that can be extended, the fields are the default's."""
        kind, base = self.kind.currentData(), self.base_vocabulary
        if kind != EXTEND:
            return styles.new_styles()[kind]
        return (None if base is None else styles.extension_style(base)) or styles.new_styles()[DEFAULT_STYLE]

    def set_base(self, tokenizer: Tokenizer) -> None:
        self._base = tokenizer
        self._arrange()

    def add_paths(self, paths: list[str]) -> None:
        choose(self.source, FILES)
        self.files.add(paths)

    def use_example(self) -> None:
        choose(self.source, WORDS)
        choose(self.kind, bpe.SUBWORD_NMT.name)

    def job(self) -> TrainingJob:
        """Raises `ExplorerError` if the form asks for the impossible."""
        source, kind, base = self.source.currentData(), self.kind.currentData(), self.base_vocabulary
        if kind == EXTEND and base is None:
            raise ExplorerError("Choose a base vocabulary to extend.")
        pattern = self.regex.text() if self.pattern.currentData() == REGEX else self.pattern.currentData()
        takes = self._style.defaults.keys() - ({"pattern"} if kind == EXTEND else set())
        if "pattern" in takes and not pattern:
            raise ExplorerError("Write the regex that splits the text, or choose another split.")
        by_merges = self.goal.currentData() == MERGES
        values: dict[str, Any] = {
            "merges": self.amount.value() if by_merges else None,
            "pattern": pattern,
            "min_frequency": self.min_frequency.value(),
            "max_token_length": self.max_length.value() if self.max_length.value() > 1 else None,
            "special_tokens": tuple(self.specials.text().split()),
        }
        options = TrainingOptions(
            vocab_size=DEFAULT_SIZE if by_merges else self.amount.value(),
            style=DEFAULT_STYLE if kind == EXTEND else kind,
            extend=base if kind == EXTEND else None,
            **{name: value for name, value in values.items() if name in takes},
        )
        if source == WORDS:
            return TrainingJob(Corpus(texts=(EXAMPLE.encode(),)), None, options, None, None)
        corpus = self._corpus(self.files, "to learn from") if source == FILES else Corpus()
        held_out: HeldOut = "tenth" if self.held_out.currentData() == TENTH else None
        if self.held_out.currentData() == FILES:
            held_out = self._corpus(self.held_files, "to hold out")
        self._store()
        text = self._workspace.text if source == EDITOR else None
        compare = self.compare.isChecked() and "merges" in takes
        return TrainingJob(corpus, text, options, held_out, base if compare else None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls()]
        if self.held_files.isVisible() and self.held_files.geometry().contains(event.position().toPoint()):
            self.held_files.add(paths)
        else:
            self.add_paths(paths)
        event.acceptProposedAction()

    def _corpus(self, files: PathList, purpose: str) -> Corpus:
        if not files.paths:
            raise ExplorerError(f"Add the files or folders {purpose}, or drop them on the list.")
        return Corpus(files.paths, files.column.currentData(), charset=self.encoding.currentData() or None)

    def _heading(self, text: str) -> None:
        heading = label(text, "heading")
        heading.setContentsMargins(0, theme.GAP if self._rows.rowCount() else 5, 0, 0)
        self._rows.addRow(heading)

    def _field(self, title: str, widget: theme.W, help: str = "") -> theme.W:
        widget.setToolTip(tooltip(help))
        widget.setMinimumWidth(_NARROWEST)
        if title:
            self._rows.addRow(title, widget)
        else:
            self._rows.addRow(widget)
        return widget

    def _path_list(self, name: str) -> PathList:
        files = PathList(self._workspace, name)
        self._rows.addRow(files)
        self._field("Text column", files.column, "The column or field to read in tables and JSON Lines.")
        files.columns_found.connect(self._arrange)
        return files

    def _take_kind(self) -> None:
        """Resets the fields to the chosen style's defaults."""
        defaults = self._style.defaults
        self.min_frequency.setValue(defaults.get("min_frequency") or 1)
        self.max_length.setValue(defaults.get("max_token_length") or self.max_length.value())
        if "merges" not in defaults:
            choose(self.goal, SIZE)
        elif self.kind.currentData() == EXTEND and self.goal.currentData() == SIZE:
            choose(self.goal, MERGES)
            self.amount.setValue(_NEW_MERGES)
        self._arrange()

    def _arrange(self) -> None:
        source, kind, base = self.source.currentData(), self.kind.currentData(), self.base_vocabulary
        held_files = source != WORDS and self.held_out.currentData() == FILES
        takes = self._style.defaults
        has_pattern = "pattern" in takes and kind != EXTEND
        self.goal.setEnabled("merges" in takes)
        shown = {
            self.files: source == FILES,
            self.held_out: source != WORDS,
            self.held_files: held_files,
            self.encoding: source == FILES or held_files,
            self.pattern: has_pattern,
            self.regex: has_pattern and self.pattern.currentData() == REGEX,
            self.base: source != WORDS or kind == EXTEND,
            self.compare: source != WORDS and "merges" in takes,
            self.min_frequency: "min_frequency" in takes,
            self.max_length: "max_token_length" in takes,
            self.specials: "special_tokens" in takes,
        }
        for files in self.files, self.held_files:
            shown[files.column] = shown[files] and files.column.count() > 1
        for widget, visible in shown.items():
            self._rows.setRowVisible(widget, visible)
        self.source.setItemText(0, f"The editor ({describe_size(self._workspace.text.size)})")
        in_bytes = base.model.byte_level if base and kind == EXTEND else self._style.byte_level
        self.max_length.setSuffix(" bytes" if in_bytes else " characters")
        self.base.button.set_name(
            base.label if base else "Choose…", theme.vocabulary_color(self._workspace, base) if base else None
        )
        self.base.button.setAccessibleName(f"Base vocabulary: {self.base.button.name}")

    def _store(self) -> None:
        self._workspace.preferences.set("train.pattern", self.pattern.currentData())
        self._workspace.preferences.set("train.held_out", self.held_out.currentData())
        self._workspace.preferences.set("train.regex", self.regex.text())
        self._workspace.preferences.set("train.compare", self.compare.isChecked())

    def _restore(self) -> None:
        choose(self.pattern, self._workspace.preferences.get("train.pattern", DEFAULT_PATTERN))
        choose(self.held_out, self._workspace.preferences.get("train.held_out", TENTH))
        self.regex.setText(self._workspace.preferences.get("train.regex", ""))
        self.compare.setChecked(self._workspace.preferences.get("train.compare", True))
