"""Widgets that choose and open vocabularies. Loaded at launch, so it imports nothing heavy."""

from explorer.gui.picker.banner import BuiltInBanner
from explorer.gui.picker.bar import VocabularyBar, VocabularyButton
from explorer.gui.picker.buttons import VocabularyChooser
from explorer.gui.picker.vocabulary_opener import open_vocabulary

__all__ = ["BuiltInBanner", "VocabularyBar", "VocabularyButton", "VocabularyChooser", "open_vocabulary"]
