"""Comparisons of encodings, texts, corpora and languages."""
