"""The one pipeline: added tokens, normalizers, splitters, model, template."""
