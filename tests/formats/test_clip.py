from transformers import CLIPTokenizer

from explorer import formats
from explorer.formats.folder import choose_files
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts

CONFIG = {"tokenizer_config.json": samples.as_json({"tokenizer_class": "CLIPTokenizer"})}


def test_the_ids_are_those_of_transformers(tmp_path):
    alone = formats.read(samples.place(tmp_path, samples.folders()["clip"]))
    theirs = CLIPTokenizer.from_pretrained(samples.place(tmp_path, {"": b"", **CONFIG}))
    assert ids(alone, "At a") == [512, 320]
    assert alone.decode(ids(alone, "At  a LOW é")) == "at a low é"
    for tokenizer in (alone, formats.read(tmp_path)):
        assert not tokenizer.count_notes
        for text in [*tricky_texts(300), "<|ENDOFTEXT|> it's <|endoftext|>"]:
            assert ids(tokenizer, text, add_special=True) == theirs.encode(text), text


def test_a_stable_diffusion_folder_opens_its_first_tokenizer(tmp_path):
    files = samples.folders()["clip"] | CONFIG
    samples.place(tmp_path / "tokenizer", files)
    assert (formats.read(tmp_path).name, formats.read(tmp_path).count_notes) == (tmp_path.name, ())
    padded = samples.as_json({"tokenizer_class": "CLIPTokenizer", "pad_token": "!"})
    samples.place(tmp_path / "tokenizer_2", files | {"tokenizer_config.json": padded})
    first = formats.read(tmp_path)
    assert "also uses tokenizer_2/" in first.count_notes[0]
    assert (ids(first, "at!"), ids(formats.read(tmp_path / "tokenizer_2"), "at!")) == ([512, 256], [512, 0])

    listing = [
        "model_index.json",
        *(f"{sub}/{name}" for sub in ("tokenizer", "tokenizer_2") for name in files),
    ]
    assert choose_files(listing) == [*(f"tokenizer/{name}" for name in files), listing[-1]]
