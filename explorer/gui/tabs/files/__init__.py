"""The Files tab: many documents under several vocabularies."""
