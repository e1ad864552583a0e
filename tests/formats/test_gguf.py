import pytest
import sentencepiece

from explorer import ExplorerError, formats
from explorer.base.errors import PatternNeeded
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import check_lossless, ids

SEPARATOR = "\n__ggml_vocab_test__\n"


def opened(tmp_path, data, **options):
    return formats.read(samples.place(tmp_path, {"own.gguf": data}), **options)


@pytest.mark.parametrize("name", vocabularies.owned_by("llama.cpp"))
def test_llama_cpps_own_cases(name):
    path, tokenizer = vocabularies.path(name), vocabularies.ours(name)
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


@pytest.mark.parametrize("pre", ["falcon", ""])
def test_an_unknown_split_is_never_guessed(tmp_path, pre):
    with pytest.raises(PatternNeeded, match=pre or "no pre-tokenizer"):
        opened(tmp_path, samples.byte_level_gguf(pre=pre))
    assert "given by you" in opened(tmp_path, samples.byte_level_gguf(pre=pre), pattern="gpt2").notes[0]


def test_an_unknown_model_is_refused_by_name(tmp_path):
    with pytest.raises(ExplorerError, match="'rwkv' is not implemented"):
        opened(tmp_path, samples.byte_level_gguf(model="rwkv"))


def test_a_repeated_merge_keeps_its_first_rank(tmp_path):
    data = samples.gguf(model="gemma4", tokens=["a", "b", "c", "ab", "bc"], merges=["a b", "b c", "a b"])
    assert ids(opened(tmp_path, data), "abc") == [3, 2]
