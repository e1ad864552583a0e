"""The window. This package is the only importer of Qt."""

from explorer.gui.app.application import create_window, run

__all__ = ["create_window", "run"]
