"""Random use of the real window. For a long run, set MONKEY_STEPS=5000 and any MONKEY_SEED."""

import gc
import os
import random
import sys

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel

import explorer
from explorer.gui.editor import Editor
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.tokens.samples import samples
from tests.gui.driving import CONTROL, holds_the_text, number, paste, settle

STEPS = int(os.environ.get("MONKEY_STEPS", "100"))
Key = Qt.Key
SHIFT, PLAIN = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.NoModifier
KEYS = [
    Key.Key_Left,
    Key.Key_Right,
    Key.Key_Up,
    Key.Key_Down,
    Key.Key_Home,
    Key.Key_End,
    Key.Key_Backspace,
    Key.Key_Delete,
    Key.Key_Return,
]
PASTES = [*samples().values(), "\r", "\ufeff", "\0", "z" * 9000, "雨 " * 2500, "\n" * 40, "  "]


class Monkey:
    def __init__(self, qtbot, window, seed):
        self.qtbot, self.window, self.workspace, self.rng = (
            qtbot,
            window,
            window.workspace,
            random.Random(seed),
        )
        specs = ["builtin-english", "builtin-multilingual", "bytes", "characters"]
        self.vocabularies = [explorer.load(spec) for spec in specs]
        self.vocabularies.append(self.vocabularies[0].truncated(100))

    def editors(self):
        return [editor for editor in self.window.findChildren(Editor) if editor.isVisible()]

    def step(self):
        rng, editors = self.rng, self.editors()
        if not editors or rng.random() < 0.12:
            rng.choice([self.switch_tab, self.switch_tab, self.switch_vocabulary, self.switch_option])()
        else:
            rng.choice([self.type, self.type, self.press, self.press, self.paste, self.click, self.command])(
                rng.choice(editors)
            )
        if rng.random() < 0.5:
            QApplication.processEvents()

    def switch_tab(self):
        self.window.show_tab(self.rng.choice(["Tokens", "Tokens", "Compare", "Compare", "Merges", "Train"]))

    def switch_vocabulary(self):
        self.workspace.set_vocabulary(self.rng.choice(list(Slot)), self.rng.choice(self.vocabularies))

    def switch_option(self):
        self.rng.choice(self.window.tokens.option_actions + self.window.tokens.view_actions).toggle()

    def type(self, editor):
        self.qtbot.keyClicks(editor, self.rng.choice(["a", " the", "'s", "12", "  ", "."]))

    def press(self, editor):
        self.qtbot.keyClick(editor, self.rng.choice(KEYS), self.rng.choice([PLAIN, PLAIN, SHIFT, CONTROL]))

    def command(self, editor):
        self.qtbot.keyClick(
            editor, self.rng.choice([Key.Key_Z, Key.Key_Z, Key.Key_Y, Key.Key_A, Key.Key_X]), CONTROL
        )

    def click(self, editor):
        point = QPoint(self.rng.randrange(editor.width()), self.rng.randrange(editor.height()))
        self.qtbot.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=point)
        if self.rng.random() < 0.3:
            self.window.tokens.ids.pick(self.rng.randrange(40))

    def paste(self, editor):
        if self.workspace.text.size > 30_000:
            editor.selectAll()
        before, text = self.workspace.text.string(), self.rng.choice(PASTES)
        selected = editor.selected_text()
        paste(editor, text)
        assert len(self.workspace.text.string()) == len(before) - len(selected) + len(text)

    def check(self, settled):
        """A count is right whenever it is shown, and shown once the window has settled."""
        workspace = self.workspace
        for name, slot in (("tokenCount", Slot.A), ("compareCountA", Slot.A), ("compareCountB", Slot.B)):
            label = self.window.findChild(QLabel, name)
            if label.isVisible() and (settled or number(label) is not None):
                fresh = workspace.tokenizer(slot).encode(workspace.text.string(), **vars(workspace.options))
                assert number(label) == len(fresh)
        assert not settled or all(map(holds_the_text, self.editors()))

    def footprint(self):
        """Python blocks and Qt objects, with the window in one known state."""
        self.workspace.set_text("rest")
        self.workspace.document.forget_history()
        self.window.show_tab("Tokens")
        settle(self.workspace)
        gc.collect()
        return sys.getallocatedblocks(), len(self.window.findChildren(QObject))


def test_counts_stay_exact_and_memory_level(qtbot, window):
    monkey, footprints = Monkey(qtbot, window, int(os.environ.get("MONKEY_SEED", "0"))), []
    for title in ("Merges", "Compare", "Train"):
        window.view(title)
    for step in range(1, STEPS + 1):
        monkey.step()
        monkey.check(settled=False)
        if step % 10 == 0:
            settle(window.workspace)
            monkey.check(settled=True)
        if step in (STEPS // 2, STEPS):
            footprints.append(monkey.footprint())
    print("Python blocks and Qt objects, half-way and at the end:", footprints)
    (blocks, objects), (later_blocks, later_objects) = footprints
    assert later_blocks < 1.25 * blocks and later_objects < 1.25 * objects
