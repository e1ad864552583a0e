import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QProgressBar, QPushButton, QTableView, QWidget

import explorer
from explorer.gui.picker import BuiltInBanner, VocabularyBar, VocabularyChooser
from explorer.gui.picker.pattern_dialog import PatternDialog
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.tabs.vocabulary.facts import FactsView
from explorer.gui.widgets.layouts import column
from explorer.library import own
from tests import vocabularies
from tests.gui.driving import settle
from tests.hosts import BERT_FILES, rank_file

LEFT = Qt.MouseButton.LeftButton


class Bench(QWidget):
    """The picker's widgets round a real workspace, used by key and click."""

    def __init__(self, qtbot):
        super().__init__()
        self.qtbot, self.workspace, self.notices = qtbot, Workspace(self), []
        self.workspace.notified.connect(lambda text, *_: text and self.notices.append(text))
        self.bar = VocabularyBar(self.workspace)
        self.a, self.facts = self.bar.buttons[0], FactsView(self.workspace)
        self.more = VocabularyChooser(self.workspace, "Add")
        self.more.chosen.connect(self.workspace.add_extra)
        self.banner = BuiltInBanner(self.workspace, self.bar)
        column(self.banner, self.bar, self.more, self.facts, on=self)

    @property
    def tokenizer(self):
        return self.workspace.tokenizer(Slot.A)

    def settle(self):
        settle(self.workspace)

    def search(self, text, chooser=None):
        self.qtbot.mouseClick((chooser or self.a).button, LEFT)
        picker = QApplication.activePopupWidget()
        self.qtbot.keyClicks(picker.field, text)
        return picker

    def pick(self, text, chooser=None):
        picker = self.search(text, chooser)
        self.qtbot.keyClick(picker.field, Qt.Key.Key_Return)
        self.settle()
        return picker

    def press(self, within, text):
        self.qtbot.mouseClick(next(b for b in within.findChildren(QPushButton) if b.text() == text), LEFT)
        self.settle()


@pytest.fixture
def bench(qtbot, host):
    bench = Bench(qtbot)
    qtbot.addWidget(bench)
    bench.show()
    yield bench
    host.flowing.set()
    while popup := QApplication.activePopupWidget():
        popup.hide()
    bench.workspace.close()


def test_typing_a_models_name_downloads_and_opens_it(bench, host):
    host.serve("/encodings/r50k_base.tiktoken", vocabularies.path("r50k").read_bytes())
    picker = bench.pick("gpt-3")
    assert not picker.isVisible() and bench.a.button.text() == "GPT-3 (r50k)"
    assert bench.tokenizer.encode("Hello").ids.tolist() == [15496]
    assert bench.workspace.origin(Slot.A) == VocabularySpec("r50k_base")
    bench.search("")
    bench.settle()
    assert picker.model.status(picker.current()) == "In use"


def test_arrows_move_in_the_list_and_the_model_is_sound(bench, qtbot, qtmodeltester):
    picker = bench.search("baselines")
    bench.settle()
    qtmodeltester.check(picker.model)
    qtbot.keyClick(picker.field, Qt.Key.Key_Down)
    qtbot.keyClick(picker.field, Qt.Key.Key_Return)
    bench.settle()
    assert bench.workspace.origin(Slot.A) == VocabularySpec("characters")


@pytest.mark.parametrize(
    ("query", "said"), [("claude", "does not publish"), ("zzzz", "Nothing has that name")]
)
def test_what_cannot_be_picked_is_explained_in_place(bench, query, said):
    picker = bench.pick(query)
    assert picker.isVisible() and said in picker.message.text() and bench.tokenizer is None


def test_a_failed_or_cancelled_download_leaves_the_vocabulary_as_it_was(bench, host, qtbot):
    bench.pick("bytes")
    before = bench.tokenizer
    bench.pick("someone/missing")
    assert "no such model" in bench.notices[0]
    host.serve("/encodings/cl100k_base.tiktoken", bytes(500_000))
    host.flowing.clear()
    qtbot.mouseClick(bench.banner.buttons["GPT-4"], LEFT)
    qtbot.waitUntil(lambda: host.stalled and bench.a.progress.isVisible(), timeout=30_000)
    assert "GPT-4" in bench.a.progress.findChild(QProgressBar).accessibleName()
    bench.press(bench.a.progress, "Cancel")
    assert bench.tokenizer is before and len(bench.notices) == 1 and not bench.a.progress.isVisible()
    bench.pick("characters")  # while the cancelled download is still stalled
    assert bench.tokenizer is not before and host.stalled


