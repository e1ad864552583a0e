import math
import random
from collections import Counter

import numpy as np
import pytest

from explorer.base.errors import ExplorerError
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.reference import encoders
from tests import vocabularies

LETTERS = "abя中"


def spelled(model, text, **options):
    return [model.vocabulary[id] for id in Tokenizer("", model).encode(text, **options).ids]


def characters(text):
    return [char.encode() for char in text]


def single_bytes(text):
    return [bytes([byte]) for byte in text.encode()]


def random_merges(rng, base):
    """Tokens and pairs. Half the time the pairs are shuffled, so that some rank before their own halves."""
    tokens, pairs = list(dict.fromkeys(base(LETTERS))), []
    for _ in range(rng.randint(1, 40)):
        symbols = encoders.bpe(base("".join(rng.choices(LETTERS, k=4))), dict.fromkeys(pairs, 0))
        at = rng.randrange(len(symbols))
        if len(pair := tuple(symbols[at : at + 2])) == 2 and pair not in pairs:
            pairs.append(pair)
            tokens += {b"".join(pair)} - set(tokens)
    if rng.random() < 0.5:
        rng.shuffle(pairs)
        rng.shuffle(tokens)
    return tokens, pairs


def listed(tokens, pairs, **options):
    rows = [[tokens.index(token) for token in (*pair, b"".join(pair))] for pair in pairs]
    return BPE(Vocabulary.of(tokens), Merges.of(rows), **options)


def random_texts(rng):
    for length in (1, 3, 8, 30, 120):
        yield "".join(rng.choices(LETTERS[: rng.randint(1, 4)], k=length))


@pytest.mark.parametrize("base", [single_bytes, characters])
def test_listed_merges_follow_the_definition_however_many_are_kept(base):
    for rng in map(random.Random, range(60)):
        tokens, pairs = random_merges(rng, base)
        whole = listed(tokens, pairs, byte_level=base is single_bytes)
        for count in (len(pairs), rng.randrange(len(pairs))):
            model, ranks = whole.truncated(count), {pair: rank for rank, pair in enumerate(pairs[:count])}
            assert len(model.merges) == count
            for text in random_texts(rng):
                assert spelled(model, text) == encoders.bpe(base(text), ranks)


def test_recovered_merges_do_what_ranks_do():
    for rng in map(random.Random, range(60)):
        tokens, _ = random_merges(rng, single_bytes)
        model, ranks = BPE(Vocabulary.of(tokens)), {token: id for id, token in enumerate(tokens)}
        for text in random_texts(rng):
            assert spelled(model, text) == encoders.bpe_by_token(single_bytes(text), ranks)


def test_equal_scores_merge_leftmost_first():
    for rng in map(random.Random, range(60)):
        tokens, _ = random_merges(rng, characters)
        costs = {token: rng.randrange(4) for token in tokens}
        model = BPE(Vocabulary.of(tokens, scores=[-cost for cost in costs.values()]), byte_level=False)
        for text in random_texts(rng):
            assert spelled(model, text) == encoders.bpe_by_token(characters(text), costs)


def test_uses_count_the_steps_of_the_trace():
    for rng in map(random.Random, range(30)):
        model = listed(*random_merges(rng, single_bytes))
        for text in random_texts(rng):
            steps = [step.rank for step in model.trace(text.encode()).steps]
            uses = model.uses(Tokenizer("", model).encode(text).ids)
            assert uses.tolist() == np.bincount(steps, minlength=len(model.merges)).tolist()


def test_sentencepiece_freezes_added_tokens_and_splits_unused_ones_back():
    tokens = [b"<unk>", b"a", b"b", b"c", b"ab", b"abc", b"cc", b"cca"]
    kinds = [Kind.UNKNOWN, *[Kind.NORMAL] * 3, Kind.UNUSED, Kind.NORMAL, Kind.ADDED, Kind.NORMAL]
    model = BPE(
        Vocabulary.of(tokens, kinds, range(0, -8, -1)), byte_level=False, unknown=0, fuse_unknown=True
    )
    assert spelled(model, "abcabxxcca") == [b"abc", b"a", b"b", b"<unk>", b"cc", b"a"]


