"""Make the pictures in docs/images from the real window: `python docs/screenshots.py [NAME...]`.

A picture is a public function in a file of docs/scenes. It is given a `Stage`, sets the window up, and may
return the widget to photograph. `def compare_loss(stage)` becomes compare-loss.png.
"""

import inspect
import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

from PySide6.QtWidgets import QApplication  # noqa: E402

import explorer  # noqa: E402
from explorer.gui import create_window  # noqa: E402
from explorer.gui.state.workspace import Slot, VocabularySpec  # noqa: E402
from explorer.gui.widgets import theme  # noqa: E402
from explorer.gui.widgets.images import render, save_png  # noqa: E402
from explorer.library import DEFAULTS  # noqa: E402
from tests.gui.driving import settle  # noqa: E402


class Stage:
    """A new window of 1280 by 720, in the light theme."""

    def __init__(self, loaded):
        self._loaded = loaded
        self.window = create_window(DEFAULTS)
        self.workspace = self.window.workspace
        theme.apply("light")
        self.window.resize(1280, 720)
        self.window.show()
        while not self.window.started:
            self.settle()
        self.settle()

    def show(self, tab, text, *vocabularies):
        """Bring up a tab with this text under vocabularies A and B, and return its view."""
        for slot, spec in zip(Slot, vocabularies, strict=False):
            self.workspace.set_vocabulary(slot, self._loaded[spec], VocabularySpec(spec))
        self.workspace.set_text(text)
        self.window.show_tab(tab)
        self.settle()
        return self.window.view(tab)

    def select(self, words):
        """Put the caret at the end of the first place where the text has these words."""
        end = self.workspace.text.read().index(words.encode()) + len(words.encode())
        self.workspace.show_stretch(end, end)
        self.settle()

    def settle(self):
        """Some views wait for a gap in typing, so wait for one too."""
        for _ in range(2):
            settle(self.workspace)
            time.sleep(0.25)
        settle(self.workspace)


class Vocabularies(dict):
    """Loaded from the user's own folder, where downloads stay, while each window gets an empty one."""

    def __init__(self):
        self._home = os.environ.get("TOKENIZER_EXPLORER_HOME", "")

    def __missing__(self, spec):
        staged, os.environ["TOKENIZER_EXPLORER_HOME"] = os.environ["TOKENIZER_EXPLORER_HOME"], self._home
        self[spec] = explorer.load(spec)
        os.environ["TOKENIZER_EXPLORER_HOME"] = staged
        return self[spec]


def scenes():
    for path in sorted((DOCS / "scenes").glob("*.py")):
        for name, scene in runpy.run_path(str(path), run_name=path.stem).items():
            if inspect.isfunction(scene) and scene.__module__ == path.stem and not name.startswith("_"):
                yield name.replace("_", "-"), scene


def main(names):
    application, loaded = QApplication([]), Vocabularies()
    for name, scene in scenes():
        if names and name not in names:
            continue
        with tempfile.TemporaryDirectory() as home:
            os.environ["TOKENIZER_EXPLORER_HOME"] = home
            stage = Stage(loaded)
            subject = scene(stage) or stage.window
            stage.settle()
            save_png(render(subject), DOCS / "images" / f"{name}.png")
            stage.window.close()
        print(f"docs/images/{name}.png")
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
