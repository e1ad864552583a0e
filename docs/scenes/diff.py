"""The picture in diff.md."""

from dataclasses import replace

from explorer.core.added import AddedToken, AddedTokens
from explorer.gui.state.workspace import Slot


def vocabulary_diff(stage):
    stage.show("Tokens", "", "HuggingFaceTB/SmolLM2-135M-Instruct")
    base = stage.workspace.tokenizer(Slot.A)
    tuned = replace(
        base,
        name="my-fine-tune",
        added=AddedTokens((*base.added.tokens, AddedToken(len(base), "<|tool|>"))),
        chat_template=base.chat_template.replace("'<|im_end|>' + '\n'", "'<|im_end|>'"),
        settings={**base.settings, "Truncation": "512 tokens"},
    )
    stage.workspace.set_vocabulary(Slot.B, tuned)
    stage.window.show_tab("Vocabulary", "Diff")
    stage.settle()
    stage.window.view("Vocabulary").view("Diff").differences.selectRow(1)
