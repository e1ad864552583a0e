"""Pruning a vocabulary to a corpus."""

import random
from dataclasses import replace

import numpy as np
import pytest
from transformers import AutoTokenizer

import explorer
from explorer.core.vocabulary import Kind
from explorer.training.pieces import encode_pieces, pieces_of
from tests.strategies import tricky_texts
from tests.training.runs import in_own_library, random_words, run_on, small
from tests.training.texts import english, prose


def unreachable(tokenizer):
    """The ordinary tokens that their own spelling does not give."""
    ids = np.flatnonzero(tokenizer.vocabulary.kinds == Kind.NORMAL).tolist()
    tokens = {tokenizer.vocabulary[id]: 1 for id in ids}
    lengths = np.diff(encode_pieces(tokenizer.model, pieces_of(tokens))[1], prepend=0)
    return [token for token, length in zip(tokens, lengths, strict=True) if length != 1]


@pytest.mark.parametrize(
    ("name", "size"),
    [("english", 600), ("sentencepiece-bpe", 450), ("unigram", 450), ("wordpiece", 300),
     ("p50k", 2000), ("neox", 2000), ("mistral-v1", 4000), ("t5", 900), ("bert", 2500)],
)  # fmt: skip
def test_kept_tokens_are_reached_no_text_is_lost_and_the_curve_is_exact(name, size, tmp_path):
    base, text, held = small(name), prose("en") + prose("de"), prose("fr")
    history = run_on(text, held, prune=base, vocab_size=size)
    for steps in 0, 9, len(history):
        pruned = history.tokenizer(steps)
        assert len(pruned) == len(pruned.vocabulary) == history.size(steps)
        assert history.lengths[steps, :2].tolist() == [pruned.count(text), pruned.count(held)]
    assert len(pruned) == size
    assert pruned.vocabulary.tokens == [base.vocabulary[old] for [old] in pruned.token_map.rows()]
    assert [token for token in unreachable(pruned) if len(token.decode(errors="replace")) > 1] == [] or (
        set(unreachable(pruned)) <= set(unreachable(base))
        and name == "neox"  # it has bytes that are no UTF-8
    )
    libraries, specials = in_own_library(pruned, tmp_path), [each.content for each in base.added.tokens[:3]]
    for sample in text, *tricky_texts(60, extra=specials):
        new, old = (each.decode(each.encode(sample, add_special=True).ids) for each in (pruned, base))
        assert new == old
        for theirs in libraries:
            assert theirs(sample) == pruned.encode(sample, parse_special=False).ids.tolist()


def test_a_token_that_is_never_used_stays_while_a_used_one_is_built_from_it():
    base = explorer.train(texts=["abc"] * 3 + ["xy"] * 2, merges=3)
    pruned = explorer.prune(base, texts=["abc"] * 3 + ["xy"], vocab_size=258)
    assert pruned.vocabulary.tokens[256:] == [b"ab", b"abc"]
    pruned = explorer.prune(base, texts=["abc"] + ["xy"] * 3, vocab_size=258)
    assert pruned.vocabulary.tokens[256:] == [b"ab", b"xy"]


def test_random_vocabularies_keep_every_token_reachable():
    rng = random.Random(0)
    for _ in range(15):
        base = run_on(" ".join(random_words(rng)), merges=40).tokenizer()
        size = rng.randint(256, len(base))
        pruned = explorer.prune(base, texts=random_words(rng), vocab_size=size)
        assert (len(pruned), unreachable(pruned)) == (size, [])


def test_a_pruned_folder_has_the_special_tokens_under_their_new_ids(tmp_path):
    base = replace(small("roberta"), stop_ids=(50264,), roles={"mask_token": "<mask>"})
    pruned = explorer.prune(base, texts=[prose("en")], vocab_size=1000)
    pruned.save(tmp_path)
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    assert (len(theirs), theirs.mask_token_id, pruned.stop_ids) == (1000, 999, (999,))
    assert theirs.encode("a <mask> day") == pruned.encode("a <mask> day", add_special=True).ids.tolist()


@pytest.mark.parametrize(("size", "message"), [(256, "must stay, make 257"), (9000, "has only 8,192 tokens")])
def test_an_impossible_size_is_refused(size, message):
    with pytest.raises(explorer.ExplorerError, match=message):
        explorer.prune(english(), texts=["a text"], vocab_size=size)
