from itertools import combinations

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import explorer
from explorer.analysis.explain.trees import Tree, tree_of
from explorer.gui.widgets.merge_tree import MergeTree

Key = Qt.Key


@pytest.fixture
def draw(qtbot, workspace):
    tokenizer = explorer.load("builtin-english")

    def draw(text, width, extra=()):
        widget = MergeTree(fit_height=True)
        qtbot.addWidget(widget)
        trees = [tree_of(tokenizer.model, id) for id in tokenizer.encode(text).ids.tolist()]
        widget.set_forest(tokenizer, [*trees, *extra])
        widget.setFixedWidth(width)
        widget.show()
        qtbot.waitExposed(widget)
        return widget

    return draw


def test_a_forest_wraps_and_nothing_overlaps(draw):
    text = "the newest and widest international stations"
    narrow, wide = draw(text, 360), draw(text, 3000)
    assert narrow.height() > wide.height()
    assert not any(one.area.intersects(other.area) for one, other in combinations(narrow.nodes, 2))
    assert "".join(node.text for node in narrow.nodes if not node.children) == text.replace(" ", "·")


def test_keys_reach_the_nodes_and_open_them(draw):
    widget, opened = draw(" the", 360, [Tree(-1, text="?")]), []
    widget.activated.connect(opened.append)
    root = widget.nodes[0].tree
    for keys in ([Key.Key_Down], [Key.Key_Right], [Key.Key_Up], [Key.Key_Right]):
        for key in (*keys, Key.Key_Return):
            QTest.keyClick(widget, key)
    assert opened == [root.children[0].id, root.children[1].id, root.id]
    assert widget.current.text == "?"
