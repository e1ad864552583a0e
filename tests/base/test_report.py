import csv
import io

import pytest

from explorer.base.report import Column, LazyRows, Table, distinct, one_line

FORMULAS = [
    "=1+1",
    "+1",
    "-1+2",
    "@SUM(A1)",
    " =1",
    "\t=1",
    "\r=1",
    "a;=1;b",
    "a\t=1",
    "a\n=1",
    'a;"=1',
    "＝1",
]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(tmp_path, delimiter):
    Table("t", (Column("=name"), Column("n", ",")), [(text, 1) for text in FORMULAS]).save_csv(
        tmp_path / "t.csv"
    )
    text = (tmp_path / "t.csv").read_bytes().decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
    assert len(cells) > len(FORMULAS)
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))] == []


def test_csv_keeps_values_exact_and_tells_excel_its_encoding(tmp_path):
    columns = Column("Word"), Column("Tokens", ","), Column("Share", ".1%")
    table = Table("t", columns, [('हिंदी, "a-b"', -1234, 0.12345), ("x", None, None)])
    table.save_csv(tmp_path / "t.csv")
    expected = '\ufeffWord,Tokens,Share\r\n"हिंदी, ""a-b""",-1234,0.12345\r\nx,,\r\n'
    assert (tmp_path / "t.csv").read_bytes() == expected.encode()
    assert table.shown() == [['हिंदी, "a-b"', "-1,234", "12.3%"], ["x", "–", "–"]]


def test_lazy_rows_are_a_sequence():
    rows = LazyRows(3, lambda index: [index])
    assert list(rows) == [[0], [1], [2]]
    assert (rows[-1], rows[1:]) == ([2], [[1], [2]])


def test_names_and_previews():
    assert distinct(["a", "b", "a", "a"]) == ["a", "b", "a (2)", "a (3)"]
    assert one_line("one\n two\x1b three", 9) == "one two· …"
