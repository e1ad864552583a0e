"""The panel beside the editor: why the text splits as it does, and what would happen otherwise."""

from explorer.gui.inspector.panel import Inspector

__all__ = ["Inspector"]
