import bz2
import csv
import gzip
import lzma
import struct
import zipfile

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from explorer.base.errors import ExplorerError
from explorer.corpus import packing
from explorer.corpus.columns import ColumnNeeded
from explorer.corpus.documents import columns, read_document
from explorer.corpus.one_text import is_plain_text, read_one_text
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import split
from explorer.corpus.source import Corpus
from tests.corpus.samples import (
    read,
    texts,
    write_jsonl,
    write_ods_rows,
    write_parquet,
    write_pdf,
    write_workbook,
)

ROWS = [
    {"id": 1, "Question": "Où est-ce?", "answer": "Là,\nderrière", "lang": "fr"},
    {"id": 2, "Question": " ", "answer": "नमस्ते", "lang": "hi"},
    {"id": 3, "Question": "Why?", "answer": None, "lang": None},
]
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello", "name": "bot"}]
PACKERS = {
    ".gz": gzip.compress,
    ".xz": lzma.compress,
    ".bz2": bz2.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def write_table(path):
    table, cells = pa.Table.from_pylist(ROWS), [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
    match path.suffix:
        case ".jsonl":
            write_jsonl(path, ROWS)
        case ".parquet":
            write_parquet(path, ROWS, row_group_size=2)
        case ".feather":
            with pa.ipc.new_file(path, table.schema) as writer:
                writer.write_table(table, 2)
        case ".arrow":
            with pa.ipc.new_stream(path, table.schema) as writer:
                writer.write_table(table, 2)
        case ".xlsx":
            write_workbook(path, data=cells)
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(cells)
    return path


@pytest.mark.parametrize("packed", ["", *PACKERS])
@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".feather", ".arrow", ".xlsx"])
def test_every_type_of_table_gives_the_same_documents(tmp_path, suffix, packed):
    path = write_table(tmp_path / f"data{suffix}")
    if packed:
        (path := tmp_path / f"{path.name}{packed}".upper()).write_bytes(
            PACKERS[packed]((tmp_path / f"data{suffix}").read_bytes())
        )
    found, ledger = read(path, column=("question", "answer", "Answer"), label="id", group="lang")
    assert [each[1:] for each in found] == [
        ("Où est-ce?", "1", "fr"),
        ("Là,\nderrière", "1", "fr"),
        ("नमस्ते", "2", "hi"),
        ("Why?", "3", ""),
    ]
    assert ledger.summary() == "2 rows skipped"
    assert columns(Corpus((path,))) == list(ROWS[0])
    corpus = Corpus((path,), ("question", "answer"))
    assert read_document(corpus, str(path), found[1][0], len(found[1][1].encode())) == found[1][1]
    for options in {}, {"column": ("answer", "nope")}, {"column": "answer", "group": "nope"}:
        with pytest.raises(ColumnNeeded, match="'answer'"):
            read(path, **options)


@pytest.mark.parametrize("packed", PACKERS)
def test_packed_text_is_read_to_its_last_member_and_damage_is_listed(tmp_path, packed):
    pack = PACKERS[packed]
    (tmp_path / f"a.txt{packed}").write_bytes(pack(b"one\r\n") + pack("twö".encode()))
    (tmp_path / f"cut.txt{packed}").write_bytes(pack(str(list(range(9999))).encode())[:-99])
    (tmp_path / f"headless.txt{packed}").write_bytes(bytes(8) + pack(str(list(range(9999))).encode())[8:])
    found, ledger = read(tmp_path)
    assert [each[1] for each in found] == ["one\r\ntwö"]
    assert [each.reason[:10] for each in ledger.listed] == ["is damaged"] * 2
    assert read_one_text(tmp_path / f"a.txt{packed}")[0].text == "one\r\ntwö"


@pytest.mark.parametrize("name", ["a.xls", "a.XLS", "a.gz", "a.tsv.gz", "a.bz2", "a.xz", "a.zst"])
@pytest.mark.parametrize("charset", ["utf-8", "utf-16"])
def test_text_under_the_name_of_a_packed_file_or_an_old_workbook_is_text(tmp_path, name, charset):
    (path := tmp_path / name).write_bytes((text := "id\ttext\n1\tOù?\n2\tLà\n").encode(charset))
    found, ledger = read(path)
    assert [each[1] for each in found] == [text]
    assert "holds text, and was read as it is" in ledger.notes()[0]
    assert texts(path, column="text") == ["Où?", "Là"]
    file, notes = read_one_text(path)
    assert (file.text, notes, is_plain_text(path)) == (text, [], True)


def test_a_file_that_unpacks_too_far_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "FREE_BYTES", 1_000_000)
    (tmp_path / "a.txt.xz").write_bytes(lzma.compress(b"a" * 2_000_000) * 3000)
    for name in "a.xlsx", "a.docx":
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.xml", b"a" * 2_000_000)
    write_parquet(tmp_path / "a.parquet", [{"text": "a" * 2_000_000}], compression="zstd")
    for path in tmp_path.iterdir():
        with pytest.raises(ExplorerError, match="unpacks to over 1 MB and over 200 times its size"):
            read(path)


