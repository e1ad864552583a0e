"""The Before and After view: the user's text against its pinned version, or one file against another."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from explorer.base.limits import EDITOR_BYTES
from explorer.base.progress import Progress
from explorer.base.textfile import guess_warning
from explorer.core.text import Text
from explorer.gui.state.versions import KeptText, Pin
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.compare.version_pair import VersionPair
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.message import empty_state
from explorer.gui.widgets.progress import TaskProgress

_TOPIC = "compared files"


class BeforeAfter(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._pin = workspace, Pin.of(workspace)
        self._files = KeptText(workspace, self), KeptText(workspace, self)
        self.task = workspace.worker.task(self)
        self.task.failed.connect(lambda error: workspace.notify(str(error), "error", _TOPIC))
        self.pinned = VersionPair(workspace, self._pin, workspace)
        self.files = VersionPair(workspace, *self._files)
        self._empty = empty_state(
            "Pin your text, then edit it: both versions appear here, with the cost of each change.\n"
            "Or compare two files."
        )
        self._stack = QStackedWidget()
        for page in (self._empty, self.pinned, self.files):
            self._stack.addWidget(page)

        def command(
            title: str, menu: str, run: Callable[[], object], help: str, keys: str | None = None
        ) -> QWidget:
            menu_action(self, menu, title, run, keys)
            return button(title, lambda: run(), help=help)

        self.pin_button = command(
            "Pin Text",
            "Edit",
            self._pin.pin_text,
            "Make your text, as it is now, the Before version",
            "Ctrl+B",
        )
        pin_file = command("Pin a File…", "File", self._ask_one, "Compare your text with a file")
        two_files = command("Compare Two Files…", "File", self._ask_two, "Your own text is not touched")
        self.restore_button = command(
            "Restore Pinned Text", "Edit", self._restore, "Replace your text with it. Undo takes that back."
        )
        self.close_button = button("", self._close)
        self.close_button.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Close Files") + 2 * theme.MARGIN
        )
        buttons = self.pin_button, pin_file, self.restore_button, two_files, self.close_button
        self.controls = holding(row(*buttons))  # for the tab to place
        column((self._stack, 1), TaskProgress(self.task, "Opening"), on=self, margin=theme.MARGIN)
        self._pin.changed.connect(self._close_files)
        self._arrange()

    def open_files(self, before: Path, after: Path | None = None) -> None:
        """Compare two files; or pin one, to compare the user's text with it."""
        paths, sides = ([before, after], self._files) if after else ([before], (self._pin,))
        names = [path.name for path in paths]
        if len(set(names)) < len(names):
            names = [str(Path(path.parent.name, path.name)) for path in paths]

        def show(contents: list[tuple[Text, str]]) -> None:
            for side, name, (text, note) in zip(sides, names, contents, strict=True):
                side.keep(text, name, note)
            self._arrange()

        self._workspace.notify("", topic=_TOPIC)
        self.task.start(lambda progress: [_read(path, progress) for path in paths], show)

    def _ask_one(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose the Earlier Version of Your Text")[0]:
            self.open_files(Path(name))

    def _ask_two(self) -> None:
        before = QFileDialog.getOpenFileName(self, "Choose the Before File")[0]
        folder = str(Path(before).parent)
        if before and (after := QFileDialog.getOpenFileName(self, "Choose the After File", folder)[0]):
            self.open_files(Path(before), Path(after))

    def _restore(self) -> None:
        workspace = self._workspace
        if self._stack.currentWidget() is self.pinned and workspace.replace(
            0, workspace.text.size, self._pin.text
        ):
            workspace.show_stretch(0, 0)

    def _close(self) -> None:
        if self._files[0].name:
            self._close_files()
        else:
            self._pin.drop()

    def _close_files(self) -> None:
        for side in self._files:
            side.drop()
        self._arrange()

    def _arrange(self) -> None:
        page = self.files if self._files[0].name else self.pinned if self._pin.name else self._empty
        self._stack.setCurrentWidget(page)
        self.setFocusProxy(page)
        self.restore_button.setEnabled(page is self.pinned)
        self.close_button.setEnabled(page is not self._empty)
        self.close_button.setText("Close Files" if page is self.files else "Unpin")


def _read(path: Path, progress: Progress) -> tuple[Text, str]:
    """A file's text, and what must be said about how it was read."""
    from explorer.corpus.one_text import read_one_text

    file, notes = read_one_text(path, limit=EDITOR_BYTES, progress=progress)
    guess = [] if file.certain else [guess_warning(path.name, file.charset)]
    return Text.of(file.text.encode()), " ".join([*notes, *guess])
