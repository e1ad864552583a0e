import random

import pytest

from explorer import ExplorerError
from explorer.core import document as module
from explorer.core.document import Document


def type_in(document, text):
    for character in text:
        document.replace(document.text.size, document.text.size, character, typed=True)


def test_typing_is_undone_by_the_word():
    document = Document()
    type_in(document, "low lower")
    document.undo()
    assert document.text.string() == "low"
    document.undo()
    assert (document.text.string(), document.undo()) == ("", None)


def test_a_run_of_backspaces_is_one_step():
    document = Document()
    document.replace(0, 0, "widest")
    for end in (6, 5, 4):
        document.replace(end - 1, end, "", typed=True)
    document.undo()
    assert document.text.string() == "widest"


def test_undo_and_redo_retrace_any_edits():
    rng, document, texts = random.Random(0), Document(), [""]
    for step in range(200):
        text = texts[-1]
        start, end = sorted(rng.randint(0, len(text)) for _ in range(2))
        inserted = str(step) + "".join(rng.choices("a\r\n\xa0\ufeff🦩", k=rng.randrange(9)))
        document.replace(len(text[:start].encode()), len(text[:end].encode()), inserted)
        texts.append(text[:start] + inserted + text[end:])
    for text in reversed(texts):
        assert document.text.string() == text
        document.undo()
    for text in texts:
        assert document.text.string() == text
        document.redo()


def test_a_new_edit_ends_redo():
    document = Document()
    document.replace(0, 0, "a")
    document.undo()
    document.replace(0, 0, "b")
    assert document.redo() is None


def test_past_the_limit_nothing_changes(monkeypatch):
    monkeypatch.setattr(module, "EDITOR_BYTES", 4)
    document = Document()
    document.replace(0, 0, "abcd")
    with pytest.raises(ExplorerError, match="the editor holds 4 bytes"):
        document.replace(4, 4, "e")
    assert document.text.string() == "abcd"


def test_history_is_bounded(monkeypatch):
    monkeypatch.setattr(module, "MAX_UNDO_BYTES", 10)
    document = Document()
    for _ in range(5):
        document.replace(0, 0, "abcd")
    while document.undo():
        pass
    assert document.text.size == 12
