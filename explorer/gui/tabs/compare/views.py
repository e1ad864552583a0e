"""The list of Compare's report views. Each is imported only when it is first shown.

A view emits `opened` with the title of the view to go to, as when it has put a text into the workspace.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from explorer.gui.state.workspace import Workspace


def _factory(module: str, view: str) -> "Callable[[Workspace], QWidget]":
    return lambda workspace: getattr(import_module(f"explorer.gui.tabs.{module}"), view)(workspace)


VIEWS = (
    ("Corpus", _factory("files.view", "CorpusView")),
    ("Languages", _factory("compare.languages", "LanguagesView")),
    ("Chat", _factory("chat.view", "ChatView")),
    ("Vocabularies", _factory("vocabulary.diff", "DiffView")),
)
