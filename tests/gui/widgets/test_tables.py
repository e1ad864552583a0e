from PySide6.QtCore import Qt

from explorer.gui.widgets.tables import RIGHT, RowsModel, ViewColumn


def test_a_table_formats_and_sorts_numbers_as_numbers(qapp, qtmodeltester):
    model = RowsModel([ViewColumn("Name", lambda row: row[0]), ViewColumn("Count", lambda row: row[1], ",")])
    model.set_rows([("a", 10_000), ("b", None), ("c", 9)])
    model.sort(1)
    qtmodeltester.check(model)
    assert [model.index(row, 1).data() for row in range(3)] == ["9", "10,000", ""]
    assert model.index(0, 1).data(Qt.ItemDataRole.TextAlignmentRole) == RIGHT