@pytest.mark.parametrize("suffix", [".parquet", ".arrow", ".feather", ".xlsx", ".xls", ".docx", ".pdf"])
@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", b"PK\3\4" + bytes(99)])
def test_a_damaged_file_is_listed_in_a_folder_and_an_error_alone(tmp_path, suffix, content):
    (tmp_path / "a.txt").write_text("fine")
    (tmp_path / f"b{suffix}").write_bytes(content)
    found, ledger = read(tmp_path)
    assert (len(found), ledger.listed[0].reason[:21]) == (1, "is damaged, or is not")
    with pytest.raises(ExplorerError, match="is damaged"):
        read(tmp_path / f"b{suffix}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (struct.pack("<3i", 0, 1, 2), struct.pack("<3i", 0, 1, 2**31 - 1)),  # the lists' offsets
        (b"tags", b"t\xffgs"),
    ],
)
def test_arrow_is_checked_before_it_is_used(tmp_path, old, new):
    table = pa.table({"text": ["abc", "def"], "tags": [["left"], ["right"]]})
    with pa.ipc.new_stream(str(path := tmp_path / "a.arrow"), table.schema) as stream:
        stream.write_table(table)
    assert texts(path, column="text") == ["abc", "def"]
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ExplorerError, match="is damaged"):
        read(path, column="text")


def test_a_library_that_runs_out_of_memory_names_the_file():
    with pytest.raises(ExplorerError, match="tickets is damaged"), packing.damage_errors("tickets", "Arrow"):
        pa.allocate_buffer(1 << 60)


@pytest.mark.parametrize("name", ["messages", "conversations"])
def test_a_lone_text_column_beside_chats_is_read_as_in_the_first_release(tmp_path, name):
    found, ledger = read(write_jsonl(tmp_path / "a.jsonl", [{"text": "Hi Hello", name: CHAT}]))
    assert found == [(1, "Hi Hello", "", "")] and f"'{name}' holds chats" in ledger.notes()[0]


