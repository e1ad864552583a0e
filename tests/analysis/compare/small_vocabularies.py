"""Vocabularies that need no outside data."""

import string

import explorer


def ascii_wordpiece(folder):
    """Like BERT, with [CLS] and [SEP], but it knows only ASCII characters, so it loses other scripts."""
    characters = string.ascii_letters + string.digits + string.punctuation
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    return explorer.load(folder / "vocab.txt")
