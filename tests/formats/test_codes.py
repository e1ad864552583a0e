import io
import random
import re

import pytest
from subword_nmt.apply_bpe import BPE

from explorer import formats
from explorer.formats import codes
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts


def applied(theirs, text):
    return "".join(theirs.process_line(line) for line in io.StringIO(text, newline=""))


def test_the_reference_corpus_byte_for_byte():
    corpus = vocabularies.shared("subword-nmt/corpus.en").read_bytes().decode()
    expected = vocabularies.shared("subword-nmt/corpus.bpe.ref.en").read_bytes().decode()
    assert codes.segment(vocabularies.ours("codes"), corpus) == expected


def test_24_languages_and_tricky_text():
    tokenizer, theirs = vocabularies.ours("codes"), vocabularies.library("codes")
    for text in [*vocabularies.udhr().values(), *tricky_texts(200)]:
        expected = applied(theirs, text)
        assert codes.segment(tokenizer, text) == expected
        assert len(ids(tokenizer, text)) == len(re.findall(r"[^ \r\n]+", expected))


@pytest.mark.parametrize("version", [1, 2])
def test_random_codes_in_any_order_and_their_export(tmp_path, version):
    rng = random.Random(version)
    for _ in range(30):
        inner, final, pairs = list("abc"), ["</w>"] if version == 1 else ["a</w>", "b</w>"], [("a", "b")]
        for _ in range(12):
            pairs.append((rng.choice(inner), rng.choice(inner + final)))
            (final if pairs[-1][1] in final else inner).append("".join(pairs[-1]))
        pairs[1:] = rng.sample(pairs[1:], 12)
        content = samples.lines(["#version: 0.2"][: version - 1] + [" ".join(pair) for pair in pairs])
        tokenizer = formats.read(samples.place(tmp_path, {"own.codes": content}))
        tokenizer.save(tmp_path / "again.codes", overwrite=True)
        text = "".join(rng.choices("aaabbcd ", k=300))
        for data in (content, (tmp_path / "again.codes").read_bytes()):
            assert codes.segment(tokenizer, text) == applied(BPE(io.StringIO(data.decode())), text)


def test_an_unmerged_end_of_word_is_no_token_in_version_1():
    tokenizer = codes.from_pairs("", [("l", "o"), ("w", "</w>")], version=1)
    encoding = tokenizer.encode("low lo ol")
    assert [tokenizer.token_text(id) for id in encoding.ids] == ["lo", "w</w>", "lo</w>", "o", "l</w>"]
    assert encoding.lossless
