import csv
import io
import json

import pytest

from explorer.base.errors import Cancelled, ExplorerError
from explorer.corpus import readers
from explorer.corpus.columns import ColumnNeeded
from explorer.corpus.documents import columns, read_document
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import split
from explorer.corpus.source import Corpus
from tests.corpus import samples

TEXTS = ["Café, s'il vous plaît; merci", 'She said "no"\nand left', "tab\there", "text", " naïve € "]
LABELS = ["a", "b", "a", "b", "a"]


def table(delimiter=",", end="\n", header=("id", "text", "label"), above="", between=""):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    for row in zip(range(5), TEXTS, LABELS, strict=True):
        writer.writerow(row)
        out.write(between)
    return (above + out.getvalue()).replace("\n", end)


def read(tmp_path, content, name="data.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    documents, ledger = samples.read(path, **options)
    return [(text, label) for _, text, label, _ in documents], ledger


def texts(tmp_path, content, name="data.csv", **options):
    return [text for text, _ in read(tmp_path, content, name, **options)[0]]


def skipped(ledger):
    return [(each.line, each.reason) for each in ledger.listed]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_every_way_of_saving_gives_the_same_documents(tmp_path, encoding, end, delimiter):
    found, _ = read(tmp_path, table(delimiter, end).encode(encoding), column="text", label="label")
    assert found == list(zip(TEXTS, LABELS, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        table(header=("ID", "  Text ", "Label")),
        table(above="Tickets, March\n\n"),
        table(above="Text\n"),
        table(above="Text,,\n,,\n"),
        table(";", above="sep=;\n"),
        table(between="\n,,\n"),
        table(header=("", "text", "label")),
        table() + table(),
        table().removesuffix("\n"),
    ],
)
def test_untidy_tables(tmp_path, content):
    assert texts(tmp_path, content, column="text")[:5] == TEXTS
    assert len(texts(tmp_path, content, column="text")) == 5 * content.count("tab\there")
    assert [name.lower() for name in columns(Corpus((tmp_path / "data.csv",)))][-2:] == ["text", "label"]


def test_excels_unicode_text_is_a_table(tmp_path):
    assert texts(tmp_path, table("\t", "\r\n").encode("utf-16"), "data.txt", column="text") == TEXTS


def test_one_column_keeps_its_commas(tmp_path):
    content = 'text\nHello, you\n"Yes, ""me"""\ntext, more\nplain\n'
    expected = ["Hello, you", 'Yes, "me"', "text, more", "plain"]
    assert texts(tmp_path, content, column="text") == texts(tmp_path, content) == expected


def test_a_space_after_each_comma_is_no_part_of_the_text(tmp_path):
    assert texts(tmp_path, 'id, text\n1, "a, b"\n2, c\n3,"d"\n', column="text") == ["a, b", "c", "d"]


def test_a_very_long_cell(tmp_path):
    long = "word, word\n" * 200_000
    assert texts(tmp_path, f'id,text\n1,"{long}"\n2,b\n', column="text") == [long, "b"]


def test_skipped_rows_are_counted_and_listed_by_line(tmp_path):
    content = 'Title\nid,text\n1,"two\nlines"\n\n2,\n3,a,b\n4,"open, never closed\n5,last\n'
    found, ledger = read(tmp_path, content, column="text")
    assert found == [("two\nlines", ""), ("last", "")]
    assert [line for line, _ in skipped(ledger)] == [1, 5, 6, 7, 8]
    assert ledger.summary() == "5 rows skipped"


def test_a_row_with_too_many_cells_is_listed_even_if_the_last_is_empty(tmp_path):
    found, ledger = read(tmp_path, "id,body,n\n1,hello, world,\n2,fine,\n", column="body")
    assert found == [("fine", "")]
    assert skipped(ledger) == [(2, "4 cells under a header of 3: a ',' lacks its quotes")]
    with pytest.raises(ExplorerError, match="4 cells under a header of 3"):
        read(tmp_path, "id,body,n\n1,hello, world,\n", column="body")


def test_a_delimiter_after_every_row_is_no_extra_cell(tmp_path):
    found, ledger = read(tmp_path, "id,body\n1,a,\n2,b,\n", column="body")
    assert (found, ledger.rows) == ([("a", ""), ("b", "")], 0)
    assert "empty cell that the header lacks" in ledger.notes()[0]


def test_stray_quotes_take_linear_time(tmp_path, monkeypatch):
    parsed, reader = [], csv.reader
    monkeypatch.setattr(
        csv, "reader", lambda lines, **options: reader((parsed.append(0) or t for t in lines), **options)
    )
    content = "size,body,n\n" + '27",monitor,"open\n' * 20_000
    with pytest.raises(ExplorerError, match=r"20,000 rows skipped.*a quote is never closed"):
        read(tmp_path, content, column="body")
    assert 20_000 < len(parsed) < 3 * 20_000


def test_a_malformed_row_costs_no_sound_row(tmp_path):
    content = 'id,text\n1,"open\n2,b\n3,"two\nlines"\n4,"Hi" she said\n5,c\n'
    found, ledger = read(tmp_path, content, column="text")
    assert [text for text, _ in found] == ["b", "two\nlines", "c"]
    assert [line for line, _ in skipped(ledger)] == [2, 6]


def test_a_new_type_of_file_is_one_reader(tmp_path, monkeypatch):
    def cells(file):
        yield from ((at, cell.hex(), "", "") for at, cell in enumerate(file.path.read_bytes().split(b","), 1))

    monkeypatch.setattr(readers, "READERS", (readers.TableReader((".bin",), cells, lambda _: ["hex"]),))
    assert texts(tmp_path, b"\x89\0,\xff", "a.BIN") == ["8900", "ff"]
    assert columns(Corpus((tmp_path,))) == ["hex"]


def test_quotes_in_a_tsv_that_quotes_nothing_are_text(tmp_path):
    lines = ['"Hi" she said', '"It begins', "middle", 'and ends"']
    content = "text\tlabel\n" + "".join(f"{line}\tx\n" for line in lines)
    found, ledger = read(tmp_path, content, "data.tsv", column="text")
    assert [text for text, _ in found] == lines
    assert "Quotes" in ledger.notes()[0]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (table(), {}, "has the columns 'id', 'text', 'label'"),
        (table(";"), {"column": "body"}, "no column 'body'. Choose among 'id', 'text', 'label'"),
        (table(), {"column": "text", "label": "class"}, "no column 'class'"),
        (table(header=("Text", "TEXT", "x")), {"column": "text"}, "2 columns named 'text'"),
    ],
)
def test_what_is_ambiguous_names_its_cause(tmp_path, content, options, cause):
    with pytest.raises(ColumnNeeded, match=cause):
        read(tmp_path, content, **options)


