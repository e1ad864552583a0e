"""The Vocabulary tab: what is in a vocabulary, and how two differ."""
