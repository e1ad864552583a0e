import pytest
import tiktoken

from explorer import formats
from explorer.base.errors import PatternNeeded
from explorer.core.patterns import PATTERNS
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts


def test_the_ids_are_tiktokens_as_moonshot_sets_it_up(tmp_path):
    # With a token for every two bytes, each cut of the pattern shows in the ids.
    tokens = [*(bytes([byte]) for byte in range(256)), *(pair.to_bytes(2) for pair in range(1 << 16))]
    size = len(tokens)
    config = {
        "auto_map": {"AutoTokenizer": ["tokenization_kimi.TikTokenTokenizer", None]},
        "tokenizer_class": "TikTokenTokenizer",
        "added_tokens_decoder": {size: {"content": "[BOS]"}, size + 2: {"content": "<|im_end|>"}},
        "bos_token": "[BOS]",
    }
    files = {
        "": b"",
        "tiktoken.model": samples.rank_file(tokens),
        "tokenizer_config.json": samples.as_json(config),
    }
    tokenizer = formats.read(samples.place(tmp_path, files))
    specials = {"[BOS]": size, f"<|reserved_token_{size + 1}|>": size + 1, "<|im_end|>": size + 2}
    theirs = tiktoken.Encoding(
        "kimi", pat_str=PATTERNS["kimi"], mergeable_ranks=samples.numbered(tokens), special_tokens=specials
    )
    assert (tokenizer.count_notes, len(tokenizer.vocabulary)) == ((), size + 256)
    for text in [*tricky_texts(300), "a雨 雨です々〇 It's".join(specials)]:
        assert ids(tokenizer, text, add_special=True) == theirs.encode(text, allowed_special="all"), text


def test_the_pattern_is_not_assumed_in_silence(tmp_path):
    with pytest.raises(PatternNeeded):
        formats.read(samples.place(tmp_path, {"tiktoken.model": samples.rank_file()}))
    assert "assumed" in formats.read(samples.place(tmp_path, samples.folders()["kimi"])).count_notes[0]