@pytest.mark.parametrize("form", ["lines", "array", "indented", "indented objects"])
def test_json(tmp_path, form):
    expected = [*TEXTS, "line\u2028separator", "exact\r\n"]
    records = [{"Body": {"text": text}, "label": index % 2} for index, text in enumerate(expected)]
    content = {
        "lines": "\r\n".join(json.dumps(each, ensure_ascii=False) for each in records),
        "array": json.dumps(records),
        "indented": json.dumps(records, indent=2),
        "indented objects": "\n".join(json.dumps(each, indent=2) for each in records),
    }[form]
    found, _ = read(tmp_path, content, "data.json", column="body.text", label="label")
    assert found == [(text, str(index % 2)) for index, text in enumerate(expected)]


def test_bad_json_lines_are_skipped_and_listed(tmp_path):
    content = (
        '{"text": "a"}\n{"text": \n\n7\n{"text": null}\n{"text": [1]}\n{"text": "\\ud83d"}\n' + "[" * 9999
    )
    found, ledger = read(tmp_path, content, "data.jsonl")
    assert [text for text, _ in found] == ["a", "\ufffd"]
    assert sorted(line for line, _ in skipped(ledger)) == [2, 3, 4, 5, 6, 8]
    assert "surrogate" in ledger.notes()[1]
    assert ledger.notes()[0].startswith("The column 'text' was read")


def test_plain_text_is_one_exact_document_unless_lines_are_asked_for(tmp_path):
    content = "one \r\n\r\ntwo\u2028too\rthree\n"
    assert texts(tmp_path, "\ufeff" + content, "a.txt") == [content]
    assert texts(tmp_path, content, "a.txt", lines=True) == ["one ", "two\u2028too", "three"]
    assert texts(tmp_path, "", "a.txt") == [""]


def test_a_folder_passes_over_what_it_cannot_read_and_says_so(tmp_path):
    for name, content in {
        "p/a.txt": b"a",
        "q/b.md": b"b",
        "x.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        ".git/c": b"c",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    documents, ledger = samples.read(tmp_path, label="folder")
    assert [(text, label[-1]) for _, text, label, _ in documents] == [("a", "p"), ("b", "q")]
    assert ledger.summary() == "2 files skipped"


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.csv", "id,text\n1,\n", {"column": "text"}, "no documents: 1 row skipped"),
        ("a.csv", "", {"column": "text"}, "a.csv: empty"),
        ("a.txt", "Some prose.\n", {"column": "text"}, "No file has a column 'text'"),
        ("a.txt", "Some prose.\n", {"label": "stars"}, "is plain text"),
        ("a.jsonl", '{"a": "x"}\n', {"column": "text"}, "no column 'text'"),
    ],
)
def test_nothing_to_count_is_an_error(tmp_path, name, content, options, cause):
    with pytest.raises(ExplorerError, match=cause):
        read(tmp_path, content, name, **options)


def test_a_document_is_found_again_unless_its_file_changed(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(table().encode())
    corpus = Corpus((path,), "text")
    assert read_document(corpus, str(path), 5, len(TEXTS[2])) == TEXTS[2]
    path.write_bytes(table().replace("here", "there").encode())
    with pytest.raises(ExplorerError, match="has changed"):
        read_document(corpus, str(path), 5, len(TEXTS[2]))


def test_half_a_json_array_is_refused(tmp_path):
    with pytest.raises(ExplorerError, match="never closed"):
        read(tmp_path, '[{"text": "a"}, {"text": "b"}', "a.json", column="text")


def test_skipping_can_be_cancelled(tmp_path):
    def progress(done, total):
        if reader.ledger.rows:
            raise Cancelled

    (tmp_path / "a.csv").write_text("id,text\n" + "1,\n" * 25_000)
    reader = PartReader(split(Corpus((tmp_path / "a.csv",), "text")).parts[0], progress)
    with pytest.raises(Cancelled):
        list(reader)
    assert (reader.ledger.rows, len(reader.ledger.listed)) == (10_000, 1000)


@pytest.mark.parametrize(
    "content",
    [
        ',body\n0,"a, b"\n1,c\n',  # pandas' index
        'body,\n"a, b",\nc,\n',
        'sep=,\nbody\n"a, b"\nc\n',
        '# Exported today\n# by me\nbody\n"a, b"\nc\n',
    ],
)
def test_the_only_named_column_is_found_unasked(tmp_path, content):
    found, ledger = read(tmp_path, content)
    assert [text for text, _ in found] == ["a, b", "c"]
    assert ledger.notes()[0].startswith("'body' was taken for the name of the only column")
    assert columns(Corpus((tmp_path / "data.csv",))) == ["body"]
