"""Generates model folders with varied side files, and asks transformers' AutoTokenizer for their ids.

`python -m tests.formats.model_folders FOLDER` writes the ids of every folder in FOLDER to standard output. It
imports nothing of ours, so it can run under another version of transformers.
"""

import json
import sys
import warnings
from pathlib import Path

TEXTS = (
    "The lowest Café",
    "Newest 雨です 1234, wide",
    " low  er",
    "low<s>low </s> end</s>y",
    "a<|pad|>b <|pad|> <extra> <EXTRA> the<new>end <new> low",
    "the <mask> [MASK] [SEP] <|endoftext|>low <extra_id_0> end",
)


def auto_tokenizer_ids(folder):
    """Each text's ids, without and with start and end tokens."""
    from transformers import AutoTokenizer

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    return [[tokenizer.encode(text, add_special_tokens=add) for text in TEXTS] for add in (False, True)]


def side_files(rng, name, settings, size):
    """Random side files for the class `name`, whose main file has `size` ids."""

    def token(content, special=True):
        flags = {flag: rng.random() < 0.25 for flag in ("lstrip", "rstrip", "normalized")}
        return {"content": content, "single_word": False, "special": special, **flags}

    config = {key: rng.choice(values) for key, values in settings.items() if rng.random() < 0.6}
    config["tokenizer_class"] = name
    files = {"tokenizer_config.json": config}
    if rng.random() < 0.4:
        config["pad_token"] = "<|pad|>"
    if rng.random() < 0.3 and name != "T5Tokenizer":
        config["additional_special_tokens"] = ["<extra>"]
    first = size + config.get("extra_ids", 100) * (name == "T5Tokenizer") * ("extra_ids" in settings)
    if rng.random() < 0.4:
        config["added_tokens_decoder"] = {first: token("<new>", special=rng.random() < 0.5)}
        if rng.random() < 0.5:  # the main file may have this token, with another id and other flags
            config["added_tokens_decoder"][first + 5] = token(rng.choice(["</s>", "<|endoftext|>", "[SEP]"]))
    elif rng.random() < 0.4:
        files["added_tokens.json"] = {"<new>": first}
    if rng.random() < 0.3:
        files["special_tokens_map.json"] = {"pad_token": rng.choice(["<extra>", token("<|pad|>")])}
    return {name: json.dumps(content).encode() for name, content in files.items()}


if __name__ == "__main__":
    results = {}
    for each in sorted(Path(sys.argv[1]).iterdir()):
        try:
            results[each.name] = auto_tokenizer_ids(each)
        except Exception as error:  # a version may refuse a folder that another opens
            results[each.name] = repr(error)
    json.dump(results, sys.stdout)
