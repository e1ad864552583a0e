"""Which format a file is in, told by its content; and what it is instead when it is in none."""

import re
from dataclasses import replace
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.formats import (
    codes,
    gguf,
    jsonfile,
    ranks,
    sentencepiece_model,
    tekken,
    tokenizer_json,
    vocab_merges,
    vocab_txt,
)
from explorer.formats.config import Config
from explorer.formats.files import VocabularyFile, blaming
from explorer.formats.folder import main_file, vocab_name
from explorer.formats.jsonfile import Fields
from explorer.formats.request import Request

_HEAD_BYTES = 4096
# The side files beside these settle their pipeline.
_INCOMPLETE_FILES = ("vocab.json", "merges.txt", "vocab.txt")
_OPEN_INSTEAD = "Open the model's tokenizer.json, or its folder."
_FETCH_AGAIN = "Copy or download it again."
_MISTAKES = {
    rb"(?i)\s*<(?:!doctype html|html|head|body|\?xml|!--)": (
        "it is a web page, perhaps a sign-in or error page, and not a vocabulary. Download the raw file, "
        "signed in if the model is gated."
    ),
    rb"version https://git-lfs": "it is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
    rb"Access to model |Invalid (?:username|credentials)|(?:Entry|Repository) not found|40[134]: ": (
        "it holds a server's error message. Check the address, and sign in if the model is gated."
    ),
    rb"PK\x03\x04": f"it is a zip archive or PyTorch weights, not a vocabulary. {_OPEN_INSTEAD}",
    rb'(?s).{4}\0{4}\{"': f"it holds a model's weights (safetensors), not a vocabulary. {_OPEN_INSTEAD}",
    rb"\x80[\x02-\x05]": f"it is a Python pickle, which could run code if opened. {_OPEN_INSTEAD}",
    rb"lmgg|fmgg|tjgg": "it is in GGML, the format before GGUF. Get the model as GGUF.",
    rb"\0{16}": f"it starts with zeros, as an unfinished download does. {_FETCH_AGAIN}",
    rb'"?bpe_simple_vocab': f"it holds CLIP's merges, whose clean-up is not implemented. {_OPEN_INSTEAD}",
    rb"<unk>\t0\r?\n": "it is SentencePiece's listing of its pieces. Open the .model file beside it.",
}
_SIDE_FILES = {
    "a model's config.json": ("architectures", "model_type"),
    "a tokenizer_config.json": (
        "tokenizer_class",
        "added_tokens_decoder",
        "model_max_length",
        "do_lower_case",
    ),
    "a list of special tokens": ("bos_token", "eos_token", "unk_token", "additional_special_tokens"),
    "a model's settings": ("transformers_version", "weight_map", "hidden_size"),
}


def read_path(path: Path, request: Request) -> Tokenizer:
    request.progress(0, 0)
    with blaming(path):
        in_folder = path.is_dir()
        if in_folder:
            path, request = main_file(path), replace(request, name=request.name or path.resolve().name)
    with blaming(path):
        if path.is_file():
            with path.open("rb") as stream:
                head = stream.read(_HEAD_BYTES)
            if head.startswith(gguf.MAGIC):
                return gguf.read(path, request)
            _refuse_mistakes(head)
        file = VocabularyFile.open(path)
        if not (in_folder or path.name in _INCOMPLETE_FILES):
            return _read_file(file, request)
        config = Config.of(path.parent)
        tokenizer = _read_file(file, replace(request, config=config))
        return config.applied_to(
            tokenizer, complete=tokenizer.source.format.startswith(tokenizer_json.FORMAT)
        )


def _refuse_mistakes(head: bytes) -> None:
    """The start of a file is enough to tell these, however large it is."""
    for signature, cause in _MISTAKES.items():
        if re.match(signature, head):
            raise ExplorerError(cause)


def _read_file(file: VocabularyFile, request: Request) -> Tokenizer:
    data = file.data
    head = data[:_HEAD_BYTES]
    _refuse_mistakes(head)
    if sentencepiece_model.recognises(head):
        return sentencepiece_model.read(file, request)
    if not data.strip():
        raise ExplorerError(f"it is empty. {_FETCH_AGAIN}")
    if ranks.FIRST_LINE.match(head):
        return ranks.read(file, request)
    if codes.FIRST_LINE.match(head.decode(errors="replace")):
        return _read_merge_list(file, request)
    if re.match(rb'\s*(?:\{\s*(?:["}]|\Z)|\[\s*["{\[\]\d])', head):
        return _read_json(file, request)
    if b"\0" not in head and (vocab_txt.UNKNOWN_LINE.search(data) or request.config.roles.get("unk_token")):
        return vocab_txt.read(file, request)
    if file.path.name == "vocab.txt" and not request.config.family:
        raise ExplorerError(
            "it has no [UNK] line, so it is incomplete or not BERT's. Open the model's folder."
        )
    raise ExplorerError(
        "it is in no vocabulary format known here. Open a tokenizer.json, a .tiktoken, .model or .gguf file, "
        "tekken.json, vocab.json, vocab.txt, subword-nmt codes or a model's folder."
    )


def _read_merge_list(file: VocabularyFile, request: Request) -> Tokenizer:
    """merges.txt and subword-nmt's codes look alike. The first has a vocab.json beside it."""
    partner = vocab_name(file.path.name)
    if partner and (path := file.path.with_name(partner)).exists():
        with blaming(path):
            return _read_json(VocabularyFile.open(path), request)
    if partner or (codes.END.encode() not in file.data and "Ġ".encode() in file.data):
        raise ExplorerError(
            "it gives merges but no ids. Put its vocab.json in the same folder, and open that."
        )
    return codes.read(file, request)


def _read_json(file: VocabularyFile, request: Request) -> Tokenizer:
    content = jsonfile.parse(file.data, request.progress)
    values = content if isinstance(content, dict) else {}
    if isinstance(values.get("model"), dict) and {"vocab", "type"} & values["model"].keys():
        return tokenizer_json.read(file, request, Fields(values))
    if isinstance(values.get("config"), dict) and isinstance(values.get("vocab"), list):
        return tekken.read(file, request, Fields(values))
    if 2 * sum(type(id) is int for id in values.values()) > len(values) and not _settings_of(values):
        return vocab_merges.read(file, request, Fields(values))
    if isinstance(values.get("error"), str):
        raise ExplorerError("it holds a server's error message, not a vocabulary. Download the file again.")
    raise ExplorerError(f"it is {_settings_of(values) or 'JSON'} and holds no vocabulary. {_OPEN_INSTEAD}")


def _settings_of(values: dict[str, object]) -> str | None:
    """A vocabulary may have a token "architectures" too, but it has hundreds more."""
    if len(values) < 256:
        return next((name for name, keys in _SIDE_FILES.items() if any(key in values for key in keys)), None)
    return None
