import pytest
import sentencepiece

from explorer import ExplorerError, formats
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import own_fragments, tricky_texts

OPTIONS = [
    {},
    {"byte_fallback": True},
    {"add_dummy_prefix": False, "remove_extra_whitespaces": False},
    {"treat_whitespace_as_suffix": True},
    {"split_by_whitespace": False, "remove_extra_whitespaces": False},
    {
        "user_defined_symbols": "<mask>,low,ｶﾞ",
        "control_symbols": "[CLS]",
        "normalization_rule_name": "nmt_nfkc_cf",
    },
]


@pytest.mark.parametrize("model_type", ["bpe", "unigram"])
@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: ",".join(options))
def test_each_training_option(tmp_path, model_type, options):
    model = samples.sentencepiece_model(model_type, **options)
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model)
    tokenizer = formats.read(samples.place(tmp_path, {"own.model": model}))
    for text in tricky_texts(100, seed=3, extra=own_fragments(tokenizer)):
        assert ids(tokenizer, text) == theirs.encode(text), text


def test_the_denormalizer_is_applied(tmp_path):
    model = samples.denormalizing_model()
    theirs = sentencepiece.SentencePieceProcessor(model_proto=model)
    tokenizer = formats.read(samples.place(tmp_path, {"own.model": model}))
    assert tokenizer.decode(ids(tokenizer, "Free ferry")) == "Free ferry"
    for text in tricky_texts(100, seed=3, extra=["F", "^f", "^"]):
        assert tokenizer.decode(ids(tokenizer, text)) == theirs.decode(theirs.encode(text)), text


def test_a_word_model_is_refused_by_name(tmp_path):
    with pytest.raises(ExplorerError, match="word model is not implemented"):
        formats.read(samples.place(tmp_path, {"own.model": samples.sentencepiece_model("word")}))
