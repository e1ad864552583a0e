"""What is in a vocabulary, what is wrong with it, and how a model and a corpus use it."""
