import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import explorer
from explorer.core.baselines import BASELINES
from explorer.core.marks import Mark
from explorer.native import threads
from explorer.reference import encoders
from tests import vocabularies
from tests.analysis.small_vocabularies import small
from tests.core.pipelines import FAMILIES, pipeline
from tests.strategies import tricky_text, tricky_texts
from tests.vocabularies import ours


def columns(encoding):
    return encoding.ids.tolist(), encoding.starts.tolist(), encoding.ends.tolist()


def test_importing_and_encoding_load_no_qt():
    code = "import explorer, sys; explorer.load('bytes').encode('a'); print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("name", FAMILIES)
def test_threads_change_nothing(name, monkeypatch):
    monkeypatch.setattr(threads, "BYTES_PER_THREAD", 8)
    for text in tricky_texts(25, parts=80):
        assert columns(pipeline(name).encode(text, threads=5)) == columns(
            pipeline(name).encode(text, threads=1)
        )


def test_one_tokenizer_serves_several_threads():
    texts = list(vocabularies.udhr().values()) * 3
    with ThreadPoolExecutor(4) as pool:
        results = [encoding.ids.tolist() for encoding in pool.map(ours("cl100k").encode, texts)]
    assert results == list(map(vocabularies.reference("cl100k"), texts))


def test_a_cache_that_overflows_stays_right():
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgjkqvwxz", k=rng.choice([5, 12, 200]))) for _ in range(45_000)]
    text = " ".join(words + words[:500])
    assert ours("r50k").encode(text, threads=1).ids.tolist() == vocabularies.reference("r50k")(text)


@pytest.mark.parametrize("name", ["english", "ranks", "scored-bpe"])
def test_dropout_runs_from_the_plain_encoding_to_base_symbols(name):
    tokenizer, text = small(name), "The widest việc of 2048000 strawberries"
    plain = tokenizer.encode(text).ids.tolist()
    assert tokenizer.encode(text, dropout=0.0).ids.tolist() == plain
    assert columns(tokenizer.encode(text, dropout=1.0)) == columns(tokenizer.truncated(0).encode(text))
    samples = [tokenizer.encode(text, dropout=0.3, seed=seed).ids.tolist() for seed in (0, 0, 1, 2)]
    assert samples[0] == samples[1] != samples[2] != samples[3]
    assert {tokenizer.decode(ids) for ids in samples} == {text}
    assert tokenizer.encode(text).ids.tolist() == plain  # no sample reached the cache


@pytest.mark.parametrize("name", ["english", "ranks"])
def test_a_truncated_tokenizer_is_its_first_merges(name):
    whole = small(name)
    short = whole.truncated(700)
    assert list(short.merges) == list(whole.merges[:700])
    assert short.label.endswith("(first 700 merges)")
    ranks = {(whole.token_bytes(m.left), whole.token_bytes(m.right)): r for r, m in enumerate(short.merges)}
    for word in (" strawberry", " việc", " the", "tokenization"):
        expected = encoders.bpe([bytes([byte]) for byte in word.encode()], ranks)
        assert [whole.token_bytes(id) for id in short.encode(word).ids] == expected


def test_another_pattern_keeps_the_markers_that_the_model_needs():
    assert ours("o200k").with_pattern("none").encode("2048000").ends.tolist() == [2, 4, 7]
    varied = ours("t5").with_pattern("digits").encode("in 2048 years")
    assert [varied.tokenizer.token_text(id) for id in varied.ids] == [
        "▁in",
        "▁",
        "2",
        "0",
        "4",
        "8",
        "▁years",
    ]
    assert varied.lossless


def test_marks_tell_tokens_apart():
    marks = ours("t5").encode("雨 lowers</s>", add_special=True).marks.tolist()
    start, template = Mark.PIECE_START, Mark.PIECE_START | Mark.INSERTED | Mark.TEMPLATE
    assert marks == [start | Mark.INSERTED, Mark.UNKNOWN, start, 0, start | Mark.ADDED, template]
    assert ours("mistral-v1").encode("🦩").marks.tolist()[1:] == [Mark.FALLBACK] * 4


def test_token_bytes_are_what_a_token_stands_for():
    for name, spelling, expected in [
        ("unigram", "▁the", b" the"),
        ("wordpiece", "##er", b"er"),
        ("scored-bpe", "<0xAB>", b"\xab"),
    ]:
        assert small(name).token_bytes(small(name).vocabulary.ids[spelling.encode()]) == expected


def test_baselines():
    text = tricky_text(random.Random(1), 60)
    assert BASELINES["bytes"]().encode(text).ids.tolist() == list(text.encode())
    by_character = BASELINES["characters"]().encode(text)
    assert by_character.ids.tolist() == list(map(ord, text))
    assert by_character.lossless
    words = BASELINES["whitespace"]()
    assert columns(words.encode(" to be\tto")) == ([0, 1, 0], [1, 4, 7], [3, 6, 9])
    assert words.decode(words.encode("be or").ids) == "be or"


@pytest.mark.parametrize(
    "action, cause",
    [
        (lambda t: t.decode([900256]), "no token with id 900256"),
        (lambda t: t.decode([2**70]), "no token with id"),
        (lambda t: t.decode([1.5]), "whole numbers"),
        (lambda t: t.token_bytes(-1), "no token with id -1"),
        (lambda t: t.encode(b"caf\xe9"), "0xe9 at offset 3"),
        (lambda t: t.encode("a", dropout=1.5), "from 0 to 1"),
        (lambda t: t.encode("a", threads=0), "1 or more"),
        (lambda t: t.truncated(-1), "0 or more"),
        (lambda t: small("wordpiece").truncated(5), "needs a BPE vocabulary"),
    ],
)
def test_bad_arguments_name_their_cause(action, cause):
    with pytest.raises(explorer.ExplorerError, match=cause):
        action(small("english"))


@pytest.mark.parametrize(("end", "replaced"), [("", 0), ("\ud83d", 1), ("\ud83d\ude00", 0)])
def test_a_long_str_gives_the_ids_of_its_utf8(end, replaced):
    text = ("plain words " * 3000 + "é中😀\0") * 120 + end
    data = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    encoding = small("english").encode(text)
    assert (encoding.data, encoding.replaced_surrogates) == (data, replaced)
    assert encoding.ids.tobytes() == small("english").encode(data, threads=1).ids.tobytes()
