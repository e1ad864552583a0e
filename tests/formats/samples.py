"""Small vocabulary files in every format, made here: fixtures for the tests and seeds for the fuzzer."""

import base64
import gzip
import io
import json
import struct
import tempfile
from functools import cache
from pathlib import Path

import sentencepiece
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from explorer.core.byte_symbols import ALPHABET
from tests.strategies import tricky_texts

TEXT = "The lowest, newest and widest: 1234 café 雨です\n\n  <s>end</s>"
CORPUS = [*tricky_texts(300, seed=1), *["low lower newest widest the and end"] * 20]
PAIRS = [("l", "o"), ("lo", "w"), ("e", "s"), ("es", "t"), ("Ġ", "low"), ("Ġlow", "est")]
BYTE_TOKENS = [*ALPHABET, *(left + right for left, right in PAIRS)]
RANKED = [bytes([byte]) for byte in range(256)] + [b"lo", b"low", b"es", b"est", b" low", b" lowest"]
WORDPIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "low",
    "##est",
    "the",
    "#",
    "##e",
    ",",
    "cafe",
    "雨",
]


def rank_file(tokens=RANKED):
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))


def byte_level_json(**changes):
    vocab = {token: id for id, token in enumerate(BYTE_TOKENS)}
    tokenizer = Tokenizer(models.BPE(vocab, PAIRS))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<s>", "</s>"])
    return json.loads(tokenizer.to_str()) | changes


@cache
def trained_json(kind):
    """The text of a tokenizer.json with a model of this kind, and a pipeline that suits it."""
    common = {"vocab_size": 600, "special_tokens": ["<unk>", "<s>", "</s>"], "show_progress": False}
    if kind == "unigram":
        model, trainer = models.Unigram(), _trainer(kind, **common)
    elif kind in ("wordpiece", "wordlevel"):
        model = (models.WordPiece if kind == "wordpiece" else models.WordLevel)(unk_token="<unk>")
        trainer = _trainer(kind, **common)
    else:
        marks = {"suffix": {"end_of_word_suffix": "</w>"}, "prefix": {"continuing_subword_prefix": "##"}}.get(
            kind, {}
        )
        model = models.BPE(unk_token="<unk>", **marks)
        trainer = trainers.BpeTrainer(limit_alphabet=120, **common, **marks)
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    marked = kind in ("unigram", "characters")
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace() if marked else pre_tokenizers.Whitespace()
    tokenizer.decoder = (
        decoders.Metaspace()
        if marked
        else decoders.BPEDecoder()
        if kind == "suffix"
        else decoders.WordPiece()
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    tokenizer.train_from_iterator(CORPUS, trainer)
    return tokenizer.to_str()


@cache
def trained_bytes_json(kind):
    """The same for a byte-level model. It lacks the bytes that its training text lacks."""
    document = json.loads(trained_json(kind))
    tokenizer = Tokenizer.from_str(json.dumps(document | {"added_tokens": [], "normalizer": None}))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    tokenizer.train_from_iterator(
        CORPUS, _trainer(kind, special_tokens=["<unk>", "<s>", "</s>", "<｜a▁b｜>"])
    )
    return tokenizer.to_str()


def _trainer(kind, **options):
    options = {"vocab_size": 600, "show_progress": False} | options
    if kind == "unigram":
        return trainers.UnigramTrainer(unk_token="<unk>", **options)
    return (trainers.WordPieceTrainer if kind == "wordpiece" else trainers.WordLevelTrainer)(**options)


def falcon_json():
    """Steps before and after ByteLevel, as the first Falcon has them."""
    document = byte_level_json()
    steps = [
        {"type": "Punctuation", "behavior": "Contiguous"},
        document["pre_tokenizer"],
        {"type": "Digits", "individual_digits": False},
        {"type": "Split", "pattern": {"Regex": "[0-9][0-9][0-9]"}, "behavior": "Isolated", "invert": False},
    ]
    return document | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


BYTE_KINDS = ("unigram", "wordpiece", "wordlevel")
JSON_KINDS = ("wordlevel", "unigram", "wordpiece", "characters", "suffix", "prefix")


@cache
def sentencepiece_model(model_type="bpe", **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for text in CORPUS if "\0" not in text),
        model_writer=model,
        model_type=model_type,
        minloglevel=2,
        num_threads=1,
        **{"vocab_size": 700, "hard_vocab_limit": False, "normalization_rule_name": "identity"} | options,
    )
    return model.getvalue()


