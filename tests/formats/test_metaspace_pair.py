import pytest
from tokenizers import SentencePieceBPETokenizer

from explorer import ExplorerError, formats
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts


def test_the_ids_are_those_of_the_class_that_saved_the_pair(tmp_path):
    trained = SentencePieceBPETokenizer()
    corpus = [*"\n".join(samples.CORPUS).splitlines(), "Ġ is a Maltese letter"]
    trained.train_from_iterator(corpus, vocab_size=900, special_tokens=["<unk>", "<s>"], show_progress=False)
    paths = trained.save_model(str(tmp_path), "own")
    theirs, tokenizer = SentencePieceBPETokenizer.from_file(*paths), formats.read(tmp_path)
    assert "defaults are assumed" in tokenizer.count_notes[0]
    for text in [*tricky_texts(300), "<s>low<unk>"]:
        assert ids(tokenizer, text) == theirs.encode(text).ids, text
    assert formats.read(paths[1]).decode(ids(tokenizer, "the lowest")) == "the lowest"


def test_a_merge_of_a_line_end_is_refused_with_the_way_out(tmp_path):
    with pytest.raises(ExplorerError, match=r"hold a line end.*tokenizer\.json"):
        formats.read(samples.place(tmp_path, samples.pair(["▁", ".", "\n", ".\n"], [(".", "\n")])))
