import random
import tracemalloc
from collections import Counter

import pytest

from explorer.base.errors import Cancelled, ExplorerError
from explorer.core import streaming
from explorer.core.splitters import PATTERN_CHOICES
from explorer.corpus.source import Corpus
from explorer.training import piece_counts as corpus_module
from explorer.training.options import TrainingOptions
from explorer.training.piece_counts import count_pieces
from explorer.training.styles import pipeline_for
from tests.vocabularies import ours

PARTS = [
    *"ab  \n1.'é語/\u0301",
    "it's",
    " The",
    "\r\n",
    "\n\n\n",
    "12345",
    "<|end of text|>",
    "<s>",
    " " * 30,
]
TEXT = "".join(random.Random(0).choices(PARTS, k=15_000)).encode()
PLAIN = pipeline_for(TrainingOptions())


def as_dict(counted):
    pieces = counted.pieces
    rows = zip(pieces.starts.tolist(), pieces.ends.tolist(), pieces.counts.tolist(), strict=True)
    return {pieces.data[start:end]: count for start, end, count in rows}


def count(corpus, pipeline=PLAIN, notes=None, **options):
    return count_pieces(corpus, pipeline, note=[].append if notes is None else notes.append, **options)


def check_against_the_whole_text(pipeline, monkeypatch):
    stream = pipeline.prepare(TEXT)
    rows = zip(stream.starts.tolist(), stream.ends.tolist(), stream.ids.tolist(), strict=True)
    expected = Counter(stream.data[start:end] for start, end, id in rows if id < 0 and start < end)
    monkeypatch.setattr(corpus_module, "BLOCK_BYTES", 901)
    counted, _ = count(Corpus(texts=(TEXT,)), pipeline, threads=3)
    assert (as_dict(counted), counted.size, counted.added) == (expected, len(TEXT), (stream.ids >= 0).sum())
    return len(
        list(
            streaming.independent_parts(
                "", (TEXT[at : at + 901] for at in range(0, len(TEXT), 901)), pipeline
            )
        )
    )


@pytest.mark.parametrize("pattern", [*PATTERN_CHOICES, r"(?s).{1,7}"])
def test_chunks_give_the_pieces_of_the_whole_text(pattern, monkeypatch):
    pipeline = pipeline_for(TrainingOptions(pattern=pattern, special_tokens=("<|end of text|>",)))
    chunks = check_against_the_whole_text(pipeline, monkeypatch)
    assert chunks == 1 if pattern in ("none", r"(?s).{1,7}") else chunks > 30


def test_so_do_they_in_the_subword_nmt_style(monkeypatch):
    assert check_against_the_whole_text(pipeline_for(TrainingOptions(style="subword-nmt")), monkeypatch) > 30


@pytest.mark.parametrize("name", ["neox", "marked"])
def test_so_do_they_through_normalizers_and_added_tokens(name, marked_base, monkeypatch):
    base = marked_base if name == "marked" else ours(name)
    assert check_against_the_whole_text(pipeline_for(TrainingOptions(extend=base)), monkeypatch) > 30


@pytest.mark.parametrize("pattern", ["gpt2", "none"])
def test_the_held_out_tenth_is_the_rest_of_the_text_however_it_is_chunked(pattern, monkeypatch):
    pipeline, text = pipeline_for(TrainingOptions(pattern=pattern)), TEXT * 2
    kept, held = count(Corpus(texts=(text,)), pipeline, hold_out=True)
    assert kept.size + held.size == len(text)
    assert 0.06 < held.size / len(text) < 0.11
    for part in kept, held:
        assert sum(len(piece) * times for piece, times in as_dict(part).items()) == part.size
    monkeypatch.setattr(corpus_module, "BLOCK_BYTES", 901)
    assert as_dict(count(Corpus(texts=(text,)), pipeline, hold_out=True)[1]) == as_dict(held)


def test_every_short_file_gives_its_last_tenth(write):
    paths = tuple(write(" kept" * 18 + " held" * 2) for _ in range(3))
    kept, held = count(Corpus(paths), hold_out=True)
    assert (as_dict(kept), as_dict(held)) == ({b" kept": 54}, {b" held": 6})


def test_the_held_out_tenth_comes_from_all_through_a_file(write):
    held = count(Corpus((write(" left" * 2000 + " rite" * 2000),)), hold_out=True)[1]
    assert as_dict(held) == {b" left": 200, b" rite": 200}


def test_a_table_is_said_to_be_read_whole(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,low\n")
    notes = []
    count_pieces(Corpus((tmp_path,)), pipeline_for(TrainingOptions()), note=notes.append)
    assert notes[0].startswith("A table was read as plain text, with every column")
    assert "a.csv" in notes[0]


def test_no_piece_spans_two_files(write):
    assert as_dict(count(Corpus((write("ab"), write("cd"))))[0]) == {b"ab": 1, b"cd": 1}


def test_a_file_is_streamed(write):
    path = write(b"one two three\n" * 2_000_000)
    tracemalloc.start()
    counted, _ = count(Corpus((path,)), threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert as_dict(counted)[b" two"] == 2_000_000
    assert peak < counted.size / 2


def test_line_ends_stay_and_a_byte_order_mark_goes(write):
    for encoding in "utf-8-sig", "utf-16":
        assert as_dict(count(Corpus((write("é\r\n".encode(encoding)),)))[0]) == {"é".encode(): 1, b"\r\n": 1}


def test_what_was_passed_over_or_guessed_is_noted(write):
    folder = write("text", "corpus/a.txt").parent
    write(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "corpus/b.png")
    write("Le café est près du théâtre, où nous avons dîné après la fête.".encode("cp1252"), "corpus/c.txt")
    notes = []
    assert " café".encode() in as_dict(count(Corpus((folder,)), notes=notes)[0])
    assert notes[0].startswith("Not UTF-8, and read as Windows-1252") and "c.txt" in notes[0]
    assert notes[1].startswith("1 file skipped") and "b.png: is a binary file" in notes[1]


def test_reading_can_be_cancelled():
    def progress(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        count(Corpus(texts=(TEXT * 20,)), progress=progress)


def test_a_text_that_cannot_be_cut_has_a_limit(monkeypatch):
    monkeypatch.setattr(streaming, "TEXT_BYTES", 1000)
    with pytest.raises(ExplorerError, match="no place to cut"):
        count(Corpus(texts=(TEXT,)), pipeline_for(TrainingOptions(pattern="none")))
