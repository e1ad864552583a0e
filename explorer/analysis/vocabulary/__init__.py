"""What is in a vocabulary, what is wrong with it, and how two vocabularies differ."""
