"""What steps and models declare is what they do."""

import pytest

from explorer.core import normalizers as n
from explorer.core import splitters as s
from explorer.core.byte_symbols import OnByteSymbols
from explorer.core.patterns import PATTERNS, Scan
from explorer.core.stream import Step
from tests.core.pipelines import FAMILIES, pipeline
from tests.core.steps import charsmap, pieces, run

TEXT = " The ﬁrst\x01 e\u0301té, 語 12345\tis here\n"
STEPS = [
    *(n.UnicodeForm("NFC"), n.Lowercase(), n.StripAccents(), n.Strip(), n.Replace(" ", "▁"), n.Nmt()),
    *(n.Replace("e", "a"), n.Prepend("▁"), n.BertNormalizer(), n.GgufBertNormalizer(), n.PrefixSpace()),
    *(n.Precompiled(charsmap("nfkc")), n.SentencePieceNormalizer(), n.MarkSpaces()),
    *(s.WhitespaceSplit(), s.WhitespaceRuns(), s.Whitespace(), s.BertSplit(), s.GgufBertSplit()),
    *(s.Punctuation(), s.Digits(), s.Digits(individual=True), s.SubwordNmtSplit(), s.Split(",")),
    *(s.FixedLength(), s.Metaspace(), s.Metaspace(split=False), *map(Scan, PATTERNS)),
    OnByteSymbols(s.Digits(individual=True)),
]


def kinds(base):
    return {kind for child in base.__subclasses__() for kind in {child} | kinds(child)}


def test_every_step_is_tried_here():
    ours = {kind for kind in kinds(Step) if kind.__module__.startswith("explorer.core")}
    assert {kind for kind in ours if kind.__name__[0] != "_"} - {n.Marking} == set(map(type, STEPS))


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_a_step_does_what_it_declares(step):
    results = {text: run(text, step) for text in (TEXT, TEXT.strip())}
    assert step.cuts == any(len(result.starts) > 1 for result in results.values())
    assert step.rewrites == any(result.data != text.encode() for text, result in results.items())
    assert (step.marker == "▁") == ("▁".encode() in results[TEXT].data)
    if not isinstance(step, s.FixedLength):
        groups = pieces(run("1" * 13, step))
        assert step.digit_group == (len(groups[0]) if len(groups) > 1 else 0)


@pytest.mark.parametrize("name", FAMILIES)
def test_decoders_declare_the_space_between_two_texts(name):
    tokenizer = pipeline(name)
    twice = tokenizer.decode(tokenizer.encode("a").ids.tolist() * 2)
    assert twice == ("a a" if any(decoder.spaces_texts for decoder in tokenizer.decoders) else "aa")


@pytest.mark.parametrize(
    ("name", "has_merges", "parameter"),
    [("gpt2", True, "dropout"), ("unigram", False, "alpha"), ("wordpiece", False, None)],
)
def test_a_model_declares_what_it_can_do(name, has_merges, parameter):
    model = pipeline(name).model
    assert model.has_merges == has_merges == (model.ranks.max() >= 0)
    assert (model.sampling_parameter and model.sampling_parameter.name) == parameter
