"""The editor: a view of the workspace's exact text, with its tokens painted behind the visible lines."""

from explorer.gui.editor.editor import Editor

__all__ = ["Editor"]
