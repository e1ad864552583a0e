"""Corrects the tokenizer entries of GGUF headers that Ollama wrote, as Ollama does when it loads them."""

from base64 import b64decode
from typing import Any

import numpy as np

from explorer.core.notes import CountNote
from explorer.formats.file_errors import damaged, quoted
from explorer.formats.json_fields import Fields

# Architectures whose split Ollama sets whatever the file says. Only Ollama spells their names this way.
_ALWAYS = {"gptoss": "gpt-4o", "glmocr": "chatglm-bpe", "glm4moelite": "glm4"}
# Architectures whose split Ollama sets if the file names none, or "default".
_IF_UNNAMED = {"mistral3": "tekken", "lfm2": "lfm2"}
_LLAMA3_TOKENS = {128006: "<|start_header_id|>", 128009: "<|eot_id|>"}


def corrected(fields: Fields, architecture: str) -> tuple[dict[str, Any], list[str]]:
    """The entries under tokenizer.ggml that must change, and a note on each change that bears on the ids."""
    changes: dict[str, Any] = {}
    model, pre = fields.get("model", str), fields.get("pre", str, "")
    if model == "llama" and "gemma4" in (pre, architecture) and "merges" in fields:
        changes["model"] = "gemma4"
    elif model == "gpt2" and architecture == "gemma3n":
        changes["model"] = "llama"
    elif model == "gpt2" and (right := _right_split(fields, architecture, pre)) != pre:
        changes["pre"] = right
    notes: list[str] = [
        CountNote(
            f"The file gives its {'split' if key == 'pre' else 'tokenizer model'} as "
            f"{quoted(fields.get(key, str, '') or 'default')}, which is wrong for this model. "
            f"{quoted(value)} is used, as in Ollama; llama.cpp would give other ids."
        )
        for key, value in changes.items()
    ]
    if isinstance(charsmap := fields.values.get("precompiled_charsmap"), list):  # base64, a letter an item
        try:
            changes["precompiled_charsmap"] = np.frombuffer(b64decode("".join(charsmap)), np.uint8)
        except ValueError as error:
            raise damaged(f"{fields.place('precompiled_charsmap')} is neither bytes nor base64") from error
    return changes, notes


def _right_split(fields: Fields, architecture: str, pre: str) -> str:
    if pre in ("", "default"):
        tokens = fields.get("tokens", list)
        if architecture == "llama" and all(tokens[id : id + 1] == [t] for id, t in _LLAMA3_TOKENS.items()):
            return "llama-bpe"
        pre = _IF_UNNAMED.get(architecture, pre)
    return _ALWAYS.get(architecture, pre)
