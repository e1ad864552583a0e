"""Extending."""

import re
from dataclasses import replace

import numpy as np
import pytest
from tokenizers import Tokenizer as Reference

import explorer
from explorer.core.models import WordLevel
from explorer.corpus.source import Corpus
from explorer.training.options import TrainingOptions
from explorer.training.run import Training
from explorer.training.verdict import findings
from tests.strategies import tricky_texts
from tests.training.runs import in_own_library, run_on, small
from tests.training.texts import english, prose
from tests.vocabularies import ours


@pytest.fixture
def text():
    return "".join(prose(name) for name in ("vi", "am", "sw"))


@pytest.mark.parametrize("name", ["english", "gpt2", "p50k", "llama3", "smollm2", "neox", "marked"])
def test_old_ids_and_merges_stay_and_every_new_token_is_reached(name, text, marked_base, tmp_path):
    base = marked_base if name == "marked" else english() if name == "english" else ours(name)
    history = Training(Corpus(texts=(text.encode(),)), TrainingOptions(merges=300, extend=base)).finish()
    extended = history.tokenizer()
    old = len(base.vocabulary)
    assert extended.vocabulary.tokens[:old] == base.vocabulary.tokens
    assert np.array_equal(extended.vocabulary.kinds[:old], base.vocabulary.kinds)
    assert len(extended.merges) == len(base.merges) + 300
    for half in "left", "right", "result":
        assert np.array_equal(getattr(extended.merges, half)[:-300], getattr(base.merges, half))
    assert (
        len(set(extended.vocabulary.tokens[old:]) - set(base.vocabulary.tokens))
        == len(extended.vocabulary) - old
    )

    encoding = extended.encode(text)
    assert extended.model.uses(encoding.ids)[-300:].all()
    assert extended.decode(encoding.ids) == base.decode(base.encode(text).ids)
    assert len(encoding) == history.lengths[-1, 0] < len(base.encode(text))
    other = prose("ja") + "   indented\n\n        more"
    assert history.tokenizer(0).encode(other).ids.tolist() == base.encode(other).ids.tolist()

    if name != "llama3":  # which adds only time
        extended.save(tmp_path / "out.json")
        sample = text + other + "".join(token.content for token in base.added.tokens[:3])
        reference = Reference.from_file(str(tmp_path / "out.json"))
        assert reference.encode(sample, add_special_tokens=False).ids == extended.encode(sample).ids.tolist()


@pytest.mark.parametrize("style", ["byte-level", "subword-nmt"])
def test_extending_on_the_same_text_equals_never_having_stopped(write, text, style):
    path = write(text)
    half = explorer.train(path, merges=200, style=style)
    assert (
        explorer.train(path, merges=200, extend=half).merges
        == explorer.train(path, merges=400, style=style).merges
    )


def test_new_special_tokens_follow_the_old_ids(write):
    extended = explorer.train(
        write("zqzq<|new|>"), merges=1, extend=english(), special_tokens=["<|endoftext|>", "<|new|>"]
    )
    assert extended.encode("<|endoftext|><|new|>zq").ids.tolist() == [0, 8192, 8193]


def test_what_cannot_be_extended_is_refused(write):
    with pytest.raises(explorer.ExplorerError, match="already has 8,192 tokens"):
        explorer.train(write("text"), 8_000, extend=english())
    with pytest.raises(explorer.ExplorerError, match="cannot be extended"):
        explorer.train(
            write("text"), merges=1, extend=replace(english(), model=WordLevel(english().vocabulary))
        )
    with pytest.raises(explorer.ExplorerError, match="no script named 'Hindi'"):
        explorer.train("absent.txt", merges=1, extend=english(), scripts="Hindi")
    with pytest.raises(explorer.ExplorerError, match="no word in Thai"):
        explorer.train(write("text"), merges=1, extend=english(), scripts="Thai")
    with pytest.raises(explorer.ExplorerError, match="depend on its own split"):
        explorer.train(write("text"), merges=1, extend=small("wordpiece"), pattern="none")


def test_characters_that_fell_back_to_bytes_get_tokens_and_words_stay_apart(write, marked_base):
    extended = explorer.train(write("ሰው ሁሉ ሰው ሁሉ"), merges=4, extend=marked_base)
    assert [extended.token_text(id) for id in extended.encode("ሰው ሁሉ").ids] == ["▁ሰው", "▁ሁሉ"]


def new_tokens(extended, base):
    return [extended.token_text(id) for id in range(len(base.vocabulary), len(extended.vocabulary))]


