import pytest
from transformers import MarianTokenizer

from explorer import ExplorerError, formats
from explorer.formats.folder import choose_files
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts


@pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")
def test_the_ids_are_those_of_transformers(tmp_path):
    samples.place(tmp_path, samples.marian())
    theirs = MarianTokenizer(*(str(tmp_path / name) for name in ("source.spm", "target.spm", "vocab.json")))
    bare = formats.read(tmp_path)
    theirs.save_pretrained(tmp_path / "saved")
    for tokenizer in (bare, formats.read(tmp_path / "saved")):
        assert not tokenizer.count_notes
        for text in [*tricky_texts(300), ">>fra<< the lowest", "low</s> ᚠ end ᚠᚠ <pad>"]:
            assert ids(tokenizer, text, add_special=True) == theirs.encode(text), text
    assert bare.decode([3, 4]) == "loweᚠ"


def test_both_files_are_needed(tmp_path):
    assert choose_files(["config.json", *samples.marian()]) == ["vocab.json", "source.spm", "config.json"]
    files = {"vocab.json": samples.marian()["vocab.json"], "config.json": b'{"model_type": "marian"}'}
    with pytest.raises(ExplorerError, match=r"Put source\.spm in the same folder"):
        formats.read(samples.place(tmp_path, files))
