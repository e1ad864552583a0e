import multiprocessing
import pickle
import random

import numpy as np
import pytest

from explorer import ExplorerError
from explorer.core import batch as batch_module
from explorer.core.batch import Documents, encode_documents
from explorer.core.marks import Loss
from explorer.core.stream import Stream
from tests.core.pipelines import FAMILIES, pipeline

BITS = [
    "low",
    " lower",
    "est",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\r\n",
    ". ",
    "é",
    "e\u0301",
    "日本。",
    "👩‍👩‍👧",
    "123",
    "</s>",
    "\0",
]


def texts(seed, count=40, longest=9):
    draw = random.Random(seed)
    return ["".join(draw.choices(BITS, k=draw.randrange(longest))) for _ in range(count)]


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("options", [{}, {"add_special": True}, {"parse_special": False}])
def test_each_text_gets_the_ids_it_gets_alone(name, options, monkeypatch):
    monkeypatch.setattr(batch_module, "_CALL_CHARACTERS", 100)
    monkeypatch.setattr(batch_module, "_GROUP", 2)
    monkeypatch.setattr("explorer.native.threads.BYTES_PER_THREAD", 50)
    tokenizer, some = pipeline(name), ["", *texts(1), "\ud800", b"low", ""]
    batch = tokenizer.encode_batch(iter(some), **options)
    assert batch.tolist() == [tokenizer.encode(text, **options).ids.tolist() for text in some]
    assert batch.tolist() == [encoding.ids.tolist() for encoding in batch]
    assert batch.counts.tolist() == [tokenizer.count(text, **options) for text in some]
    assert tokenizer.encode_batch([], **options).offsets.tolist() == [0]
    assert tokenizer.encode_batch(["", ""]).offsets.tolist() == [0, 0, 0]


@pytest.mark.parametrize("name", FAMILIES)
def test_documents_back_to_back_lose_what_they_lose_alone(name):
    tokenizer, some = pipeline(name), [text.encode() for text in texts(2)]
    offsets = np.cumsum([0, *map(len, some)], dtype=np.int32)
    found = encode_documents(tokenizer, Documents.at(b"".join(some), offsets))
    assert found.loss == sum((tokenizer.encode(text).loss for text in some), Loss())


def test_dropout_draws_as_for_one_text():
    tokenizer, some = pipeline("gpt2"), texts(3)
    alone = [tokenizer.encode(text, dropout=0.5, seed=4).ids.tolist() for text in some]
    assert tokenizer.encode_batch(some, dropout=0.5, seed=4).tolist() == alone


@pytest.mark.parametrize("name", FAMILIES)
def test_a_short_text_is_encoded_as_a_stream_is(name):
    tokenizer = pipeline(name)
    for text in texts(4):
        short, full = tokenizer.encode(text), tokenizer.encode_stream(Stream.of(text.encode()))
        for field in ("ids", "starts", "ends", "marks", "changes"):
            assert np.array_equal(getattr(short, field), getattr(full, field))


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(("size", "overlap"), [(8, 0), (9, 7), (30, 0), (30, 6)])
def test_chunks_fit_and_lose_nothing(name, size, overlap):
    tokenizer = pipeline(name)
    for text in texts(size, 5, 120):
        chunks = tokenizer.chunks(text, size, overlap, add_special=not overlap)
        joined, start = "", -1
        for chunk in chunks:
            assert tokenizer.count(chunk.text, add_special=not overlap) == chunk.tokens <= size
            assert chunk.text == text[chunk.start : chunk.end]
            assert start < chunk.start <= len(joined) < chunk.end
            assert overlap or chunk.start == len(joined)
            joined, start = joined + chunk.text[len(joined) - chunk.start :], chunk.start
        assert joined == text


@pytest.mark.parametrize(
    ("tail", "kept"),
    [("a\n\nb\nc. d e", "a\n\n"), ("ab\nc. d e", "ab\n"), ("abc. d e", "abc. "), ("abc d e", "abc d ")],
)
def test_a_chunk_ends_at_the_best_break_in_reach(tail, kept):
    assert pipeline("bytes").chunks("x" * 85 + tail + "y" * 50, 100)[0].text == "x" * 85 + kept


def test_chunks_keep_an_accent_with_its_letter_and_overlap_by_whole_words():
    characters = pipeline("characters")
    assert [chunk.text for chunk in characters.chunks("e\u0301" * 3, 3)] == ["e\u0301"] * 3
    assert [chunk.text for chunk in characters.chunks("aa bb cc dd", 8, 3)] == ["aa bb cc", "cc dd"]


def test_chunks_that_cannot_fit_are_refused():
    with pytest.raises(ExplorerError, match="'日' at offset 1 takes 3 tokens"):
        pipeline("bytes").chunks("a日", 2)
    with pytest.raises(ExplorerError, match="overlap must be from 0 to 4"):
        pipeline("bytes").chunks("a", 5, 5)


@pytest.mark.parametrize("name", FAMILIES)
def test_pickles_encode_alike_and_do_not_change_with_use(name):
    text = "".join(texts(5))
    tokenizer = pickle.loads(pickle.dumps(pipeline(name)))
    before = pickle.dumps(tokenizer)
    encoding = tokenizer.encode(text, add_special=True)
    copy = pickle.loads(pickle.dumps(encoding))
    assert (copy.tokens, copy.loss, copy.lossless) == (encoding.tokens, encoding.loss, encoding.lossless)
    assert copy.tokenizer.encode(text, add_special=True).ids.tolist() == encoding.ids.tolist()
    assert name == "whitespace" or pickle.dumps(tokenizer) == before


def test_a_spawned_process_encodes():
    tokenizer, some = pipeline("gpt2"), texts(6)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        encodings = pool.map(tokenizer.encode, some, chunksize=40)
    assert [each.ids.tolist() for each in encodings] == tokenizer.encode_batch(some).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.encode(["a"]), "encode_batch"),
        (lambda t: t.encode_batch("a"), "encode takes one text"),
        (lambda t: t.encode_batch(["a", None]), r"texts\[1\] must be str or bytes, not NoneType"),
        (lambda t: t.encode_batch(["a", ["b"]]), r"texts\[1\]"),
        (lambda t: t.decode(t.encode("a")), r"\.ids"),
        (lambda t: t.chunks("a", 5.0), "size must be a whole number"),
    ],
)
def test_a_wrong_type_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call(pipeline("gpt2"))
