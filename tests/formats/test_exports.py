"""Each export is loaded by the library that owns its format, which must give our ids."""

import random
from dataclasses import replace
from functools import partial

import pytest
import tiktoken
import tokenizers

from explorer import ExplorerError, formats
from explorer import load as load_vocabulary
from explorer.core.normalizers import UnicodeForm
from explorer.core.patterns import Scan
from explorer.core.splitters import PATTERN_CHOICES, Digits, splitters_for
from explorer.formats import ranks
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import own_fragments, tricky_texts


def in_tokenizers(tokenizer, folder):
    [path] = formats.write(tokenizer, folder / "own.json", overwrite=True)
    theirs = tokenizers.Tokenizer.from_file(str(path))
    return lambda text: theirs.encode(text, add_special_tokens=False).ids


def in_tiktoken(tokenizer, folder):
    [path] = formats.write(tokenizer, folder / "own.tiktoken", overwrite=True)
    theirs = tiktoken.Encoding(
        "own",
        pat_str=ranks.pattern_of(tokenizer),
        mergeable_ranks=vocabularies.load_ranks(path),
        special_tokens={token.content: token.id for token in tokenizer.added.tokens},
    )
    return lambda text: theirs.encode(text, allowed_special="all")


def as_pair(tokenizer, folder):
    theirs = tokenizers.ByteLevelBPETokenizer(
        *map(str, formats.write(tokenizer, folder / "vocab.json", overwrite=True))
    )
    theirs.add_special_tokens([token.content for token in tokenizer.added.tokens])
    return lambda text: theirs.encode(text).ids


def check(tokenizer, encode, texts=None):
    for text in texts or [*tricky_texts(100, extra=own_fragments(tokenizer)), "1234567 việc a\n  "]:
        assert encode(text) == ids(tokenizer, text), text


@pytest.fixture
def small(tmp_path):
    return formats.read(samples.place(tmp_path / "source", samples.folders()["byte-level"]))


@pytest.mark.parametrize(
    ("name", "load"),
    [
        *(
            (name, in_tokenizers)
            for name in ("cl100k", "llama3", "t5", "bert", "neox", "gguf-starcoder", "codes")
        ),
        ("gpt2", in_tiktoken),
        ("gguf-llama-bpe", in_tiktoken),
        ("p50k", as_pair),
    ],
)
def test_real_vocabularies(tmp_path, name, load):
    check(vocabularies.ours(name), load(vocabularies.ours(name), tmp_path))


def test_gpt2_as_ranks_is_openais_file(tmp_path):
    vocabularies.ours("gpt2").save(tmp_path / "own.tiktoken")
    assert (tmp_path / "own.tiktoken").read_bytes() == vocabularies.path("r50k").read_bytes()


@pytest.mark.parametrize("pattern", [*PATTERN_CHOICES, r" ?\p{L}+|\s+|."])
def test_every_split_pattern(tmp_path, pattern):
    tokens = [*samples.RANKED, b"\n ", b"  ", b"12", b"34", b"45", b"e ", b"\n\n"]
    path = samples.place(tmp_path, {"source": samples.rank_file(tokens)})
    tokenizer = formats.read(path, pattern=pattern)
    check(tokenizer, in_tokenizers(tokenizer, tmp_path))
    assert formats.read(tmp_path / "own.json").splitters == tokenizer.splitters or pattern not in (
        "cl100k",
        "o200k",
    )
    if len(tokenizer.splitters) <= 1:
        check(tokenizer, in_tiktoken(tokenizer, tmp_path))


def test_ranks_in_any_order_become_merges_that_do_the_same(tmp_path):
    rng = random.Random(0)
    for _ in range(25):
        words = list(dict.fromkeys(bytes(rng.choices(b"ab", k=rng.randint(2, 5))) for _ in range(20)))
        path = samples.place(tmp_path, {"source": samples.rank_file(samples.RANKED[:256] + words)})
        tokenizer = formats.read(path, pattern="gpt2")
        check(tokenizer, in_tokenizers(tokenizer, tmp_path), ["".join(rng.choices("aaabbb\n", k=400))])


