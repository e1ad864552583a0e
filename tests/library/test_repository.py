import pytest

from explorer.base.errors import ExplorerError
from explorer.library.loading import canonical, locate
from explorer.library.repository import Repository

PAGE = "https://huggingface.co/someone/model"


@pytest.mark.parametrize(
    ("spec", "revision", "path"),
    [
        ("someone/model", "main", ""),
        ("someone/model@refs/pr/3", "refs/pr/3", ""),
        (f"{PAGE}/", "main", ""),
        (f"{PAGE}?library=transformers#usage", "main", ""),
        (f"{PAGE}/discussions/12", "main", ""),
        (f"{PAGE}/tree/v1.0", "v1.0", ""),
        (f"{PAGE}/commit/abc123", "abc123", ""),
        (f"{PAGE}/tree/main/tokenizer_2/", "main", "tokenizer_2"),
        (f"{PAGE}/blob/main/tokenizer.json", "main", "tokenizer.json"),
        (f"{PAGE}/resolve/main/Q4/a%2Bb.gguf?download=true", "main", "Q4/a+b.gguf"),
        (f"{PAGE}/raw/refs%2Fpr%2F3/vocab.txt", "refs/pr/3", "vocab.txt"),
        (f"{PAGE}/blob/refs/pr/3/vocab.txt", "refs/pr/3", "vocab.txt"),
        ("www.huggingface.co/someone/model", "main", ""),
        ("hf.co/someone/model", "main", ""),
        ("hf://someone/model", "main", ""),
        ("hf://models/someone/model@v1/original/tokenizer.model", "v1", "original/tokenizer.model"),
    ],
)
def test_every_form_of_address_is_read_and_can_be_stored(spec, revision, path):
    assert locate(spec) == locate(canonical(spec)) == Repository("someone/model", revision, path)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("https://huggingface.co/datasets/someone/texts", "is a dataset, not a model"),
        ("hf://spaces/someone/demo", "is a space"),
        ("https://huggingface.co/someone", "names no model"),
        (f"{PAGE}/blob/main/../../other/vocab.txt", "names no model"),
        (f"{PAGE}/blob/main/%2E%2E/vocab.txt", "names no model"),
        (f"{PAGE}/tree/%2E%2E", "names no model"),
    ],
)
def test_an_address_of_something_else_is_said_to_be(spec, message):
    with pytest.raises(ExplorerError, match=message):
        locate(spec)


LISTING = ["README.md", "tokenizer.json", "tokenizer.model", "tokenizer_config.json", "../vocab.txt"]
LISTING += ["two/vocab.json", "two/merges.txt", "q/a-mmproj.gguf", "q/b-00001-of-00002.gguf"]
LISTING += ["q/b-00002-of-00002.gguf", "q/c.gguf"]


@pytest.mark.parametrize(
    ("path", "target", "files"),
    [
        ("", "", ["tokenizer.json", "tokenizer_config.json"]),
        ("README.md", "", ["tokenizer.json", "tokenizer_config.json"]),
        ("tokenizer.json", "", ["tokenizer.json", "tokenizer_config.json"]),
        ("tokenizer.model", "tokenizer.model", ["tokenizer.model", "tokenizer_config.json"]),
        ("two", "two", ["two/vocab.json", "two/merges.txt"]),
        ("two/merges.txt", "two", ["two/vocab.json", "two/merges.txt"]),
        ("q", "q/b-00001-of-00002.gguf", ["q/b-00001-of-00002.gguf"]),
        ("q/c.gguf", "q/c.gguf", ["q/c.gguf"]),
    ],
)
def test_what_a_path_selects(path, target, files):
    selection = Repository("someone/model", path=path).select(LISTING)
    assert (selection.target, selection.files) == (target, files)
