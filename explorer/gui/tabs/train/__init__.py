"""The Train tab: train, extend or prune a vocabulary, follow its steps, choose a size, and save it."""

from explorer.gui.tabs.train.tab import TrainTab

__all__ = ["TrainTab"]