def test_merges_in_any_order_are_exported_as_ranks_faithfully_or_not_at_all(tmp_path):
    rng, outcomes = random.Random(0), set()
    for _ in range(60):
        document, made = samples.byte_level_json(added_tokens=[]), ["a", "b"]
        model = document["model"]
        for _ in range(4):
            model["merges"].append(pair := rng.choices(made, k=2))
            made.append("".join(pair))
            model["vocab"].setdefault(made[-1], len(model["vocab"]))
        tokenizer = formats.read(samples.place(tmp_path, {"source": samples.as_json(document)}))
        outcomes.add(accepted := formats.refusal(tokenizer, "tiktoken") is None)
        if accepted:
            check(tokenizer, in_tiktoken(tokenizer, tmp_path), ["".join(rng.choices("aaabbb\n", k=400))])
    assert outcomes == {True, False}


@pytest.mark.parametrize("load", [in_tokenizers, in_tiktoken, as_pair])
def test_a_truncated_vocabulary(tmp_path, load):
    tokenizer = load_vocabulary("builtin-english").truncated(500)
    check(tokenizer, load(tokenizer, tmp_path))
    if load is as_pair:
        check(tokenizer, partial(ids, formats.read(tmp_path)))


@pytest.mark.parametrize(
    ("sample", "changes", "format", "reason"),
    [
        ("byte-level", {"splitters": (Digits(), Scan("gpt2"))}, "tiktoken", "single regex"),
        ("byte-level", {"normalizers": (UnicodeForm("NFC"),)}, "tiktoken", "normalizer"),
        ("ids out of order", {}, "tiktoken", "ids do not follow the merges"),
        ("vocab.txt", {}, "vocab.json", "only byte-level BPE"),
        ("byte-level", {"splitters": (Scan("cl100k"),)}, "vocab.json", "GPT-2's"),
        ("byte-level", {}, "codes", "only character-level BPE"),
        ("spm bpe", {}, "tokenizer.json", "trims and marks spaces"),
        ("spm unigram", {}, "tokenizer.json", "SentencePiece"),
        ("byte-level", {"splitters": (Digits(recent=True),)}, "tokenizer.json", "format 2.0"),
    ],
)
def test_an_unfaithful_export_is_refused_with_the_reason(tmp_path, sample, changes, format, reason):
    swapped = samples.byte_level_json()
    swapped["model"]["vocab"] |= {"lo": 258, "es": 256}
    folders = samples.folders() | {"ids out of order": {"tokenizer.json": samples.as_json(swapped)}}
    tokenizer = replace(formats.read(samples.place(tmp_path / "source", folders[sample])), **changes)
    with pytest.raises(ExplorerError, match=reason) as refused:
        formats.write(tokenizer, tmp_path / "own.json", format=format)
    assert formats.refusal(tokenizer, format) == str(refused.value)
    assert [path.name for path in tmp_path.iterdir()] == ["source"]


def test_a_regex_that_tokenizers_reads_differently_is_refused(small):
    assert "differently" in formats.refusal(
        replace(small, splitters=splitters_for(r"\d{1,3}+|\D")), "tokenizer.json"
    )


def test_nothing_is_overwritten_unasked(tmp_path, small):
    (tmp_path / "merges.txt").write_text("mine")
    with pytest.raises(ExplorerError, match=r"merges\.txt already exists"):
        small.save(tmp_path / "vocab.json")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["merges.txt", "source"]
    assert (tmp_path / "merges.txt").read_text() == "mine"
    small.save(tmp_path / "vocab.json", overwrite=True)
    assert ids(formats.read(tmp_path / "vocab.json"), " lowest</s>") == [261, 263]


def test_an_unknown_suffix_names_the_known_ones(tmp_path, small):
    with pytest.raises(ExplorerError, match=r"\.tiktoken"):
        small.save(tmp_path / "own.bin")
