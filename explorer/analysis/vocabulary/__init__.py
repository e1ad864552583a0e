"""What is in a vocabulary, and how two vocabularies differ."""
