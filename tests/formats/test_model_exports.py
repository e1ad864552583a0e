"""The .model and vocab.txt writers, and tokenizer.json from SentencePiece, judged by their own libraries."""

import pytest
import tokenizers
from sentencepiece import SentencePieceProcessor

import explorer
from explorer import formats
from explorer.library import own
from tests import vocabularies
from tests.formats.checks import ids
from tests.strategies import own_fragments, tricky_texts
from tests.training.runs import training
from tests.training.texts import english, prose


def texts_for(tokenizer):
    return [*tricky_texts(120, extra=[*own_fragments(tokenizer), "▁", "\ufdd0_", "<s>", "<0x41>"]), " " * 37]


def trained(style):
    return training(prose("en") + prose("hi") + "a▁b " * 9, style, vocab_size=700).finish().tokenizer()


@pytest.mark.parametrize("name", ["sentencepiece-bpe", "unigram", "mistral-v3", "t5-spm"])
def test_a_model_file_gives_our_ids_in_sentencepiece(name, tmp_path):
    real = name in vocabularies.ENTRIES
    ours = vocabularies.ours(name) if real else trained(name)
    ours.save(path := tmp_path / "own.model")
    theirs, reopened = SentencePieceProcessor(model_file=str(path)), explorer.load(path)
    assert (theirs.vocab_size(), theirs.id_to_piece(theirs.eos_id())) == (len(ours), "</s>")
    for text in texts_for(ours):
        expected = theirs.encode(text)
        assert expected == ours.encode(text, parse_special=False).ids.tolist() == ids(reopened, text), text
        assert real or theirs.decode(expected) == reopened.decode(expected) == text


@pytest.mark.parametrize("name", ["mistral-v1", "gguf-llama-spm"])
def test_sentencepiece_bpe_gives_our_ids_in_tokenizers(name, tmp_path):
    ours = vocabularies.ours(name)
    ours.save(tmp_path / "own.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "own.json"))
    for text in texts_for(ours):
        assert theirs.encode(text, add_special_tokens=False).ids == ids(ours, text), text


@pytest.mark.parametrize("name", ["wordpiece", "bert"])
def test_vocab_txt_gives_our_ids_in_berts_tokenizer(name, tmp_path):
    ours = vocabularies.ours(name) if name == "bert" else trained(name)
    ours.save(path := tmp_path / "vocab.txt")
    theirs = tokenizers.BertWordPieceTokenizer(str(path), lowercase=name == "bert")
    for text in texts_for(ours):
        assert theirs.encode(text).ids == ours.encode(text, add_special=True).ids.tolist(), text
    assert ids(explorer.load(path), prose("en")) == ids(ours, prose("en"))


@pytest.mark.parametrize(
    ("name", "format", "reason"),
    [
        ("english", "sentencepiece", "this is Byte-level BPE"),
        ("english", "vocab.txt", "only WordPiece"),
        ("t5", "sentencepiece", "cannot prepare text exactly"),
        ("t5-spm", formats.FOLDER, "start from the model's own tokenizer.json"),
    ],
)
def test_an_export_that_would_give_other_ids_is_refused(name, format, reason):
    assert reason in formats.refusal(english() if name == "english" else vocabularies.ours(name), format)


@pytest.mark.parametrize("name", ["t5-spm", "smollm2"])
def test_the_library_keeps_what_the_file_cannot_hold(name):
    ours = vocabularies.ours(name)
    kept = explorer.load(own.keep(ours, "mine"))
    assert (kept.roles, kept.chat_template, kept.template) == (ours.roles, ours.chat_template, ours.template)
    assert ids(kept, prose("de")) == ids(ours, prose("de"))
