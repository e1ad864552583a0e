from contextlib import closing

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from explorer.analysis.compare.corpus import probe
from explorer.analysis.compare.corpus.measure import measure
from explorer.analysis.compare.corpus.tally import MeasureOptions
from explorer.base.errors import ExplorerError
from explorer.core.baselines import BASELINES
from explorer.corpus.source import Corpus
from explorer.native.boundary import ints
from tests.vocabularies import ours, shared


def scikit_learn(documents, labels):
    counts = CountVectorizer(analyzer=list).fit_transform(documents)
    guesses = cross_val_predict(MultinomialNB(), counts, labels, cv=KFold(5, shuffle=True, random_state=0))
    return np.mean(guesses == labels)


@pytest.mark.parametrize("seed", range(4))
def test_equals_scikit_learn(seed, monkeypatch):
    monkeypatch.setattr(probe, "_BLOCK", 23)  # documents then straddle blocks
    random = np.random.default_rng(seed)
    labels = ints(random.choice(4, 203, p=[0.5, 0.3, 0.19, 0.01]))
    documents = [(3 * random.integers(3 * label, 40, random.integers(0, 40))).tolist() for label in labels]
    with closing(probe.TokenSpool()) as spool:
        for index, ids in enumerate(documents):
            spool.add(np.full(len(ids), index), ints(ids))
        accuracy = probe.cross_validate(spool, labels)
    assert accuracy.value == scikit_learn(documents, labels)
    assert accuracy.baseline == np.mean(labels == 0)
    assert 0.05 < accuracy.margin < 0.07


@pytest.mark.parametrize(("limit", "expected"), [(None, [0.776, 0.768]), (16, [0.746, 0.722])])
def test_film_reviews(limit, expected):
    paths = tuple(shared(f"reviews/rt-polarity.{side}") for side in ("pos", "neg"))
    tokenizers = [BASELINES["whitespace"](), ours("gpt2")]
    result = measure(Corpus(paths, label="file", lines=True), tokenizers, MeasureOptions(limit))
    assert result.documents == 10_662
    # Another shuffle into folds moves these by up to 0.005.
    assert [each.accuracy.value for each in result.totals] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("labels", "cause"), [("a" * 20, "needs 10 documents and 2 labels"), (range(300), "more than 200")]
)
def test_a_label_that_cannot_be_probed_is_refused(tmp_path, labels, cause):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"word,{label}\n" for label in labels))
    with pytest.raises(ExplorerError, match=cause):
        measure(Corpus((tmp_path / "a.csv",), "text", "label"), [BASELINES["bytes"]()])


def test_rows_without_a_label_are_counted_but_not_probed(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "good,Yes\nbad,no\ngood, yes \nodd,\n" * 10)
    result = measure(Corpus((tmp_path / "a.csv",), "text", "label"), [BASELINES["whitespace"]()])
    assert (result.documents, result.totals[0].accuracy.value) == (40, 1)
    assert result.totals[0].accuracy.baseline == pytest.approx(2 / 3)
    assert "10 rows" in result.ledger.notes()[0]
