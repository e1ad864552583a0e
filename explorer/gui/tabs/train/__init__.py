"""The Train tab: learn or extend a vocabulary, watch it grow, choose a size, and keep it."""

from explorer.gui.tabs.train.tab import TrainTab

__all__ = ["TrainTab"]
