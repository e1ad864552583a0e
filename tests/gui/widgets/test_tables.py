from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.gui.widgets.tables import RIGHT, RowsModel, TableView, ViewColumn
from tests.gui.driving import CONTROL, click, settle


def test_a_table_formats_and_sorts_numbers_as_numbers(qapp, qtmodeltester):
    model = RowsModel([ViewColumn("Name", lambda row: row[0]), ViewColumn("Count", lambda row: row[1], ",")])
    model.set_rows([("a", 10_000), ("b", None), ("c", 9)])
    model.sort(1)
    qtmodeltester.check(model)
    assert [model.index(row, 1).data() for row in range(3)] == ["9", "10,000", ""]
    assert model.index(0, 1).data(Qt.ItemDataRole.TextAlignmentRole) == RIGHT


def test_selected_rows_are_copied_as_text_and_selecting_follows_no_link(qtbot):
    model = RowsModel([ViewColumn("Name", lambda row: row[0]), ViewColumn("Count", lambda row: row[1], ",")])
    model.set_rows([("=A1", -1), ("b", 2), ("c\td", 3000)])
    qtbot.addWidget(table := TableView("Rows", model))
    table.show()
    followed = []
    table.clicked.connect(lambda index: followed.append(index.row()))
    click(qtbot, table, 2)
    first = table.visualRect(model.index(0, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, CONTROL, first)
    qtbot.keyClick(table, Qt.Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == 'Name\tCount\n\'=A1\t-1\n"c\td"\t3,000'
    assert followed == [2]


def test_a_long_table_is_copied_whole_by_a_task(open_window):
    window = open_window("builtin-english", "bytes")
    window.show_tab("Merges")
    settle(window.workspace)
    table = window.view("Merges").table
    table.selectAll()
    table.copy()
    assert not window.workspace.worker.idle
    settle(window.workspace)
    assert QApplication.clipboard().text().count("\n") == table.model().rowCount() > 1000


def test_a_row_is_selected_alone_while_shift_is_held(qtbot):
    model = RowsModel([ViewColumn("Name", lambda row: row)])
    model.set_rows(["a", "b", "c"])
    qtbot.addWidget(table := TableView("Rows", model))
    qtbot.keyPress(table, Qt.Key.Key_F8, Qt.KeyboardModifier.ShiftModifier)
    selected = []
    for row in (2, 1):
        table.selectRow(row)
        selected.append([index.row() for index in table.selectionModel().selectedRows()])
    qtbot.keyClick(table, Qt.Key.Key_F8)
    assert selected == [[2], [1]]
