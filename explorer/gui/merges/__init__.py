"""The Merges tab: a vocabulary's merges or tokens, each with its tree."""

from explorer.gui.merges.tab import MergesTab

__all__ = ["MergesTab"]
