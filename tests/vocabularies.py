"""Real vocabularies by short name, each with the library that owns its format.

Nothing here is in the repository. A test that needs a file which is absent skips, with the reason.
"""

import base64
import hashlib
import importlib.util
import json
import os
import tempfile
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from unittest import mock

import pytest

from explorer import formats

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Entry:
    owner: str  # the library whose ids are right
    place: str  # "shared", a package's name, or a Hub id
    file: str
    encoding: str | None = None  # tiktoken's name for it


def _openai(encoding, file=None):
    return Entry("tiktoken", "shared", f"openai/{file or encoding}.tiktoken", encoding)


def _hub(repository):
    return Entry("tokenizers", repository, "tokenizer.json")


def _mistral(file):
    return Entry("tekken" if "tekken" in file else "sentencepiece", "mistral_common", f"data/{file}")


ENTRIES = {
    "r50k": _openai("r50k_base"),
    "p50k": _openai("p50k_base"),
    "p50k_edit": _openai("p50k_edit", "p50k_base"),
    "cl100k": _openai("cl100k_base"),
    "o200k": _openai("o200k_base"),
    "o200k_harmony": _openai("o200k_harmony", "o200k_base"),
    "llama3": Entry("meta", "llama_models", "llama3/tokenizer.model"),
    "llama4": Entry("meta", "llama_models", "llama4/tokenizer.model"),
    "gpt2": _hub("openai-community/gpt2"),
    "roberta": _hub("FacebookAI/roberta-base"),
    "whisper": _hub("openai/whisper-tiny"),
    "smollm2": _hub("HuggingFaceTB/SmolLM2-135M-Instruct"),
    "bert": _hub("google-bert/bert-base-uncased"),
    "mbert": _hub("google-bert/bert-base-multilingual-cased"),
    "minilm": _hub("sentence-transformers/all-MiniLM-L6-v2"),
    "t5": _hub("google-t5/t5-small"),
    "xlmr": _hub("FacebookAI/xlm-roberta-base"),
    "neox": Entry("tokenizers", "shared", "tokenizer-json/olmo-neox.json"),
    "deepseek": Entry("tokenizers", "shared", "tokenizer-json/deepseek-v4.json"),
    **{
        f"{name}-2.0": Entry("tokenizers 1.0", "shared", f"tokenizer-json/{name}-format-2.0.json")
        for name in ("smollm2", "t5", "bert")
    },
    "t5-spm": Entry("sentencepiece", "google-t5/t5-small", "spiece.model"),
    "xlmr-spm": Entry("sentencepiece", "FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
    "mistral-v1": _mistral("tokenizer.model.v1"),
    "mistral-v2": _mistral("mistral_instruct_tokenizer_240216.model.v2"),
    "mistral-v3": _mistral("mistral_instruct_tokenizer_240323.model.v3"),
    "mistral-v7": _mistral("mistral_instruct_tokenizer_241114.model.v7"),
    "mistral-v7m1": _mistral("mistral_instruct_tokenizer_241114.model.v7m1"),
    "tekken": _mistral("tekken_240911.json"),
    "tekken-240718": _mistral("tekken_240718.json"),
    "codes": Entry("subword-nmt", "shared", "subword-nmt/bpe.ref"),
    **{
        f"gguf-{name}": Entry("llama.cpp", "shared", f"gguf/ggml-vocab-{name}.gguf")
        for name in ("bert-bge", "gemma-4", "gpt-2", "llama-bpe", "llama-spm", "qwen2", "starcoder")
    },
}


def owned_by(*owners):
    return [name for name, entry in ENTRIES.items() if entry.owner in owners]


def shared(relative):
    """A file or folder under shared/data."""
    found = SHARED / "data" / relative
    if not found.exists():
        pytest.skip(f"the shared test data has no {relative}; it is looked for in {SHARED}")
    return found


@cache
def udhr():
    """The Universal Declaration of Human Rights, by language code."""
    return {file.stem: file.read_bytes().decode() for file in sorted(shared("udhr").glob("*.txt"))}


@cache
def hub_file(repository, file):
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, file), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:  # offline, refused and missing are many types, from several libraries
        pytest.skip(f"{file} of {repository} could not be fetched: {type(error).__name__}")


def path(name):
    """The file. For a Hub model, see also `folder`."""
    entry = ENTRIES[name]
    if entry.place == "shared":
        return shared(entry.file)
    if "/" in entry.place:
        return hub_file(entry.place, entry.file)
    package = importlib.util.find_spec(
        entry.place
    )  # its dependencies are not installed, so it is not imported
    if package is None:
        pytest.skip(f"the package {entry.place} is not installed; `python3 build.py test` installs it")
    return Path(package.submodule_search_locations[0]) / entry.file


def folder(name):
    """A Hub model's folder, with its tokenizer.json and tokenizer_config.json."""
    hub_file(ENTRIES[name].place, "tokenizer_config.json")
    return path(name).parent


