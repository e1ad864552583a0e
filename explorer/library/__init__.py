"""Where vocabularies come from: the catalogue, downloads, and those the user keeps."""

DEFAULTS = ("builtin-english", "builtin-multilingual")
"""A and B on first launch. They are here so that the window can appear before `loading` is imported."""
