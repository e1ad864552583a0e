import pytest

import explorer
from explorer.analysis.vocabulary.audit.contents import contents_of
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Vocabulary
from tests.analysis.small_vocabularies import small
from tests.vocabularies import ours, reference


@pytest.mark.parametrize("name", ["multilingual", "wordpiece", "scored-bpe", "suffix-bpe"])
def test_every_token_has_one_script_and_one_kind(name):
    contents = contents_of(VocabularyTable.of(small(name)))
    for title in ("Script", "Kind"):
        ids = [id for group in contents.breakdowns[title].groups for id in group.ids.tolist()]
        assert sorted(ids) == list(range(len(small(name))))
    assert sum(map(sum, contents.as_json()["by_id"]["scripts"].values())) == len(small(name))


def test_numbers_variants_and_the_longest():
    extra = [b"lo", b"low", b" l", b" lo", b" low", b"Lo", b"10", b"12", b"07", b"123"]
    tokenizer = Tokenizer("toy", BPE(Vocabulary.of([*(bytes([byte]) for byte in range(256)), *extra])))
    contents = contents_of(VocabularyTable.of(tokenizer))

    def texts(breakdown, group):
        return [tokenizer.token_text(id) for id in contents.breakdowns[breakdown][group].ids]

    assert contents.single_numbers.tolist() == [*range(11), 12, 123]
    assert "from 0 to 10 is a single token, and so are 2 more" in contents.breakdowns["Numbers"].summary
    assert (texts("Numbers", "10 to 99"), texts("Numbers", "Leading zeros")) == (["10", "12"], ["07"])
    assert texts("Variants", "One of 3 forms") == ["L", "l", " l", "lo", " lo", "Lo"]
    assert contents.variants == 26 + 4
    assert tokenizer.token_text(contents.longest[0]) == " low"


@pytest.mark.parametrize(("name", "seams"), [("llama3", (100_000,)), ("gpt2", ())])
def test_real_seams_and_numbers(name, seams):
    contents, encode = contents_of(VocabularyTable.of(ours(name))), reference(name)
    assert contents.seams == seams
    assert contents.single_numbers.tolist() == [n for n in range(10_000) if len(encode(str(n))) == 1]


@pytest.mark.parametrize("name", ["bytes", "whitespace"])
def test_a_baseline_is_described_but_not_checked(name):
    tokenizer = explorer.load(name)
    size, audit = len(tokenizer), explorer.audit(tokenizer)
    assert (audit.as_json()["size"], audit.findings) == (size, [])
    assert "not checked" in audit._repr_html_()
