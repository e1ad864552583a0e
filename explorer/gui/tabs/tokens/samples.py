"""The sample texts in the File menu."""

import json

from explorer.base.storage import resource


def samples() -> dict[str, str]:
    """Each text by its title."""
    texts: dict[str, str] = json.loads(resource("samples.json").read_bytes())
    return texts
