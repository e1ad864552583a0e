from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from explorer import formats
from explorer.analysis.vocabulary.audit.findings import findings_of
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.decoders import ReplaceDecoder
from explorer.core.models import BPE, Unigram
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from tests.analysis.small_vocabularies import small
from tests.formats import samples
from tests.vocabularies import library, ours, reference, udhr

BYTES = [bytes([byte]) for byte in range(256)]


def found(tokenizer):
    """By kind of finding: its tokens' text, then what is missing."""
    findings = findings_of(VocabularyTable.of(tokenizer))
    assert all(each.meaning.endswith(".") for each in findings)
    return {each.kind: [*map(tokenizer.token_text, each.ids), *each.missing] for each in findings}


def toy(*tokens, **model):
    """The bytes and these tokens, under GPT-2's split, with an end token."""
    vocabulary = Vocabulary.of([*BYTES, *(token.encode() for token in tokens)])
    added = AddedTokens((AddedToken(len(vocabulary), "<|end|>"),))
    return Tokenizer("toy", BPE(vocabulary, **model), added=added).with_pattern("gpt2")


def with_added(tokenizer, *texts, **flags):
    more = (AddedToken(id, text, **flags) for id, text in enumerate(texts, len(tokenizer)))
    return replace(tokenizer, added=AddedTokens((*tokenizer.added.tokens, *more)))


@pytest.mark.parametrize("name", ["english", "multilingual"])
def test_a_sound_vocabulary_has_no_dead_tokens(name):
    assert set(found(small(name))) <= {"partial", "not_returned"}


def test_dropout_is_no_fault():
    assert found(small("english").sampled(0.5)) == found(small("english"))


def test_a_token_whose_merge_is_always_beaten():
    a, b, c = b"abc"
    tokenizer = toy("bc", "ab", "abc", listed=Merges.of([[b, c, 256], [a, b, 257], [257, c, 258]]))
    assert found(tokenizer)["unreachable"] == ["abc"]


def test_tokens_that_the_split_cuts_but_not_one_on_the_way_to_a_whole_one():
    findings = found(toy("'l", "'ll", "a1", " \n", "b "))
    assert findings["cut_apart"] == ["a1", "b "]
    assert findings["not_returned"] == ["'l"]


def test_wordpiece_tokens_that_cannot_stand_where_their_marker_says():
    cut = found(small("wordpiece"))["cut_apart"]
    assert {"##.", "##!", "[CLS]"} <= set(cut)
    assert not [text for text in cut if text.removeprefix("##").isalnum() or text == "."]


def test_a_unigram_token_that_its_parts_outscore():
    vocabulary = Vocabulary.of(
        [b"<unk>", b"a", b"b", b"ab", b"ba"], [Kind.UNKNOWN, 1, 1, 1, 1], [0, -1, -1, -3, -1]
    )
    findings = found(Tokenizer("toy", Unigram(vocabulary, 0)))
    assert (findings["outscored"], findings["missing_special"]) == (["ab"], ["an end token"])
    assert "{" in findings["missing_characters"] and "a" not in findings["missing_characters"]


def test_a_decoder_that_changes_text():
    broken = replace(toy("lo", "low"), decoders=(ReplaceDecoder("w", "v"),))
    assert found(broken)["not_returned"] == ["w", "low"]


def test_missing_bytes_are_those_that_text_can_need():
    vocabulary = Vocabulary.of([b"" if token in b"\x04\xc0\xe0\xff" else token for token in BYTES])
    findings = found(Tokenizer("toy", BPE(vocabulary, Merges.of())))
    assert (findings["missing_bytes"], findings["gaps"]) == (["04", "E0"], ["4", "192", "224", "255"])


def test_odd_and_missing_special_tokens():
    tokenizer = with_added(
        with_added(toy(), "<｜user｜>", "<|reserved_1|>", "<|end|>"), "<|tool|>", special=False
    )
    roles = {"eos_token": "<|end|>", "pad_token": "<|end|>", "bos_token": "<s>"}
    findings = found(replace(tokenizer, roles=roles, chat_template="<|im_start|>{{ x }}<|tool|><|end|>"))
    del findings["partial"]
    assert findings == {
        "missing_special": ["<s>", "<|im_start|>"],
        "broken_special": ["<|end|>"],
        "duplicates": ["<|end|>", "<|end|>"],
        "unmarked_special": ["<|tool|>"],
        "odd_special": ["<｜user｜>"],
        "padding_is_end": ["<|end|>", "<|end|>"],
        "placeholders": ["<|reserved_1|>"],
    }


@pytest.mark.parametrize(
    "name", ["characters", "suffix", "prefix", "unigram", "byte-level wordpiece", "clip", "gguf default"]
)
def test_no_token_that_a_text_gets_is_called_dead(name, tmp_path):
    tokenizer = formats.read(samples.place(tmp_path, samples.folders()[name]))
    findings = {each.kind: each for each in findings_of(VocabularyTable.of(tokenizer))}
    dead = [id for kind in {"cut_apart", "outscored"} & set(findings) for id in findings[kind].ids]
    assert not np.isin(tokenizer.encode_batch(samples.CORPUS).ids, dead).any()
    assert "missing_special" not in findings


@pytest.mark.parametrize("options", [{"add_dummy_prefix": False}, {"treat_whitespace_as_suffix": True}])
def test_a_token_that_needs_a_neighbour_is_not_tried_alone(options, tmp_path):
    (tmp_path / "own.model").write_bytes(samples.sentencepiece_model(**options))
    assert "not_returned" not in found(formats.read(tmp_path / "own.model"))


def merged(token, ranks):
    """tiktoken's loop, without its look-up of the whole piece."""
    parts = [bytes([byte]) for byte in token]
    while pairs := [(ranks[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ranks]:
        at = min(pairs)[1]
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts


def test_llama_3_has_588_tokens_that_no_merge_reaches():
    (finding,) = [each for each in findings_of(VocabularyTable.of(ours("llama3"))) if each.fault]
    assert (finding.kind, finding.count, finding.ids[0]) == ("unreachable", 588, 100_769)
    tokens, ranks = ours("llama3").vocabulary, library("llama3")._mergeable_ranks
    assert all(len(merged(tokens[id], ranks)) > 1 for id in finding.ids)


@pytest.mark.parametrize(
    ("name", "kind"), [("bert", "cut_apart"), ("neox", "cut_apart"), ("t5", "outscored")]
)
def test_the_owning_library_never_gives_a_dead_token(name, kind):
    tokenizer, encode = ours(name), reference(name)
    dead = next(each.ids for each in findings_of(VocabularyTable.of(tokenizer)) if each.kind == kind)
    texts = [tokenizer.token_bytes(id).decode() for id in dead]
    settings = [f"x{text}{text} {text}é" for text in texts]
    assert not np.isin(dead, [id for text in (*texts, *settings, udhr()["hin"]) for id in encode(text)]).any()
