import base64
import io
import json
from types import SimpleNamespace

import numpy as np
import pytest
import sentencepiece

import explorer
from explorer import ExplorerError, formats
from explorer.base.errors import PatternNeeded
from explorer.formats import gguf
from explorer.formats.gguf_header import read_header
from explorer.formats.gguf_splits import SPLIT_OF
from explorer.library import own
from tests import vocabularies
from tests.core.steps import charsmap
from tests.formats import llama_cpp, samples
from tests.formats.checks import check_lossless, ids

SEPARATOR = "\n__ggml_vocab_test__\n"


def opened(tmp_path, data, **options):
    return formats.read(samples.place(tmp_path, {"own.gguf": data}), **options)


@pytest.mark.parametrize("name", [*vocabularies.owned_by("llama.cpp"), "deepseek-coder", "falcon"])
def test_llama_cpps_own_cases(name):
    listed = name in vocabularies.ENTRIES
    path = vocabularies.path(name) if listed else vocabularies.shared(f"gguf-more/ggml-vocab-{name}.gguf")
    tokenizer = vocabularies.ours(name) if listed else formats.read(path)
    texts = path.with_suffix(".gguf.inp").read_bytes().decode().removesuffix(SEPARATOR).split(SEPARATOR)
    expected = path.with_suffix(".gguf.out").read_text().splitlines()
    for text, line in zip(texts, expected, strict=True):
        assert ids(tokenizer, text, parse_special=False) == list(map(int, line.split())), text
        check_lossless(tokenizer.encode(text))


@pytest.mark.parametrize(("name", "original"), [("gguf-llama-bpe", "llama3"), ("gguf-gpt-2", "gpt2")])
def test_agrees_with_its_original(name, original):
    text = "".join(vocabularies.udhr().values()) + "<|endoftext|><|eot_id|>"
    expected = ids(vocabularies.ours(original), text, add_special=True)
    assert ids(vocabularies.ours(name), text, add_special=True) == expected


def test_start_and_end_tokens_roles_and_chat_template():
    assert ids(vocabularies.ours("gguf-bert-bge"), "[MASK] cats", add_special=True) == [101, 103, 8870, 102]
    assert ids(vocabularies.ours("gguf-llama-spm"), "<s>Hi", add_special=True) == [1, 1, 6324]
    qwen = vocabularies.ours("gguf-qwen2")
    assert "<|im_start|>" in qwen.chat_template
    assert qwen.roles["eos_token"] == "<|endoftext|>"


def test_unigram_agrees_with_the_model_it_was_converted_from(tmp_path):
    model = samples.sentencepiece_model("unigram")
    data = samples.sentencepiece_gguf(
        model, "t5", add_space_prefix=True, remove_extra_whitespaces=True, eos_token_id=2
    )
    text = "  the lowest and   widest Ω end "
    expected = sentencepiece.SentencePieceProcessor(model_proto=model).encode(text, add_eos=True)
    assert ids(opened(tmp_path, data), text, add_special=True) == expected


def test_only_the_header_is_read(tmp_path):
    small = opened(tmp_path, samples.byte_level_gguf())
    with (tmp_path / "own.gguf").open("r+b") as file:
        file.truncate(1_000_000_000)  # sparse, and four times the limit on a file
    large = formats.read(tmp_path / "own.gguf")
    assert ids(large, " lowest") == [261]
    assert large.source.sha256 == small.source.sha256


def test_the_header_is_read_from_a_stream_that_gives_a_few_bytes_at_a_time():
    source = io.BytesIO(samples.byte_level_gguf() + bytes(1000))
    stream = SimpleNamespace(read=lambda size: source.read(7))
    assert read_header(stream)[1] == read_header(io.BytesIO(samples.byte_level_gguf()))[1]
    assert len(source.read()) > 990


def test_every_split_name_gives_the_ids_that_llama_cpp_gave(tmp_path):
    found = {
        pre: llama_cpp.digest(
            ids(opened(tmp_path, llama_cpp.generated(pre)), llama_cpp.TEXT, add_special=True)
        )
        for pre in SPLIT_OF
    }
    assert found == json.loads(llama_cpp.RECORDED.read_text())