def test_a_damaged_row_group_costs_only_its_rows(tmp_path):
    rows = [{"text": f"row {number}"} for number in range(30)]
    path = write_parquet(tmp_path / "a.parquet", rows, row_group_size=10, compression="none")
    path.write_bytes(path.read_bytes().replace(b"row 15", b"row \xff\xff"))
    found, ledger = read(path)
    assert [line for line, *_ in found] == [*range(1, 11), *range(21, 31)]
    assert ledger.rows == 10
    assert ledger.listed[0].reason.startswith("rows 11 to 20. Their row group is damaged")


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int32(), pa.string())]
)
def test_every_way_that_arrow_stores_text(tmp_path, kind):
    inner = pa.array(["é", None, "b"], kind)
    table = pa.table({"meta": pa.StructArray.from_arrays([inner], ["body"]), "n": [1, 2, 3]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert texts(tmp_path, column="meta.body") == ["é", "b"]
    with pytest.raises(ColumnNeeded, match="holds int64 in 'n', not text"):
        read(tmp_path / "a.parquet", column="n")


@pytest.mark.parametrize("write", [write_jsonl, write_parquet])
def test_a_column_that_we_choose_is_named(tmp_path, write):
    path = write(tmp_path / f"a.{write.__name__[6:]}", [{"n": 1, "body": "a"}])
    found, ledger = read(path)
    assert found == [(1, "a", "", "")]
    assert ledger.notes()[0].startswith("The column 'body' was read")


@pytest.mark.parametrize("write", [write_jsonl, write_parquet])
def test_a_row_with_messages_is_a_chat_unless_another_column_is_named(tmp_path, write):
    row = {"id": "a", "messages": CHAT, "tools": [{"name": "f"}], "chosen": CHAT[:1]}
    path = write(tmp_path / f"a.{write.__name__[6:]}", [row, {**row, "messages": []}])
    (request,), ledger = texts(path), read(path)[1]
    assert (request["messages"], request["tools"], ledger.rows) == (CHAT, [{"name": "f"}], 1)
    assert "'messages' was read, as chats" in ledger.notes()[0]
    assert texts(path, column="id") == ["a", "a"]
    assert texts(path, column="chosen")[0] == {"messages": CHAT[:1], "tools": [{"name": "f"}]}
    assert [batch.data for batch in PartReader(split(Corpus((path,))).parts[0])] == [b"Hi\nHello"]


@pytest.mark.parametrize(
    "above", [[], [["Tickets, March"], []], [["Body"]], [[], [], [None, "Exported today"]]]
)
def test_a_sheet_may_have_a_title_and_empty_rows(tmp_path, above):
    rows = [*above, [None, "ID", " BODY "], [None, 1, "a"], [], [None, 2, 7], [None, "ID", " BODY "]]
    found, _ = read(write_workbook(tmp_path / "a.xlsx", data=rows), column="body", label="id")
    assert found == [(len(above) + 2, "a", "1", ""), (len(above) + 4, "7", "2", "")]
    assert columns(Corpus((tmp_path,))) == ["ID", "BODY"]


def test_every_visible_sheet_with_the_column_is_read_and_the_others_are_named(tmp_path):
    sheets = {"about": [["Read me"]], "one": [["text"], ["a"]], "two": [["n", "text"], [1, "b"], [2]]}
    found, ledger = read(
        write_workbook(tmp_path / "a.xlsx", **sheets, hidden=[["text"], ["c"]]), column="text"
    )
    assert [each[1] for each in found] == ["a", "b"]
    assert (ledger.listed[0].file[-12:], ledger.listed[0].line) == ("a.xlsx [two]", 3)
    assert [note.split("'")[1] for note in ledger.notes()] == ["hidden", "about"]


def test_pdf_text_is_labelled_and_a_locked_or_scanned_file_is_listed(tmp_path):
    write_pdf(tmp_path / "a.pdf", ["First page", "", "Last page"])
    write_pdf(tmp_path / "b.pdf", ["Read only"], password="")
    write_pdf(tmp_path / "locked.pdf", ["Secret"], password="word")
    write_pdf(tmp_path / "scan.pdf", [""])
    found, ledger = read(tmp_path)
    assert [each[1] for each in found] == ["First page\n\nLast page", "Read only"]
    assert [each.reason[:11] for each in ledger.listed] == ["is encrypte", "has no text"]
    assert [note[:18] for note in ledger.notes()] == ["Text was extracted", "Some pages of a PD"]
    assert texts(tmp_path / "a.pdf", lines=True) == ["First page", "Last page"]


def test_word_text_has_tables_and_tracked_insertions(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Kept\t")
    for change, words in ("ins", "inserted"), ("moveFrom", "moved away"):
        run = paragraph.add_run(words)._r
        paragraph._p.append(wrapper := docx.oxml.OxmlElement(f"w:{change}"))
        wrapper.append(run)
    document.add_table(1, 1).cell(0, 0).text = "Ячейка"
    document.save(tmp_path / "a.docx")
    file, notes = read_one_text(tmp_path / "a.docx")
    assert [file.text] == texts(tmp_path / "a.docx") == ["Kept\tinserted\nЯчейка"]
    assert "extracted from a Word file" in notes[0]


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_encrypted_office_file_is_called_so(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(ExplorerError, match="is encrypted"):
        read(tmp_path / name)


def test_a_stray_cell_far_away_is_refused_and_not_held_in_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ExplorerError, match="spans over 20,000,000 cells"):
        read(tmp_path / "a.xlsx")


def ods_row(*cells, times=1):
    """A cell is its XML text, or None if it is empty, and how often it repeats."""
    filled = '<table:table-cell table:number-columns-repeated="{1}" office:value-type="string">'
    filled += "<text:p>{0}</text:p></table:table-cell>"
    empty = '<table:table-cell table:number-columns-repeated="{1}"/>'
    body = "".join((filled if text else empty).format(text, count) for text, count in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{body}</table:table-row>'


@pytest.mark.parametrize(
    "rows",
    [
        ods_row(("low", 1), times=1_048_000),
        ods_row(("low", 1000), times=1000),
        ods_row(("low " * 5000, 16_000)),
        ods_row(('a<text:s text:c="2000000000"/>', 1)),
        ods_row((None, 9), times=1_048_000) + ods_row((None, 9), ("stray", 1)),
    ],
    ids=["rows", "both", "long cells", "spaces", "gap"],
)
def test_an_ods_file_is_refused_before_its_repeats_are_written_out(tmp_path, monkeypatch, rows):
    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    with pytest.raises(ExplorerError, match=r"unpacks to over 100 MB.*Delete repeated rows"):
        read(write_ods_rows(tmp_path / "a.ods", ods_row(("text", 1)) + rows))


def test_the_empty_rows_and_columns_round_an_ods_table_are_free(tmp_path):
    rest, blank = (None, 16_382), (None, 16_384)
    rows = ods_row(blank, times=3) + ods_row((None, 1), ("text", 1), rest) + ods_row(blank)
    rows += ods_row((None, 1), ("low", 1), rest, times=2) + ods_row(blank, times=1_048_000)
    documents, ledger = read(write_ods_rows(tmp_path / "a.ods", rows), column="text")
    assert [document[:2] for document in documents] == [(6, "low"), (7, "low")]
    assert [(each.line, each.reason) for each in ledger.listed] == [(5, "empty row")]
