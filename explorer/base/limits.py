"""Limits that several layers share. Each is well above real use; past one, the refusal is quick."""

MB = 1_000_000

TEXT_BYTES = 1_000 * MB
"""One text read into memory. Spans are 32-bit, and normalizing may lengthen a text."""

EDITOR_BYTES = 100 * MB
"""The text in the window."""

VOCABULARY_BYTES = 256 * MB
"""A vocabulary file, or the header of a GGUF file. The largest in use are about 35 MB."""

JSON_DEPTH = 100
"""How deeply a JSON file may nest."""


def describe_size(size: int) -> str:
    """Such as "512 bytes", "3.6 MB" or "100 MB"."""
    for unit, name in ((1_000 * MB, "GB"), (MB, "MB"), (1_000, "KB")):
        if size >= unit:
            return f"{size / unit:,.1f}".removesuffix(".0") + f" {name}"
    return f"{size} byte{'' if size == 1 else 's'}"
