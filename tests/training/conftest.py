import json

import pytest
from tokenizers import Tokenizer, decoders, models, normalizers, trainers

import explorer
from tests.training.texts import prose


@pytest.fixture
def write(tmp_path):
    """`write("some text")` gives the path of a new file that holds exactly it."""

    def write(text, name=None):
        path = tmp_path / (name or f"text-{len(list(tmp_path.iterdir()))}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture(scope="session")
def marked_base(tmp_path_factory):
    """A small vocabulary of Llama 2's kind: "▁" for a space, no splitting, and byte fallback."""
    reference = Tokenizer(models.BPE(byte_fallback=True))
    reference.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    reference.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    words = [*prose("en").split(), *["   "] * 50]
    reference.train_from_iterator(
        words, trainers.BpeTrainer(vocab_size=400, special_tokens=["<s>"], show_progress=False)
    )
    content = json.loads(reference.to_str())
    content["model"]["vocab"] |= {f"<0x{byte:02X}>": 400 + byte for byte in range(256)}
    path = tmp_path_factory.mktemp("marked") / "tokenizer.json"
    path.write_text(json.dumps(content))
    return explorer.load(path)
