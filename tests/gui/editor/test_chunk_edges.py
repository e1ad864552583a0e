import pytest

from explorer.gui.editor import chunk_edges
from explorer.gui.state.workspace import Slot
from tests.gui.driving import settle

TEXT = "The first sentence is here. Вторая тоже здесь.\n\nA new paragraph follows it. " * 5


@pytest.fixture
def edges(window):
    window.workspace.set_text(TEXT)
    return window.tokens.chunk_edges


def drawn(editor, monkeypatch):
    """The offsets of the lines in the next paint, and the hatched stretches."""
    lines, hatched = [], []
    monkeypatch.setattr(chunk_edges, "paint_cut", lambda painter, rows, offset, color: lines.append(offset))
    monkeypatch.setattr(chunk_edges, "areas_of", lambda rows, *span: hatched.append(span) or ())
    editor.viewport().grab()
    return lines, [(start, end) for start, end in hatched if start < end]


@pytest.mark.parametrize("overlap", [0, 8])
def test_the_edges_are_those_of_the_python_api(window, edges, overlap, monkeypatch):
    workspace, editor = window.workspace, window.tokens.editor
    edges.chunk_size.setValue(40)
    edges.overlap.setValue(overlap)
    for _ in Slot:
        workspace.swap()
        workspace.select(0, 0)
        settle(workspace)
        chunks = workspace.tokenizer(Slot.A).chunks(TEXT, 40, overlap)
        for number, chunk in enumerate(chunks, 1):
            edges.step(1)
            assert editor.selected_text() == chunk.text
            assert edges.status.text() == f"Chunk {number} of {len(chunks)}: {chunk.tokens} tokens"
    ends = [len(TEXT[: chunk.end].encode()) for chunk in chunks[:-1]]
    starts = [len(TEXT[: chunk.start].encode()) for chunk in chunks[1:] if overlap]
    assert drawn(editor, monkeypatch) == (ends, list(zip(starts, ends, strict=False)))
    workspace.replace(0, 0, "abc")  # until they have been found again, the lines move with the text
    assert drawn(editor, monkeypatch)[0] == [end + 3 for end in ends] and edges.status.text() == "…"


def test_an_impossible_overlap_is_explained(window, edges):
    edges.chunk_size.setValue(8)
    edges.overlap.setValue(8)
    settle(window.workspace)
    assert edges.status.text().startswith("The overlap must be") and edges.chunks is None
    edges.chunk_size.setValue(0)
    settle(window.workspace)
    assert edges.status.text() == ""
