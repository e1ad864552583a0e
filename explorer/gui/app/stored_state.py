"""The format of a window's stored state, and the migration of its earlier version."""

from pathlib import Path
from typing import Any

from explorer.base.storage import read_json, set_aside
from explorer.gui.state.workspace import VocabularySpec

VERSION = 2
_SHARED = {"options": dict, "selection": list, "preferences": dict}
_FIELDS = {1: {"vocabularies": dict, "extras": list}, 2: {"vocabularies": list, "colors": dict}}


def read_state(path: Path) -> dict[str, Any] | None:
    """The state in the present format, or None if there is none. It raises as `read_json` does."""
    state = read_json(path, version=VERSION, fields=_SHARED)
    if state is None:
        return None
    fields = _FIELDS.get(state["version"])
    if not fields or not all(isinstance(state.get(key), kind) for key, kind in fields.items()):
        raise set_aside(path)
    return _from_version_1(state) if state["version"] == 1 else state


def stored_origin(stored: object) -> VocabularySpec | None:
    match stored:
        case {"spec": str(spec), "pattern": str() | None as pattern}:
            return VocabularySpec(spec, pattern)
    return None


def _from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept A and B apart from the other vocabularies, and had no colours."""
    slots = state["vocabularies"]
    return state | {"vocabularies": [slots.get("A"), slots.get("B"), *state["extras"]], "colors": {}}
