"""The Merges tab: a vocabulary's merges or tokens, each with its tree."""

from explorer.gui.tabs.merges.tab import MergesTab

__all__ = ["MergesTab"]