@cache
def denormalizing_model():
    """It spells "F" as "^f", and turns that back when it decodes."""
    with tempfile.TemporaryDirectory() as folder:
        there, back = Path(folder, "there.tsv"), Path(folder, "back.tsv")
        there.write_bytes(b"46\t5E 66\n")
        back.write_bytes(b"5E 66\t46\n")
        rules = {"normalization_rule_tsv": str(there), "denormalization_rule_tsv": str(back)}
        return sentencepiece_model(byte_fallback=True, **rules)


def tekken_json():
    vocab = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode()} for rank, token in enumerate(RANKED)
    ]
    config = {"pattern": r" ?\p{L}+|[\s\S]", "default_vocab_size": 265, "default_num_special_tokens": 4}
    specials = [{"rank": rank, "token_str": text} for rank, text in enumerate(["<unk>", "<s>", "[THINK]"])]
    return {"config": config, "vocab": vocab, "special_tokens": specials}


def _gguf_value(value):
    """Its type and its bytes. `bytes` is an array of u8."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, bytes):
        return 9, struct.pack("<IQ", 0, len(value)) + value
    if isinstance(value, list):
        items = [_gguf_value(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0] if items else 8, len(items)) + b"".join(
            data for _, data in items
        )
    kind, code = {bool: (7, "?"), int: (5, "i"), float: (6, "f")}[type(value)]
    return kind, struct.pack(f"<{code}", value)


def gguf(general=None, **fields):
    entries = (general or {}) | {f"tokenizer.ggml.{key}": value for key, value in fields.items()}
    data = b"GGUF" + struct.pack("<IQQ", 3, 0, len(entries))
    for key, value in entries.items():
        kind, payload = _gguf_value(value)
        kind = 4 if key.endswith("_token_id") and kind == 5 and value >= 0 else kind  # llama.cpp wants a u32
        data += _gguf_value(key)[1] + struct.pack("<I", kind) + payload
    return data


def byte_level_gguf(general=None, **changes):
    fields = {
        "model": "gpt2",
        "pre": "gpt-2",
        "tokens": [*BYTE_TOKENS, "<s>"],
        "bos_token_id": len(BYTE_TOKENS),
    }
    fields |= {"token_type": [1] * len(BYTE_TOKENS) + [3], "merges": [" ".join(pair) for pair in PAIRS]}
    return gguf(general, **fields | changes)


def sentencepiece_gguf(model, kind, **more):
    """As llama.cpp's converter writes a SentencePiece model."""
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model)
    ids = list(range(len(theirs)))
    types = [
        2 if theirs.is_unknown(i) else 3 if theirs.is_control(i) else 6 if theirs.is_byte(i) else 1
        for i in ids
    ]
    fields = {"tokens": theirs.id_to_piece(ids), "scores": theirs.get_score(ids), "token_type": types}
    return gguf(model=kind, unknown_token_id=theirs.unk_id(), **fields, **more)


def as_json(content):
    return json.dumps(content, ensure_ascii=False).encode()


def lines(items):
    return "".join(f"{item}\n" for item in items).encode()


def numbered(tokens):
    return {token: id for id, token in enumerate(tokens)}


def pair(tokens, merges):
    return {
        "vocab.json": as_json(numbered(tokens)),
        "merges.txt": lines(["#version: 0.2", *map(" ".join, merges)]),
    }


def marian():
    """vocab.json lacks some of source.spm's pieces, and has some of another language's."""
    model = sentencepiece_model("unigram")
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model)
    pieces = [
        piece for id, piece in enumerate(theirs.id_to_piece(list(range(len(theirs))))) if id > 2 and id % 9
    ]
    tokens = dict.fromkeys(["</s>", "<unk>", ">>fra<<", "▁lowe", "ᚠ", *reversed(pieces), "<pad>"])
    return {"vocab.json": as_json(numbered(tokens)), "source.spm": model, "target.spm": model}


