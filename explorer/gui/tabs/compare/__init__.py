"""The Compare tab: the text under A and B, and the views of a whole workload."""

from explorer.gui.tabs.compare.tab import CompareTab

__all__ = ["CompareTab"]
