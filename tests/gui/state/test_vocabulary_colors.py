import explorer
from explorer.gui.state.workspace import Slot
from explorer.gui.widgets import theme
from tests.gui.offline_vocabularies import vocabulary


def test_vocabularies_in_use_keep_colours_of_their_own(workspace):
    base = explorer.load("builtin-english")
    workspace.set_vocabulary(Slot.A, base)
    first = theme.vocabulary_color(workspace, base)
    for merges in range(12):
        workspace.set_vocabulary(Slot.B, base.truncated(merges))
        assert (
            theme.vocabulary_color(workspace, workspace.tokenizer(Slot.B))
            != theme.vocabulary_color(workspace, base)
            == first
        )


def test_what_ifs_keep_one_colour_and_yield_it_to_the_original(workspace):
    original, colours = vocabulary("english"), set()
    workspace.set_vocabulary(Slot.A, original)
    first = theme.vocabulary_color(workspace, original)
    for count in range(12):
        workspace.set_vocabulary(Slot.A, variant := original.truncated(count))
        colours.add(theme.vocabulary_color(workspace, variant).name())
    assert len(colours) == 1
    workspace.set_vocabulary(Slot.A, original)
    workspace.set_vocabulary(Slot.B, variant)
    assert theme.vocabulary_color(workspace, variant) != theme.vocabulary_color(workspace, original) == first
