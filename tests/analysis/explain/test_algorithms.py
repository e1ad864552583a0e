import pytest

from explorer.analysis.explain.algorithms import explainer_for, kind_of
from explorer.analysis.explain.bpe import BPEExplainer
from explorer.analysis.explain.explainer import Explainer
from explorer.analysis.explain.unigram import UnigramExplainer
from explorer.analysis.explain.wordpiece import WordPieceExplainer
from explorer.core.baselines import BASELINES
from tests.analysis.small_vocabularies import BPES, small


@pytest.mark.parametrize(
    ("name", "expected", "learned", "sampling"),
    [
        *((name, BPEExplainer, True, "BPE dropout") for name in BPES),
        ("wordpiece", WordPieceExplainer, True, None),
        ("unigram", UnigramExplainer, True, "Sampling"),
        ("bytes", BPEExplainer, False, None),
        ("characters", Explainer, False, None),
        ("whitespace", Explainer, False, None),
    ],
)
def test_each_design_gets_its_explainer_and_its_what_ifs(name, expected, learned, sampling):
    explainer = explainer_for(BASELINES[name]() if name in BASELINES else small(name))
    assert type(explainer) is expected
    assert explainer.learned == learned
    assert (explainer.sampling_labels and explainer.sampling_labels.title) == sampling


def test_where_a_token_comes_from():
    ranks = small("ranks")
    ids = [ranks.encode(text).ids.item() for text in ("a", " the", " việc", "<|endoftext|>")]
    assert [kind_of(ranks, id) for id in ids] == ["base", "merged", "no merge", "special"]
    assert [bool(explainer_for(ranks).remark(id)) for id in ids] == [False, False, True, False]
    assert [kind_of(small("wordpiece"), id) for id in (0, 100)] == ["unknown", "normal"]
