"""Training from strings in memory."""

import pytest

import explorer
from explorer.base.errors import ExplorerError
from tests.corpus.samples import write_parquet

LINES = ["low lower lowest", "", ".", "newest and widest, naïve."] * 30


def learned(*given, **options):
    tokenizer = explorer.train(*given, merges=12, **options)
    return [tokenizer.token_bytes(id) for id in range(256, 268)]


def test_strings_teach_what_a_file_or_a_column_of_them_does(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("".join(f"{line}\n" for line in LINES).encode())
    expected = learned(path)
    assert learned(LINES) == learned(iter(LINES)) == learned(texts=(line for line in LINES)) == expected
    with path.open(encoding="utf-8") as file:
        assert learned(file) == expected
    rows = [{"a": LINES[0], "b": LINES[3]}] * 30
    assert learned(write_parquet(tmp_path / "a.parquet", rows), column=["a", "b"]) == expected


@pytest.mark.parametrize(
    "paths", [["corpus"], ["my own notes.txt"], ["My Documents"], ["a b/c d e", "f"], "a b c"]
)
def test_a_mistyped_path_is_not_learned_from(paths):
    with pytest.raises(ExplorerError, match="no such file"):
        learned(paths)


def test_strings_that_could_be_either_are_never_taken_in_silence(write):
    with pytest.raises(ExplorerError, match="names a file or folder, but other items read as texts"):
        learned([str(write("low lower")), *LINES])
    with pytest.raises(ExplorerError, match="pass them as texts="):
        learned(["low", "lower", "newest", "widest"] * 5)
    with pytest.raises(ExplorerError, match="no such file"):
        learned([f"my data/part {number}.txt\n" for number in range(20)])
    with pytest.warns(UserWarning, match="learned from as texts: 'Training Corpus 0'"):
        learned([f"Training Corpus {number}" for number in range(20)])


def test_what_is_not_text_is_named():
    with pytest.raises(TypeError, match="number 2 is NoneType"):
        learned(texts=["a", None])
    with pytest.raises(TypeError, match="pass its column"):
        learned([{"text": "a"}])
    with pytest.raises(ExplorerError, match="used up"):
        learned(texts=iter(()))