def test_the_banner_shows_while_a_is_built_in(bench, host, qtbot):
    bench.pick("builtin-english")
    assert bench.banner.isVisible() and host.requests == []
    host.serve_model("openai-community/gpt2", BERT_FILES)
    qtbot.mouseClick(bench.banner.buttons["GPT-2"], LEFT)
    bench.settle()
    assert bench.tokenizer.name == "GPT-2" and not bench.banner.isVisible()
    bench.pick("builtin-english")
    assert bench.banner.isVisible()


def test_a_dropped_rank_file_is_asked_about_once(bench, qtbot, tmp_path):
    def drop():
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        bench.a.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        )
        bench.settle()
        return next((dialog for dialog in bench.findChildren(PatternDialog) if dialog.isVisible()), None)

    path = tmp_path / ("&lt;mine.tiktoken" if sys.platform == "win32" else "<b>mine.tiktoken")
    path.write_bytes(rank_file(b"12"))
    dialog = drop()
    assert not dialog.open_button.isEnabled()
    dialog.patterns.setCurrentIndex(dialog.patterns.count() - 1)
    qtbot.keyClicks(dialog.regex, r"(\d")
    bench.press(dialog, "Open")
    assert dialog.isVisible() and dialog.message.text() and bench.tokenizer is None
    qtbot.keyClicks(dialog.regex, ")")
    bench.press(dialog, "Open")
    assert bench.tokenizer.encode("12").ids.tolist() == [49, 50]

    bench.pick("bytes")
    assert drop() is None and bench.workspace.origin(Slot.A) == VocabularySpec(str(path))
    bench.press(bench.facts, "Change Pattern…")
    dialog = QApplication.activeModalWidget()
    dialog.patterns.setCurrentIndex(dialog.patterns.findData("gpt2"))
    bench.press(dialog, "Open")
    assert bench.tokenizer.encode("12").ids.tolist() == [256]


def test_extras_and_what_ifs_come_from_the_same_picker(bench):
    variant = explorer.load("builtin-english").truncated(10)
    bench.workspace.add_variant(variant)
    bench.pick("what-ifs", bench.more)
    bench.pick("bytes", bench.more)
    assert [extra.origin for extra in bench.workspace.entries()[2:]] == [
        None,
        VocabularySpec("bytes"),
    ]
    assert bench.workspace.extras[0] is variant and bench.tokenizer is None


def test_an_own_vocabulary_is_deleted_only_after_a_second_click(bench):
    own.keep(explorer.load("builtin-english").truncated(10), "Tickets")
    picker = bench.search("tickets")
    bench.settle()
    bench.press(picker, "&Remove…")
    assert own.find("Tickets") and "cannot be undone" in picker.message.text()
    bench.press(picker, "Delete")
    assert own.find("Tickets") is None and picker.current() is None


def test_the_facts_follow_the_slot_and_link_to_tokens(bench, host, qtbot):
    host.serve_model("someone/model", BERT_FILES)
    bench.pick("bytes")
    assert "256 tokens" in [label.text() for label in bench.facts.findChildren(QLabel)]
    bench.a.open("someone/model")
    bench.settle()
    bench.press(bench.facts, "Copy")
    assert "WordPiece" in QApplication.clipboard().text()
    assert bench.tokenizer.source.sha256 in QApplication.clipboard().text()
    table = bench.facts.findChild(QTableView)
    with qtbot.waitSignal(bench.workspace.token_requested) as requested:
        qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(1, 1)).center())
    assert requested.args == [bench.tokenizer, 1]


def test_the_picker_stays_within_its_window(bench):
    bench.resize(740, 200)
    bench.layout().setAlignment(bench.more, Qt.AlignmentFlag.AlignRight)
    bench.settle()
    assert bench.search("", bench.more).geometry().right() <= bench.geometry().right()


def test_a_click_on_the_banner_leaves_the_focus_in_the_editor(host, window, qtbot):
    host.serve_model("openai-community/gpt2", BERT_FILES)
    button = window.findChild(BuiltInBanner).buttons["GPT-2"]
    qtbot.mouseClick(window.windowHandle(), LEFT, pos=button.mapTo(window, button.rect().center()))
    settle(window.workspace)
    assert window.workspace.tokenizer(Slot.A).name == "GPT-2"
    assert window.focusWidget().objectName() == "editor"
