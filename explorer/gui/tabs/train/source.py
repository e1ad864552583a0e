"""The part of the Train tab's form that chooses the text: the editor's, files, or a few words."""

from PySide6.QtWidgets import QLineEdit

from explorer.base.charsets import CHARSETS, charset_title
from explorer.base.errors import ExplorerError
from explorer.base.limits import describe_size
from explorer.corpus.source import Corpus
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.train.job import TrainingText
from explorer.gui.tabs.train.paths import PathList
from explorer.gui.tabs.train.rows import FormRows
from explorer.gui.widgets.fields import choice, choose
from explorer.gui.widgets.labels import named
from explorer.gui.widgets.remember import remember
from explorer.training.run import HeldOut
from explorer.training.word_list import EXAMPLE_WORDS, text_of

EDITOR, FILES, WORDS, TENTH, NOTHING = "editor", "files", "words", "tenth", "nothing"


class TextFields:
    def __init__(self, workspace: Workspace, rows: FormRows) -> None:
        self._workspace, self._rows = workspace, rows
        sources = {EDITOR: "", FILES: "Files and folders", WORDS: "A few words, for teaching"}
        self.source = rows.field("Learn from", choice("Text to learn from", sources), key="source")
        self.words = named(QLineEdit(EXAMPLE_WORDS, placeholderText=EXAMPLE_WORDS), "Words and their counts")
        remember(workspace.drafts, "train.words", self.words)
        rows.field("", self.words, "Each word and how often it occurs, with commas between them.")
        self.files = self._path_list("Training files", "train.files", weighted=True)

    def add_rare_fields(self) -> None:
        """Those under More Options."""
        held = {TENTH: "A tenth of the text", FILES: "Other files", NOTHING: "Nothing"}
        self.held_out = self._rows.field(
            "Hold out", choice("Held-out text", held), "Text that is measured, not learned from.", "held_out"
        )
        self.held_files = self._path_list("Held-out files", "train.held_files")
        charsets = {"": "Detect"} | {name: charset_title(name) for name in CHARSETS}
        self.charset = self._rows.field("Encoding", choice("Encoding of the files", charsets))

    def add_paths(self, paths: list[str]) -> None:
        choose(self.source, FILES)
        self.files.add(paths)

    def arrange(self, more: bool) -> None:
        source = self.source.currentData()
        held_files = more and source != WORDS and self.held_out.currentData() == FILES
        self._rows.show(
            {
                self.words: source == WORDS,
                self.files: source == FILES,
                self.files.column: source == FILES and self.files.column.count() > 1,
                self.held_out: more and source != WORDS,
                self.held_files: held_files,
                self.held_files.column: held_files and self.held_files.column.count() > 1,
                self.charset: more and (source == FILES or held_files),
            }
        )
        self.source.setItemText(0, f"The editor ({describe_size(self._workspace.text.size)})")

    def read(self) -> TrainingText:
        source = self.source.currentData()
        if source == WORDS:
            return TrainingText(text=text_of(self.words.text() or EXAMPLE_WORDS))
        held_out: HeldOut = "tenth" if self.held_out.currentData() == TENTH else None
        if self.held_out.currentData() == FILES:
            held_out = self._corpus(self.held_files, "to hold out (under More Options)")
        if source == EDITOR:
            return TrainingText(text=self._workspace.text, held_out=held_out)
        return TrainingText(self._corpus(self.files, "to learn from"), None, held_out, self.files.weights)

    def _corpus(self, files: PathList, purpose: str) -> Corpus:
        if not files.paths:
            raise ExplorerError(f"Add the files or folders {purpose}, or drop them on the list.")
        return Corpus(files.paths, files.column.currentData(), charset=self.charset.currentData() or None)

    def _path_list(self, name: str, key: str, *, weighted: bool = False) -> PathList:
        files = self._rows.field("", PathList(self._workspace, name, key, weighted=weighted))
        self._rows.field("Text column", files.column, "The column or field to read in tables and JSON Lines.")
        files.changed.connect(self._rows.changed)
        return files
