"""The Vocabulary tab: what is in a vocabulary, what is wrong with it, and how two differ."""
