"""The pictures of docs/window.md."""

from explorer.gui.state.workspace import EncodeOptions
from explorer.gui.tabs.tokens.samples import samples
from explorer.gui.widgets import theme


def tokens(stage):
    stage.show("Tokens", samples()["A first look"], "o200k_base", "gpt2")
    stage.select("204")


def tokens_loss(stage):
    text = (
        "Café au lait, s'il vous plaît!\nA soft hy\u00adphen, and a flamingo 🦩.\nUnaffordable TOKENIZATION\n"
    )
    stage.workspace.set_options(EncodeOptions(add_special=True))
    stage.show("Tokens", text, "google-bert/bert-base-uncased", "gpt2")
    stage.select("Café")
    theme.apply("dark")
