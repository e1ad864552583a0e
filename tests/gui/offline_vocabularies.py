"""Vocabularies for tests of the window that need no download: the built-in ones, and small generated ones."""

import json
import string
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import explorer
from explorer.base.storage import resource
from explorer.core.baselines import BASELINES

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_LETTERS = string.ascii_letters + string.digits + string.punctuation


def _wordpiece():
    """Like BERT's: it lowers case, strips accents, and has no token for what is not ASCII."""
    tokens = ["[UNK]", "[CLS]", "[SEP]", *_LETTERS, *(f"##{each}" for each in _LETTERS), "cafe", "un"]
    made = Tokenizer(models.WordPiece({token: id for id, token in enumerate(tokens)}, unk_token="[UNK]"))
    made.normalizer, made.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    made.add_special_tokens(tokens[:3])
    return made


def _unigram():
    """Like T5's: it marks each word's start, ends with </s>, and has no token for what is not ASCII."""
    tokens = ["<unk>", "</s>", "▁", *_LETTERS, "▁the", "▁cat", "2048", "000"]
    made = Tokenizer(models.Unigram([(token, -5.0) for token in tokens], unk_id=0))
    made.pre_tokenizer = pre_tokenizers.Metaspace()
    made.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    made.add_special_tokens(tokens[:2])
    return made


def _chat():
    made = Tokenizer.from_file(str(resource("vocabularies/english.json")))
    made.add_special_tokens(["<|im_start|>", "<|im_end|>"])
    return made


def _reordered():
    """The English tokens, each with another id."""
    content = json.loads(resource("vocabularies/english.json").read_bytes())
    ids = content["model"]["vocab"]
    moved = [token for token in ids if token != "<|endoftext|>"]
    ids.update(zip(moved, [ids[token] for token in moved[1:] + moved[:1]], strict=True))
    return Tokenizer.from_str(json.dumps(content))


_GENERATED = {"wordpiece": _wordpiece, "unigram": _unigram, "chat": _chat, "reordered": _reordered}


@cache
def vocabulary(name):
    """One of `_GENERATED`, "english", "multilingual", or a baseline such as "bytes"."""
    if name in BASELINES:
        return BASELINES[name]()
    if name not in _GENERATED:
        return explorer.load(f"builtin-{name}")
    with tempfile.TemporaryDirectory() as folder:
        _GENERATED[name]().save(str(file := Path(folder, f"{name}.json")))
        loaded = explorer.load(file)
    return replace(loaded, chat_template=CHATML) if name == "chat" else loaded