@pytest.mark.parametrize(
    "name", ["sentencepiece-bpe", "unigram", "wordpiece", "mistral-v1", "t5", "t5-spm", "bert"]
)
def test_every_kind_keeps_its_ids_counts_exactly_and_maps_to_the_base(name, text, tmp_path):
    base, held = small(name), prose("am")[::-1] + prose("ja")
    history = run_on(text, held, merges=200, extend=base, special_tokens=("<|new|>",))
    extended, old = history.tokenizer(), len(base.vocabulary)
    assert extended.vocabulary.tokens[:old] == base.vocabulary.tokens
    assert len(extended.vocabulary.ids) == len(extended) == history.size(len(history)) > old + 200
    assert history.lengths[-1, :2].tolist() == [extended.count(text), extended.count(held)]
    assert history.base_lengths[:2] == (base.count(text), base.count(held))
    assert extended.model.unknown not in extended.encode(prose("sw")).ids
    assert len({*extended.encode(text).ids.tolist()} - {*range(old)}) > 150

    rows = extended.token_map.rows()
    assert rows[: old + 1] == [*([id] for id in range(old)), base.encode("<|new|>").ids.tolist()]
    for id, row in enumerate(rows[old + 1 :], old + 1):
        if base.model.unknown not in row:
            assert b"".join(map(base.token_bytes, row)) == extended.token_bytes(id)
    for theirs in in_own_library(extended, tmp_path):
        for sample in text, held, *tricky_texts(30):
            assert theirs(sample) == extended.encode(sample, parse_special=False).ids.tolist()


@pytest.mark.parametrize("form", [".model", ".json", "unigram"])
def test_new_tokens_obey_the_bases_habits(form, tmp_path):
    base = small("unigram" if form == "unigram" else "mistral-v1")
    if form == ".json":
        base.save(tmp_path / "base.json")
        base = explorer.load(tmp_path / "base.json")
    text = "нас там нам тут\n" * 50 + "सन 2008 में,  वह  abcवह २००८ ።\n" * 50 + prose("hi")
    extended = run_on(text, merges=400, extend=base).tokenizer()
    assert [extended.token_text(id) for id in extended.encode("2008").ids] == ["▁", "2", "0", "0", "8"]
    assert {"▁वह", "▁тут"} <= {extended.token_text(id) for id in extended.encode("वह тут").ids}
    broken = re.compile(r".▁|\d.|.\d|[a-z,][ऀ-ॿ]|[ऀ-ॿ][a-z,]")
    assert list(filter(broken.search, new_tokens(extended, base))) == []


@pytest.mark.parametrize("name", ["english", "sentencepiece-bpe", "unigram", "wordpiece"])
def test_chosen_scripts_leave_other_text_as_it_was(name):
    base, other = small(name), prose("de") + "    x = 1\n" * 99 + prose("sw")
    text = other + prose("hi").replace("क", "कx")
    history = run_on(text, merges=100, extend=base, scripts=("Devanagari",))
    extended = history.tokenizer()
    assert extended.encode(other).ids.tolist() == base.encode(other).ids.tolist()
    assert not re.search(rb"[!-~]", b"".join(map(extended.token_bytes, range(len(base), len(extended)))))
    assert history.lengths[-1, 0] == extended.count(text)
    everything = run_on(text, merges=100, extend=base)
    assert 0 < findings(history, 100).share_changed < findings(everything, 100).share_changed


@pytest.mark.parametrize("name", ["english", "cl100k", "mistral-v1"])
def test_another_pattern_gives_tokens_across_words_and_numbers_stay(name, tmp_path):
    base = small(name).truncated(12_000) if name == "cl100k" else small(name)
    text = "by the way, 1234567 of the " * 40
    history = run_on(text, merges=5, extend=base, pattern="none")
    extended = history.tokenizer()
    assert b" of the" in b"|".join(map(extended.token_bytes, extended.encode(text).ids))
    assert (history.base_lengths[0], history.lengths[-1, 0]) == (base.count(text), extended.count(text))
    if name != "english":  # which has no habit with digits
        assert extended.encode("1234567").ids.tolist() == base.encode("1234567").ids.tolist()
    for theirs in in_own_library(extended, tmp_path):
        assert theirs(text) == extended.encode(text).ids.tolist()


def test_changed_ids_are_a_cost_and_the_splits_limit_comes_first(monkeypatch):
    monkeypatch.setattr("explorer.training.verdict.general_sample", lambda: b"zq and you")
    found = findings(run_on("zq", merges=1, extend=english()), 1)
    assert found.share_changed == 0.2
    assert found.cost.startswith("The cost: 20.0% of ordinary text")

    cut, whole = (
        run_on(prose("hi"), merges=200, extend=english(), pattern=each) for each in ("gpt2", "o200k")
    )
    assert str(findings(cut, 200)).startswith("The base's split limits this result: it cuts words at their")
    assert findings(whole, 200).limit == ""
    assert whole.lengths[-1, 0] < cut.pieces[0] == len(english().prepare(prose("hi").encode()).ids)
