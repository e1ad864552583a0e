import pytest
from tokenizers import Tokenizer as Reference

import explorer
from explorer.base.storage import resource
from tests.training.texts import LANGUAGES, prose
from tests.vocabularies import udhr


@pytest.mark.parametrize(("name", "size"), [("english", 8_192), ("multilingual", 32_768)])
def test_a_built_in_vocabulary_is_an_ordinary_tokenizer_json(name, size):
    path = resource(f"vocabularies/{name}.json")
    tokenizer, text = (
        explorer.load(path),
        "<|endoftext|>".join(prose(language)[:1500] for language in LANGUAGES),
    )
    encoding = tokenizer.encode(text)
    assert tokenizer.vocabulary.size == size
    assert encoding.lossless
    assert encoding.ids.tolist() == Reference.from_file(str(path)).encode(text).ids


def test_the_multilingual_one_is_shorter_in_every_other_language():
    english, multilingual = (
        explorer.load(resource(f"vocabularies/{name}.json")) for name in ("english", "multilingual")
    )
    for language, text in udhr().items():
        if language not in ("eng", "mya"):  # it saw no Burmese
            assert len(multilingual.encode(text)) < 0.9 * len(english.encode(text)), language
