import pytest

from explorer.analysis.explain.what_ifs import SAMPLES, length_curve, spread
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import mixed, toy

TEXT = "The unbelievably ripe strawberry costs 2048000 đồng."


def test_the_curve_by_eye():
    points = length_curve(toy("l o", "lo w", "e r"), "lower low")
    assert [(p.merges, p.vocabulary_size, p.tokens) for p in points] == [
        (0, 256, 9), (1, 257, 7), (2, 258, 5), (3, 259, 4),
    ]  # fmt: skip


def test_the_curve_runs_from_bytes_to_the_real_length():
    points = length_curve(small("english"), TEXT)
    lengths = [point.tokens for point in points]
    assert (lengths[0], lengths[-1]) == (len(TEXT.encode()), len(small("english").encode(TEXT)))
    assert lengths == sorted(lengths, reverse=True)
    assert (points[-1].merges, points[-1].vocabulary_size) == (7_935, 8_192)


@pytest.mark.parametrize("name", ["english", "ranks"])
def test_dropout_runs_from_the_plain_encoding_to_bytes(name):
    tokenizer, text = small(name), TEXT + " việc"
    plain = tokenizer.encode(text).ids.tolist()
    assert all(sample.ids.tolist() == plain for sample in spread(tokenizer, text, 0).samples)
    assert spread(tokenizer, text, 1).lengths == [len(text.encode())] * SAMPLES


@pytest.mark.parametrize("name", ["english", "ranks", "scored-bpe", "unigram"])
def test_samples_vary_and_each_decodes_as_the_plain_encoding_does(name):
    tokenizer, text = small(name), TEXT + "".join(mixed(8, 5))
    found = spread(tokenizer, text, 0.2, seed=5)
    assert len(set(found.lengths)) > 2
    assert {tokenizer.decode(sample.ids) for sample in found.samples} == {
        tokenizer.decode(tokenizer.encode(text).ids)
    }
    assert found.samples[2].ids.tolist() == tokenizer.sampled(0.2, 7).encode(text).ids.tolist()
    assert f"{min(found.lengths)} to {max(found.lengths)} tokens" in found.describe()
