"""Widgets that choose, open and describe a vocabulary. Loaded at launch, so it imports nothing heavy."""

from explorer.gui.picker.banner import FirstLaunchBanner
from explorer.gui.picker.buttons import VocabularyButton, VocabularyChooser
from explorer.gui.picker.facts import FactsPanel
from explorer.gui.picker.vocabulary_opener import open_vocabulary

__all__ = ["FactsPanel", "FirstLaunchBanner", "VocabularyButton", "VocabularyChooser", "open_vocabulary"]
