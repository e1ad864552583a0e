"""Each export of a trained vocabulary, loaded by the library that owns the format, gives our ids."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
import tiktoken
from subword_nmt.apply_bpe import BPE
from tokenizers import ByteLevelBPETokenizer
from tokenizers import Tokenizer as Reference

import explorer
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.splitters import PATTERN_CHOICES
from explorer.formats import codes, ranks
from explorer.training import export_checks
from tests.training.texts import prose
from tests.vocabularies import shared

UNSEEN = "It's 2024!\r\n\n  Überall   मानव 人人生而自由 🙂<|end|>go\nup\n"


@pytest.fixture
def text():
    return "".join(prose(name)[:3000] for name in ("en", "hi", "zh"))


@pytest.mark.parametrize("pattern", PATTERN_CHOICES)
def test_tokenizer_json(write, tmp_path, text, pattern):
    tokenizer = explorer.train(write(text), 900, pattern, special_tokens="<|end|>")
    tokenizer.save(tmp_path / "out.json")
    ids = tokenizer.encode(text + UNSEEN).ids.tolist()
    reference = Reference.from_file(str(tmp_path / "out.json"))
    assert reference.encode(text + UNSEEN).ids == ids
    assert reference.decode(ids, skip_special_tokens=False) == text + UNSEEN
    assert explorer.load(tmp_path / "out.json").encode(text + UNSEEN).ids.tolist() == ids


@pytest.mark.parametrize("pattern", ["gpt2", "o200k", "whitespace", "none"])
def test_rank_file(write, tmp_path, text, pattern):
    tokenizer = explorer.train(write(text), 900, pattern, special_tokens="<|end|>")
    tokenizer.save(tmp_path / "out.tiktoken")
    lines = map(bytes.split, (tmp_path / "out.tiktoken").read_bytes().splitlines())
    table = {base64.b64decode(token): int(rank) for token, rank in lines}
    reference = tiktoken.Encoding(
        "", pat_str=ranks.pattern_of(tokenizer), mergeable_ranks=table, special_tokens={"<|end|>": 0}
    )
    assert (
        reference.encode(text + UNSEEN, allowed_special="all") == tokenizer.encode(text + UNSEEN).ids.tolist()
    )


def test_vocab_and_merges(write, tmp_path, text):
    tokenizer = explorer.train(write(text), 900)
    tokenizer.save(tmp_path / "vocab.json")
    reference = ByteLevelBPETokenizer(str(tmp_path / "vocab.json"), str(tmp_path / "merges.txt"))
    assert reference.encode(text + UNSEEN).ids == tokenizer.encode(text + UNSEEN).ids.tolist()


def test_character_level_as_codes_and_as_tokenizer_json(write, tmp_path, text):
    tokenizer = explorer.train(write(text), merges=500, style="subword-nmt")
    tokenizer.save(tmp_path / "out.codes")
    reference = BPE(io.StringIO((tmp_path / "out.codes").read_bytes().decode()))
    assert "".join(map(reference.process_line, (text + UNSEEN).splitlines(True))) == codes.segment(
        tokenizer, text + UNSEEN
    )
    tokenizer.save(tmp_path / "out.json")
    assert (
        Reference.from_file(str(tmp_path / "out.json")).encode(text + UNSEEN).ids
        == tokenizer.encode(text + UNSEEN).ids.tolist()
    )


def test_merges_that_hold_a_newline_come_back_or_are_refused(write, tmp_path):
    text = "go\nup\ngo\nup\ngo\nup\n"
    tokenizer = explorer.train(write(text), merges=5, pattern="none")
    assert any(b"\n" in tokenizer.token_bytes(merge.result) for merge in tokenizer.merges)
    for name in "out.json", "out.tiktoken":
        tokenizer.save(tmp_path / name)
        again = explorer.load(tmp_path / name, pattern="none")
        assert (again.merges, again.encode(text).ids.tolist()) == (
            tokenizer.merges,
            tokenizer.encode(text).ids.tolist(),
        )
    for name in "vocab.json", "out.codes":
        with pytest.raises(explorer.ExplorerError, match="cannot be saved"):
            tokenizer.save(tmp_path / name)


def test_a_base_in_format_2_is_extended_into_a_file_that_gives_our_ids(write, tmp_path, text):
    base = explorer.load(shared("tokenizer-json/smollm2-format-2.0.json"))
    with pytest.warns(UserWarning, match="format 2.0"):
        tokenizer = explorer.train(write(text), merges=50, extend=base)
    tokenizer.save(tmp_path / "out.json")
    text += UNSEEN + "a\U0001246fb"  # a digit in the newer tables alone
    assert Reference.from_file(str(tmp_path / "out.json")).encode(text).ids == list(
        tokenizer.encode(text).ids
    )
    assert np.array_equal(tokenizer.merges.result[: len(base.merges)], base.merges.result)


def test_a_second_spelling_in_the_base_is_left_out(write, tmp_path):
    base = explorer.train(write("ab"), merges=1, special_tokens="<s>")
    base = replace(base, added=AddedTokens((*base.added.tokens, AddedToken(0, "<alias>"))))
    with pytest.warns(UserWarning, match="<alias> is left out: it is a second spelling of <s>"):
        explorer.train(write("cd"), merges=1, extend=base).save(tmp_path / "out.json")
    assert explorer.load(tmp_path / "out.json").encode("<s>abcd").ids.tolist() == [0, 257, 258]


def test_a_refusal_names_the_formats_that_would_do(write):
    tokenizer = explorer.train(write("low lower"), merges=2, pattern="o200k")
    assert export_checks.refusal(tokenizer, "tiktoken") is None
    assert export_checks.refusal(tokenizer, "vocab.json").endswith(
        "Export it as Hugging Face tokenizer.json (.json) or tiktoken rank file (.tiktoken) instead."
    )
    assert export_checks.left_out(tokenizer, "tokenizer.json") == ""
    assert "chat template" in export_checks.left_out(replace(tokenizer, chat_template="x"), "tokenizer.json")
