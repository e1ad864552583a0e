import hashlib
import random
from dataclasses import replace

import pytest
import tiktoken

from explorer import formats
from explorer.base.errors import PatternNeeded
from explorer.core.added import AddedTokens
from explorer.formats.known_ranks import KNOWN
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts


def test_an_unknown_file_needs_a_pattern(tmp_path):
    path = samples.place(tmp_path, {"tokenizer.model": samples.rank_file()})
    with pytest.raises(PatternNeeded, match=r"tokenizer\.model is a rank file of 262 tokens"):
        formats.read(path)
    assert ids(formats.read(path, pattern="gpt2"), "low lowest") == [257, 261]


def test_lines_in_any_order_and_a_regex_that_drops_text(tmp_path):
    lines = samples.rank_file().splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    path, pattern = samples.place(tmp_path, {"own.tiktoken": b"".join(lines)}), r" ?\p{L}+|\p{N}{1,2}+"
    theirs = tiktoken.Encoding(
        "own", pat_str=pattern, mergeable_ranks=vocabularies.load_ranks(path), special_tokens={}
    )
    tokenizer = formats.read(path, pattern=pattern)
    for text in tricky_texts(100):
        assert ids(tokenizer, text) == theirs.encode(text)


def test_a_known_file_is_known_under_any_name_and_line_ends(tmp_path):
    data = b"\xef\xbb\xbf" + vocabularies.path("r50k").read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
    tokenizer = formats.read(samples.place(tmp_path, {"download": data}), pattern="none")
    assert (tokenizer.name, ids(tokenizer, "a  b<|endoftext|>")) == ("r50k_base", [64, 220, 275, 50256])


def test_qwens_hash_is_that_of_its_ranks(tmp_path):
    converted = vocabularies.ours("gguf-qwen2")
    specials = AddedTokens(tuple(token for token in converted.added.tokens if token.special))
    replace(converted, added=specials).save(tmp_path / "qwen.tiktoken")
    assert hashlib.sha256((tmp_path / "qwen.tiktoken").read_bytes()).hexdigest() == KNOWN["qwen"].sha256
    assert ids(formats.read(tmp_path / "qwen.tiktoken"), "cafe\u0301<|im_end|>") == ids(
        converted, "café<|im_end|>"
    )


def test_tekken_lists_its_control_tokens_and_keeps_only_the_ranks_it_asks_for(tmp_path):
    tokenizer = formats.read(samples.place(tmp_path, samples.folders()["tekken"]))
    assert tokenizer.vocabulary.tokens[:5] == [b"<unk>", b"<s>", b"[THINK]", b"<SPECIAL_3>", b"\0"]
    assert ids(tokenizer, " lowest", add_special=True) == [1, 264, 263]


def test_an_id_with_two_names_decodes_as_tiktoken_decodes_it():
    tokenizer = formats.read(vocabularies.path("o200k"), name="o200k_harmony")
    assert tokenizer.decode([200018]) == "<|endofprompt|>"
    assert tokenizer.encode("<|reserved_200018|>").ids.tolist() == [200018]