@cache
def ours(name):
    """Our Tokenizer. A Hub model's comes from its folder, so it has its roles and chat template."""
    entry = ENTRIES[name]
    in_folder = "/" in entry.place and entry.file == "tokenizer.json"
    return formats.read(folder(name) if in_folder else path(name), name=entry.encoding or name)


@cache
def library(name):
    """The owning library's own object: a tiktoken Encoding, a tokenizers Tokenizer, and so on."""
    return _LIBRARIES[ENTRIES[name].owner](name)


def reference(name):
    """`encode(text, *, parse_special=True, add_special=False) -> list[int]`, by the owning library.

    A format 2.0 file is judged by its 1.0 original, as the two releases of tokenizers cannot share a process.
    """
    name = name.removesuffix("-2.0")
    return partial(_ENCODERS[ENTRIES[name].owner], library(name))


def reference_decode(name, ids):
    owner, theirs = ENTRIES[name].owner, library(name)
    return theirs.decode(ids, skip_special_tokens=False) if owner == "tokenizers" else theirs.decode(ids)


def load_ranks(file):
    """Read as tiktoken does, but without leaving a copy in its cache."""
    from tiktoken.load import load_tiktoken_bpe

    with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=""):
        return load_tiktoken_bpe(str(file))


def _tiktoken(name):
    import tiktoken
    from tiktoken_ext import openai_public

    file = path(name)
    address = f"https://openaipublic.blob.core.windows.net/encodings/{file.name}"
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=scratch):
        (Path(scratch) / hashlib.sha1(address.encode()).hexdigest()).write_bytes(file.read_bytes())
        return tiktoken.Encoding(**getattr(openai_public, ENTRIES[name].encoding)())


def _meta(name):
    """Meta's own module gives the pattern and the special tokens. It is run without its package."""
    import sys
    from types import SimpleNamespace

    file = path(name)
    spec = importlib.util.spec_from_file_location(f"meta.{name}.tokenizer", file.with_suffix(".py"))
    module = importlib.util.module_from_spec(spec)
    loader = SimpleNamespace(load_bpe_file=load_ranks)
    stand_ins = {
        "meta": SimpleNamespace(),
        "meta.tokenizer_utils": loader,
        "llama_models.tokenizer_utils": loader,
    }
    sys.modules.update(stand_ins)
    try:
        spec.loader.exec_module(module)
    finally:
        for each in stand_ins:
            del sys.modules[each]
    return module.Tokenizer(file).model


def _tekken(name):
    """mistral-common hands the entries to tiktoken, and adds the number of control tokens to each rank."""
    import tiktoken

    content = json.loads(path(name).read_bytes())
    config = content["config"]
    first = config["default_num_special_tokens"]
    entries = content["vocab"][: config["default_vocab_size"] - first]
    ranks = {base64.b64decode(entry["token_bytes"]): entry["rank"] + first for entry in entries}
    return tiktoken.Encoding(name, pat_str=config["pattern"], mergeable_ranks=ranks, special_tokens={})


def _tokenizers(name):
    import tokenizers

    theirs = tokenizers.Tokenizer.from_file(str(path(name)))
    theirs.no_truncation()
    theirs.no_padding()
    return theirs


def _sentencepiece(name):
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_file=str(path(name)))


def _subword_nmt(name):
    from subword_nmt.apply_bpe import BPE

    with path(name).open(encoding="utf-8") as codes:
        return BPE(codes)


def encode_tiktoken(theirs, text, *, parse_special=True, add_special=False):
    # Building the set of allowed specials costs more than encoding a short text.
    if parse_special and "<|" in text:
        return theirs.encode(text, allowed_special="all")
    return theirs.encode_ordinary(text)


def _encode_meta(theirs, text, *, parse_special=True, add_special=False):
    start = [theirs.encode_single_token("<|begin_of_text|>")] if add_special else []
    return start + encode_tiktoken(theirs, text, parse_special=parse_special)


def _encode_tekken(theirs, text, *, parse_special=True, add_special=False):
    return [1] * add_special + theirs.encode_ordinary(text)


def encode_tokenizers(theirs, text, *, parse_special=True, add_special=False):
    theirs.encode_special_tokens = not parse_special
    return theirs.encode(text, add_special_tokens=add_special).ids


def _encode_sentencepiece(theirs, text, *, parse_special=True, add_special=False):
    """Mistral's models, the ones with byte pieces, get no end token."""
    has_bytes = theirs.is_byte(theirs.piece_to_id("<0x00>"))
    return theirs.encode(
        text, add_bos=add_special and theirs.bos_id() >= 0, add_eos=add_special and not has_bytes
    )


_LIBRARIES = {
    "tiktoken": _tiktoken,
    "meta": _meta,
    "tekken": _tekken,
    "tokenizers": _tokenizers,
    "sentencepiece": _sentencepiece,
    "subword-nmt": _subword_nmt,
}
_ENCODERS = {
    "tiktoken": encode_tiktoken,
    "meta": _encode_meta,
    "tekken": _encode_tekken,
    "tokenizers": encode_tokenizers,
    "sentencepiece": _encode_sentencepiece,
}
