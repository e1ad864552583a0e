"""Extending."""

import numpy as np
import pytest
from tokenizers import Tokenizer as Reference

import explorer
from explorer.corpus.documents import Corpus
from explorer.training.options import TrainingOptions
from explorer.training.run import Training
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
    words = explorer.load(write("[UNK]\n[CLS]\n[SEP]\ntext\n##s\n", "vocab.txt"))
    with pytest.raises(explorer.ExplorerError, match=r"Only BPE.*WordPiece"):
        explorer.train(write("text"), merges=1, extend=words)


def test_a_base_without_a_list_of_merges_is_refused(write):
    with pytest.raises(explorer.ExplorerError, match=r"same model's tokenizer\.json"):
        explorer.train(write("text"), merges=1, extend=ours("mistral-v1"))


def test_characters_that_fell_back_to_bytes_get_tokens_and_words_stay_apart(write, marked_base):
    extended = explorer.train(write("ሰው ሁሉ ሰው ሁሉ"), merges=4, extend=marked_base)
    assert [extended.token_text(id) for id in extended.encode("ሰው ሁሉ").ids] == ["▁ሰው", "▁ሁሉ"]
