"""How large text and tokens are drawn: one setting for the editors, the steps and the trees."""

from explorer.gui.state.workspace import Workspace

ZOOM = "editor.zoom"
_STEPS = range(-4, 15)


def zoom(workspace: Workspace, steps: int) -> None:
    workspace.set_preference(ZOOM, _clamped(workspace.preference(ZOOM, 0) + steps))


def zoom_factor(workspace: Workspace) -> float:
    """1 at the actual size. It changes with `workspace.preferences_changed`."""
    return 1.1 ** _clamped(workspace.preference(ZOOM, 0))


def _clamped(step: int) -> int:
    return min(max(step, _STEPS[0]), _STEPS[-1])