def test_an_unknown_split_is_never_guessed(tmp_path):
    with pytest.raises(PatternNeeded, match=r"own\.gguf names the pre-tokenizer 'novel'"):
        opened(tmp_path, samples.byte_level_gguf(pre="novel"))
    assert "given by you" in opened(tmp_path, samples.byte_level_gguf(pre="novel"), pattern="gpt2").notes[0]


def test_a_file_that_names_no_split_gets_llama_cpps_default_and_says_so():
    tokenizer = formats.read(vocabularies.shared("gguf-more/ggml-vocab-gpt-neox.gguf"))
    pieces = [tokenizer.token_text(id) for id in ids(tokenizer, "it's 1234")]
    assert pieces == ["it", "'", "s", " ", "123", "4"]
    assert "names no split" in tokenizer.count_notes[0]


def test_a_pattern_remembered_for_a_file_that_names_no_split_still_holds(tmp_path):
    path = samples.place(tmp_path, {"own.gguf": llama_cpp.generated("", "a,b")})
    assert len(explorer.load(path).encode("a,b")) == 3
    own.remember_pattern(explorer.load(path).source.sha256, "none")
    assert len(explorer.load(path).encode("a,b")) == 2


def test_the_neighbours_of_a_byte_without_a_token_do_not_merge(tmp_path):
    data = samples.gguf(model="gpt2", pre="gpt-2", tokens=["!", "!!"], merges=["! !"])
    assert ids(opened(tmp_path, data), "!\x04!") == [0, 0]


def test_qwen2s_ordinary_end_tag_is_a_control_token():
    assert len(ids(vocabularies.ours("gguf-qwen2"), "</s>")) == 1


@pytest.mark.parametrize(
    ("spellings", "stated", "more", "expected"),
    [
        (["</s>", "<EOT>", "<PRE>", "<reponame>", "<other>"], 1, {}, "SSSSN"),
        (["<fim_prefix>", "<fim_suffix>"], 4, {"prefix_token_id": 0}, "AS"),
        (["<|start|>", "<|end|>", "<|call|>"], 3, {}, "ASS"),
        (["<|end|>", "<|call|>", "<|return|>"], 3, {}, "ASS"),
        (["</s>", "<|tool_response>"], 4, {}, "NS"),
        (["<|user|>"], 1, {"pre": "flint"}, "S"),
    ],
)
def test_token_types_that_llama_cpp_overrides(tmp_path, spellings, stated, more, expected):
    """S is read only as a special token, A always, and N never."""
    tokens = [*samples.BYTE_TOKENS, *spellings]
    types = [1] * len(samples.BYTE_TOKENS) + [stated] * len(spellings)
    tokenizer = opened(tmp_path, samples.byte_level_gguf(tokens=tokens, token_type=types, **more))
    whole = [
        sum(len(ids(tokenizer, text, parse_special=parse)) == 1 for parse in (True, False))
        for text in spellings
    ]
    assert "".join("NSA"[count] for count in whole) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"pre": "gpt-2"}, []),
        ({"pre": "llama-bpe"}, [11]),
        ({"pre": "llama-bpe", "add_bos_token": False}, []),
        ({"pre": "gpt-2", "add_eos_token": True, "eos_token_id": 9999}, [11]),
        ({"pre": "gemma4", "add_bos_token": False, "bos_token_id": 5}, [5]),
    ],
)
def test_llama_cpps_default_start_and_end_tokens(tmp_path, fields, expected):
    data = samples.gguf(model="gpt2", tokens=samples.BYTE_TOKENS, merges=["l o"], **fields)
    assert ids(opened(tmp_path, data), "", add_special=True) == expected


def test_a_user_defined_piece_with_a_marker_merges_by_its_score(tmp_path):
    fields = {"tokens": ["<unk>", "▁", "a", "▁a", "▁▁"], "scores": [0.0, 0.0, 0.0, -1.0, -2.0]}
    data = samples.gguf(model="llama", token_type=[2, 1, 1, 1, 4], **fields)
    assert ids(opened(tmp_path, data), " a") == [1, 3]