def test_a_character_without_a_token_is_dropped_and_counted_even_inside_a_token():
    encoding = Tokenizer("", listed([b"a", b"b", b"ab"], [(b"a", b"b")], byte_level=False)).encode("aéb!a")
    assert (encoding.ids.tolist(), encoding.starts.tolist(), encoding.ends.tolist()) == (
        [2, 0],
        [0, 5],
        [4, 6],
    )
    assert (encoding.loss.dropped, encoding.lossless) == (2, False)


def random_words(rng, count):
    return sorted({"".join(rng.choices(LETTERS, k=rng.randint(1, 3))) for _ in range(count)})


def test_wordpiece_follows_the_definition():
    for rng in map(random.Random, range(60)):
        tokens = ["[UNK]", *random_words(rng, 20), *("##" + word for word in random_words(rng, 20))]
        model = WordPiece(Vocabulary.of([token.encode() for token in tokens]), 0)
        for text in random_texts(rng):
            expected = (len(text) <= 100 and encoders.wordpiece(text, tokens)) or ["[UNK]"]
            assert spelled(model, text) == [token.encode() for token in expected]


def unigram(scores):
    return Unigram(Vocabulary.of([token.encode() for token in scores], scores=list(scores.values())))


def test_unigram_finds_the_best_spelling():
    for rng in map(random.Random, range(60)):
        scores = {token: -rng.uniform(1, 9) for token in (*LETTERS, *random_words(rng, 30))}
        text = "".join(rng.choices(LETTERS, k=9))
        best = max(sum(map(scores.get, tokens)) for tokens in encoders.spellings(text, scores))
        assert sum(scores[token.decode()] for token in spelled(unigram(scores), text)) == pytest.approx(best)


def test_unigram_samples_in_proportion_to_the_scores():
    scores = {"l": -1, "o": -2, "w": -1.5, "lo": -2, "ow": -4, "low": -5}
    tokenizer, draws = Tokenizer("", unigram(scores)), 1500
    samples = (tokenizer.sampled(0.5, seed).encode("low").ids for seed in range(draws))
    seen = Counter(tuple(list(scores)[id] for id in ids) for ids in samples)
    weights = {tuple(s): math.exp(0.5 * sum(map(scores.get, s))) for s in encoders.spellings("low", scores)}
    for spelling, weight in weights.items():
        assert seen[spelling] / draws == pytest.approx(weight / sum(weights.values()), abs=0.04)


@pytest.mark.parametrize(
    "row, cause", [([0, 1, 7], "out of range"), ([0, -5, 2], "out of range"), ([1, 0, 2], "spell")]
)
def test_a_damaged_merge_is_refused(row, cause):
    with pytest.raises(ExplorerError, match=cause):
        BPE(Vocabulary.of([b"a", b"b", b"ab"]), Merges.of([row]))


def test_ranks_give_back_the_merges_of_gpt2_and_all_but_588_of_llama3():
    assert vocabularies.ours("r50k").merges == vocabularies.ours("gpt2").merges
    assert len(vocabularies.ours("llama3").merges) == 128_000 - 256 - 588


@pytest.mark.parametrize("name", ["r50k", "o200k", "llama3"])
def test_long_unbroken_pieces_equal_the_reference(name):
    rng, han = random.Random(0), "".join(map(chr, range(0x4E00, 0x5200)))
    for alphabet in ("a", " ", "\n", "-", "ab", "ACGT", "0123456789", "-=", " \t", han, "абвгдеё", "🦩🙂"):
        runs = "".join(rng.choice(alphabet) * rng.randint(1, 300) for _ in range(20))
        for text in ("".join(rng.choices(alphabet, k=rng.randint(2000, 3000))), runs, alphabet[:3] * 700):
            assert vocabularies.ours(name).encode(text).ids.tolist() == vocabularies.reference(name)(text)
