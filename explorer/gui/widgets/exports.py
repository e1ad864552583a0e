"""Writes a file off the GUI thread, with progress and Cancel, and says in the status line how that ended."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from explorer.base.progress import Progress
from explorer.gui.widgets.actions import ask_save_path
from explorer.gui.widgets.progress import TaskProgress

if TYPE_CHECKING:
    from explorer.base.report import Table
    from explorer.gui.state.workspace import Workspace


def start_saving(
    owner: QWidget, workspace: "Workspace", path: Path, write: Callable[[Progress], object]
) -> None:
    """Each file gets a task of its own, so that nothing the user does next cancels it."""
    task = workspace.worker.task(owner)
    TaskProgress(task, f"Saving {path.name}").setParent(owner)
    task.start(
        write,
        lambda _: workspace.notify(f"Saved {path.name}."),
        lambda error: workspace.notify(str(error), "error"),
    )
    task.busy_changed.connect(task.deleteLater)


def ask_csv(owner: QWidget, workspace: "Workspace", name: str, build: "Callable[[], Table]") -> None:
    """Ask where to save the table that `build()` makes off the GUI thread."""
    if path := ask_save_path(owner, "Export as CSV", f"{name}.csv", "CSV (*.csv)"):
        start_saving(owner, workspace, path, lambda progress: build().save_csv(path, progress))