def test_a_marker_is_put_before_the_first_text_only(tmp_path):
    fields = {"tokens": ["<s>", "▁", "a"], "token_type": [3, 1, 1], "metaspace.prepend_scheme": "first"}
    tokenizer = opened(tmp_path, samples.gguf(model="gpt2", pre="domyn-small", merges=[], **fields))
    assert [ids(tokenizer, text) for text in ("a<s>a", " a", "<s>a")] == [[1, 2, 0, 2], [1, 2], [0, 2]]


@pytest.mark.parametrize(("merges", "notes"), [([], 1), (["\n \n"], 0)])
def test_a_run_of_line_breaks_that_only_llama_cpp_finds_is_noted(tmp_path, merges, notes):
    data = samples.gguf(model="gemma4", tokens=["\n", "\n\n"], merges=merges)
    assert len(opened(tmp_path, data).count_notes) == notes


def test_bert_keeps_the_first_letter_of_a_korean_syllable_as_llama_cpp_does():
    tokenizer = vocabularies.ours("gguf-bert-bge")
    assert ids(tokenizer, "한국어") == [1469, 29991, 29999]  # from llama-tokenize, build 9222
    assert "Korean" in tokenizer.count_notes[0]


def rewritten(name, **changes):
    """A real file's tokenizer entries, some of them changed or (with None) left out."""
    with vocabularies.path(name).open("rb") as stream:
        entries, _ = read_header(stream)
    entries |= {f"tokenizer.ggml.{key}": value for key, value in changes.items()}
    return {key: value for key, value in entries.items() if value is not None}


def test_gemma_4_as_ollama_writes_it(monkeypatch):
    entries = rewritten("gguf-gemma-4", model="llama", pre="gemma4", scores=np.arange(262144, dtype="f"))
    monkeypatch.setattr(gguf, "read_header", lambda stream: (entries, ""))
    tokenizer = formats.read(vocabularies.path("gguf-gpt-2"))
    assert len(tokenizer.encode(vocabularies.udhr()["eng"])) == 1540


def test_llama_3_without_a_split_name(monkeypatch):
    entries, text = rewritten("gguf-llama-bpe", pre=None), vocabularies.udhr()["vie"]
    expected = ids(vocabularies.ours("gguf-llama-bpe"), text)
    monkeypatch.setattr(gguf, "read_header", lambda stream: (entries, ""))
    assert ids(formats.read(vocabularies.path("gguf-gpt-2")), text) == expected


@pytest.mark.parametrize(
    ("architecture", "stated", "right"),
    [("gptoss", "default", "gpt-4o"), ("mistral3", "", "tekken"), ("glmocr", "llama-bpe", "chatglm-bpe"),
     ("lfm2", "default", "lfm2"), ("glm4moelite", "default", "glm4")],
)  # fmt: skip
def test_splits_that_ollama_corrects(tmp_path, architecture, stated, right):
    tokenizer = opened(tmp_path, llama_cpp.generated(stated, architecture=architecture))
    found = llama_cpp.digest(ids(tokenizer, llama_cpp.TEXT, add_special=True))
    assert found == json.loads(llama_cpp.RECORDED.read_text())[right]
    assert "as in Ollama" in tokenizer.count_notes[0]


def test_ollamas_character_map_in_base64(tmp_path):
    letters = list(base64.b64encode(charsmap("nfkc")).decode())
    data = samples.sentencepiece_gguf(
        samples.sentencepiece_model("unigram"), "t5", precompiled_charsmap=letters
    )
    assert opened(tmp_path, data).normalized("ﬁ".encode()).data == b"fi"


def test_an_unknown_model_is_refused_by_name(tmp_path):
    with pytest.raises(ExplorerError, match="'rwkv' is not implemented"):
        opened(tmp_path, samples.byte_level_gguf(model="rwkv"))


def test_a_repeated_merge_keeps_its_first_rank(tmp_path):
    data = samples.gguf(model="gemma4", tokens=["a", "b", "c", "ab", "bc"], merges=["a b", "b c", "a b"])
    assert ids(opened(tmp_path, data), "abc") == [3, 2]
