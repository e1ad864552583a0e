from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.base.report import Column, Table
from explorer.gui.reports.tables import ReportTable
from tests.gui.driving import cells

TABLE = Table("", (Column("Name"), Column("Cost", ",")), [("a", 3000), ("b", 20), ("c", 100)], {(1, 1)})


def test_the_winner_keeps_its_mark_when_sorted_and_loses_it_when_copied(qtbot, qtmodeltester):
    qtbot.addWidget(view := ReportTable("Costs"))
    view.show_table(TABLE)
    view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert cells(view, "Cost") == ["✓ 20", "100", "3,000"]
    qtmodeltester.check(view.model())
    view.selectRow(0)
    view.copy()
    assert QApplication.clipboard().text() == "b\t20"


def test_new_values_leave_the_order_and_the_selection(qtbot):
    qtbot.addWidget(view := ReportTable("Costs"))
    view.show_table(TABLE)
    view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    view.selectRow(1)
    view.update_cells(replace(TABLE, rows=[("a", 1), ("b", 20), ("c", 100)], best={(0, 1)}))
    assert (cells(view, "Cost"), view.current_row()) == (["20", "100", "✓ 1"], 2)


def test_places_sort_by_their_lines(qtbot):
    qtbot.addWidget(view := ReportTable("Places"))
    view.show_table(Table("", (Column("Where"),), [("b.csv:1",), ("a.csv:10",), ("a.csv:9",), ("a.txt",)]))
    view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert cells(view, "Where") == ["a.csv:9", "a.csv:10", "a.txt", "b.csv:1"]


def test_words_among_numbers_sort_after_them(qtbot):
    qtbot.addWidget(view := ReportTable("Costs"))
    view.show_table(Table("", (Column("Cost", ","),), [(None,), ("unknown",), (20,), (3,)]))
    view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert cells(view, "Cost") == ["3", "20", "unknown", ""]


def test_a_fitted_table_shows_every_row_above_its_scroll_bar(qtbot):
    qtbot.addWidget(view := ReportTable("Costs"))
    view.fit_height()
    view.resize(80, 10)
    view.show()
    view.show_table(TABLE)
    qtbot.waitUntil(view.horizontalScrollBar().isVisible)
    qtbot.waitUntil(lambda: view.viewport().height() == 3 * view.rowHeight(0) + 1)