@cache
def folders():
    """For each sample, its files by name. The first is the one to open; "" stands for the folder."""
    config = {
        "tokenizer_class": "GPT2Tokenizer",
        "added_tokens_decoder": {
            "262": {"content": "<s>", "special": True, "normalized": False},
            "263": {"content": "</s>", "special": True},
        },
        "eos_token": "</s>",
        "unk_token": None,
        "bos_token": {"content": "<s>"},
        "add_bos_token": True,
        "chat_template": [{"name": "default", "template": "{{ messages }}"}],
    }
    gpt2 = pair(BYTE_TOKENS, PAIRS)
    symbols = sorted(ALPHABET)
    clip = [*symbols, *(f"{symbol}</w>" for symbol in symbols), "at</w>", "lo", "low</w>"]
    kimi = {"tokenizer_class": "TikTokenTokenizer", "added_tokens_decoder": {"262": {"content": "[BOS]"}}}
    side = {
        "tokenizer_config.json": as_json(config),
        "added_tokens.json": as_json({"<s>": 262, "</s>": 263}),
        "special_tokens_map.json": as_json({"eos_token": "</s>", "additional_special_tokens": ["<s>"]}),
    }
    split = {"type": "Split", "pattern": {"Regex": {"pattern": r" ?\p{L}+", "syntax": "fancy_regex"}}}
    second = byte_level_json(version="2.0", pre_tokenizer=split, piece_normalizer={"type": "PrefixSpace"})
    second["model"]["byte_level"] = True
    second["post_processor"] = {"type": "TemplateProcessing", "single": [{"ids": [262]}, {"seq": "A"}]}
    bert = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "▁low", "est", "▁the"]
    gemma = ["<bos>", "▁", "l", "o", "lo", "▁lo", *(f"<0x{byte:02X}>" for byte in range(256))]
    return {
        "ranks": {"own.tiktoken": rank_file()},
        "compressed": {"own.tiktoken.gz": gzip.compress(rank_file(), mtime=0)},
        "byte-level": {"tokenizer.json": as_json(byte_level_json())},
        "format 2.0": {"tokenizer.json": as_json(second)},
        **{kind: {"tokenizer.json": trained_json(kind).encode()} for kind in JSON_KINDS},
        **{
            f"byte-level {kind}": {"tokenizer.json": trained_bytes_json(kind).encode()} for kind in BYTE_KINDS
        },
        "falcon": {"tokenizer.json": as_json(falcon_json())},
        "pair": gpt2,
        "folder": {"": b"", **gpt2, **side},
        "clip": pair(
            [*clip, "<|startoftext|>", "<|endoftext|>"], [("a", "t</w>"), ("l", "o"), ("lo", "w</w>")]
        ),
        "metaspace pair": pair(["<unk>", *"▁lowest", "lo", "▁lo"], [("l", "o"), ("▁", "lo")]),
        "marian": marian(),
        "kimi": {"tiktoken.model": rank_file(), "tokenizer_config.json": as_json(kimi)},
        "minbpe": {"own.model": lines(["minbpe v1", r" ?\p{L}+|[\s\S]", 1, "<s> 300", "108 111", "256 119"])},
        "contradicting": {"": b"", "tokenizer.json": as_json(byte_level_json()), **gpt2, **side},
        "vocab.txt": {"vocab.txt": lines(WORDPIECES)},
        "codes": {"own.codes": lines(["#version: 0.2", "l o", "lo w", "e s", "es t</w>"])},
        "codes 0.1": {"own.codes": lines(["l o", "lo w", "low </w>"])},
        "tekken": {"tekken.json": as_json(tekken_json())},
        "spm bpe": {"own.model": sentencepiece_model(byte_fallback=True)},
        "spm unigram": {"own.model": sentencepiece_model("unigram", user_defined_symbols="<sep>")},
        "spm charsmap": {"own.model": sentencepiece_model("unigram", normalization_rule_name="nmt_nfkc")},
        "spm denormalizer": {"own.model": denormalizing_model()},
        "gguf default": {"own.gguf": byte_level_gguf(pre="default")},
        "gguf ollama": {"own.gguf": gguf(model="llama", pre="gemma4", tokens=gemma, merges=["l o", "▁ lo"])},
        "gguf gpt2": {"own.gguf": byte_level_gguf({"general.name": "own", "nested": [[1], [2]]})},
        "gguf llama": {"own.gguf": sentencepiece_gguf(sentencepiece_model(byte_fallback=True), "llama")},
        "gguf t5": {
            "own.gguf": sentencepiece_gguf(sentencepiece_model("unigram"), "t5", add_space_prefix=True)
        },
        "gguf bert": {
            "own.gguf": gguf(
                model="bert",
                tokens=bert,
                token_type=[3] * 4 + [1] * 3,
                unknown_token_id=1,
                bos_token_id=2,
                seperator_token_id=3,
            )
        },
        "gguf gemma": {
            "own.gguf": gguf(model="gemma4", tokens=gemma, merges=["l o", "▁ lo"], bos_token_id=0)
        },
    }


def place(folder, files):
    """Write the files, and return the path of the first."""
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        if name:
            (folder / name).write_bytes(data)
    return folder / next(iter(files))
