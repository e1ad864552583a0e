"""The pictures of docs/merges-and-compare.md."""

from PySide6.QtTest import QTest

from explorer.gui.widgets import theme

TEXT = """\
The same words cost more in some languages than in others.
Одни и те же слова в разных языках стоят по-разному.
同じ言葉でも、言語によって長さが変わります。

def cost(tokens):
        return len(tokens) * 2048000
"""


def merges(stage):
    tab = stage.show("Merges", "The international languages of the world", "o200k_base")
    tab.search.setText("national")
    stage.settle()
    tab.table.selectRow(2)


def compare(stage):
    stage.window.resize(1280, 600)
    _plotted(stage, stage.show("Compare", TEXT, "gpt2", "o200k_base"))


def compare_loss(stage):
    stage.window.resize(1280, 480)
    text = "Tokens are pieces of text.\nトークンとは、文章を細かく分けた一つ一つの部品のことです。\n"
    _plotted(stage, stage.show("Compare", text, "o200k_base", "t5"))
    theme.apply("dark")


def _plotted(stage, tab):
    while not tab.side_by_side.overview.stretches.refresher.current:
        QTest.qWait(50)
        stage.settle()
