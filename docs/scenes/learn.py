"""The pictures of learn-bpe.md."""

import json

from PySide6.QtTest import QTest

from explorer.gui.inspector.encoding_refresher import EncodingRefresher

_STORY = """A tokenizer never sees letters as we do. It sees the pieces that its merges happened to build.

The unbelievably ripe strawberry was picked on Thursday, and sold for 2048000 đồng.

With fewer merges the same words fall apart, and the model must read more tokens to get through them."""


def _page(stage, title, text, vocabulary="gpt2"):
    inspector = stage.show("Tokens", text, vocabulary).inspector
    page = inspector.show_page(title)
    _wait(stage, page)
    return inspector, page


def _wait(stage, page):
    QTest.qWait(100)
    while not all(each.current for each in page.findChildren(EncodingRefresher) if each.parent().isVisible()):
        stage.settle()


def _panel(inspector, height):
    """The inspector with a margin, and no taller than what it shows."""
    inspector.layout().setContentsMargins(12, 6, 12, 12)
    inspector.setFixedHeight(height)
    return inspector


def learn_steps(stage):
    inspector, page = _page(stage, "Steps", "strawberry")
    page.slider.setValue(4)
    return _panel(inspector, 510)


def learn_why(stage):
    return _panel(_page(stage, "Why", "strawberry")[0], 440)


def learn_cuts(stage):
    return _panel(_page(stage, "Why", "2048000", "gpt-4o")[0], 370)


def learn_merges(stage):
    _, page = _page(stage, "What if", _STORY)
    page.merges.count.setValue(1000)
    stage.settle()
    _wait(stage, page)


def learn_costs(stage):
    order = {
        "customer": "\u0905\u0928\u0928\u094d\u092f\u093e",
        "items": [{"name": "strawberry", "price": 4.5}],
    }
    _, page = _page(stage, "Where tokens go", json.dumps(order, indent=4))
    next(bar for bar in page.bars.shown if bar.share.name == "Indentation").click()
