"""Small main files for each of transformers' tokenizer classes, with the settings that the class may meet."""

import json
import random
from functools import cache

import sentencepiece
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from tests.formats import samples
from tests.formats.model_folders import side_files

EITHER = (True, False)
_BYTES = {"add_prefix_space": EITHER, "add_bos_token": EITHER, "do_lower_case": (False,)}
_BERT = {"do_lower_case": EITHER, "strip_accents": (None, *EITHER), "tokenize_chinese_chars": EITHER}
_LLAMA = dict.fromkeys(("legacy", "add_prefix_space", "add_bos_token", "add_eos_token"), EITHER)
_ROBERTA_SPECIALS = ["<s>", "</s>", "<unk>", "<pad>", "<mask>"]
_WORDPIECES = [*samples.WORDPIECES, "The", "Café", "café", "Cafe", "end", "##で", "##す", "<", ">", "new"]


def _pair(specials):
    tokens = [*samples.BYTE_TOKENS, *specials]
    return samples.pair(tokens, samples.PAIRS), len(tokens)


def _saved(tokenizer, specials):
    tokenizer.add_special_tokens(specials)
    return {"tokenizer.json": tokenizer.to_str().encode()}, tokenizer.get_vocab_size()


def _byte_level(specials, *, prefix=False, wraps=False):
    tokens = [*samples.BYTE_TOKENS, *specials]
    tokenizer = Tokenizer(models.BPE(samples.numbered(tokens), samples.PAIRS))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=prefix)
    tokenizer.post_processor = (
        processors.RobertaProcessing(("</s>", 263), ("<s>", 262)) if wraps else processors.ByteLevel()
    )
    return _saved(tokenizer, specials)


def _wordpiece(lowercase):
    tokenizer = Tokenizer(models.WordPiece(samples.numbered(_WORDPIECES), unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return _saved(tokenizer, _WORDPIECES[:5])


def _pieces(name, model_type, **options):
    model = samples.sentencepiece_model(model_type, **options)
    return {name: model}, len(sentencepiece.SentencePieceProcessor(model_proto=model))


def _llama_json(legacy):
    document = json.loads(samples.trained_json("characters"))
    tokens = [*document["model"]["vocab"], *(f"<0x{byte:02X}>" for byte in range(256))]
    merges = list(map(tuple, document["model"]["merges"]))
    tokenizer = Tokenizer(models.BPE(samples.numbered(tokens), merges, byte_fallback=True))
    if legacy:
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return _saved(tokenizer, tokens[:3])


@cache
def kinds():
    """By name: the class, its main files and their number of ids, and the values of each setting."""
    end, raw = ["<|endoftext|>"], {"byte_fallback": True, "remove_extra_whitespaces": False}
    gemma = {"pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3, "bos_piece": "<bos>", "eos_piece": "<eos>"}
    marked = {"pad_id": 0, "unk_id": 1, "bos_id": -1, "eos_id": -1, "control_symbols": "[CLS],[SEP],[MASK]"}
    t5 = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    clip = samples.folders()["clip"]
    return {
        "gpt2 pair": ("GPT2Tokenizer", _pair(end), _BYTES),
        "roberta pair": ("RobertaTokenizer", _pair(_ROBERTA_SPECIALS), _BYTES),
        "qwen2 pair": ("Qwen2Tokenizer", _pair(end), {"add_bos_token": (False,)}),
        "clip pair": ("CLIPTokenizer", (clip, len(json.loads(clip["vocab.json"]))), {"pad_token": "!"}),
        "gpt2 json": ("GPT2Tokenizer", _byte_level(end), _BYTES),
        "gpt2 json with a space": ("GPT2Tokenizer", _byte_level(end, prefix=True), _BYTES),
        "roberta json": ("RobertaTokenizer", _byte_level(_ROBERTA_SPECIALS, wraps=True), _BYTES),
        "generic json": ("PreTrainedTokenizerFast", _byte_level(end), _BYTES),
        "bert txt": ("BertTokenizer", ({"vocab.txt": samples.lines(_WORDPIECES)}, len(_WORDPIECES)), _BERT),
        "uncased json": ("BertTokenizer", _wordpiece(lowercase=True), _BERT),
        "cased json": ("DistilBertTokenizer", _wordpiece(lowercase=False), _BERT),
        "llama model": ("LlamaTokenizer", _pieces("tokenizer.model", "bpe", **raw), _LLAMA),
        "llama json": ("LlamaTokenizer", _llama_json(legacy=False), _LLAMA),
        "legacy llama json": ("LlamaTokenizer", _llama_json(legacy=True), _LLAMA),
        "gemma model": (
            "GemmaTokenizer",
            _pieces(
                "tokenizer.model",
                "bpe",
                add_dummy_prefix=False,
                user_defined_symbols="<mask>",
                **raw,
                **gemma,
            ),
            {"add_bos_token": EITHER},
        ),
        "t5 model": (
            "T5Tokenizer",
            _pieces("spiece.model", "unigram", **t5),
            {"extra_ids": (0, 3), "legacy": EITHER},
        ),
        "albert model": (
            "AlbertTokenizer",
            _pieces("spiece.model", "unigram", **marked),
            {"do_lower_case": EITHER, "keep_accents": EITHER},
        ),
        "deberta model": (
            "DebertaV2Tokenizer",
            _pieces("spm.model", "unigram", **marked | {"unk_piece": "[UNK]", "pad_piece": "[PAD]"}),
            {"do_lower_case": EITHER},
        ),
    }


def generated_files(kind, seed):
    name, (files, size), settings = kinds()[kind]
    return {"": b"", **files} | side_files(random.Random(f"{kind} {seed}"), name, settings, size)


def generated(parent, kind, seed):
    return samples.place(parent / f"{kind} {seed}", generated_files(kind, seed))
