"""The pictures in audit.md."""

from dataclasses import replace

from explorer.gui.state.workspace import Slot
from tests.vocabularies import hub_file, ours, shared


def _view(stage, title, *vocabularies):
    stage.show("Tokens", "", *vocabularies)
    stage.window.show_tab("Vocabulary", title)
    stage.settle()
    return stage.window.view("Vocabulary").view(title)


def _beside_llama(stage, title, other):
    view = _view(stage, title, "bytes", other)
    stage.workspace.set_vocabulary(Slot.A, replace(ours("llama3"), name="Llama 3"))
    stage.settle()
    return view


def audit_contents(stage):
    bars = _beside_llama(stage, "Contents", "gpt2").bars
    bars.setCurrentIndex(bars.model().index(1, 1))


def audit_problems(stage):
    bars = _beside_llama(stage, "Problems", "bert").bars
    bars.setCurrentIndex(bars.model().index(0, 1))


def audit_undertrained(stage):
    _view(stage, "Under-trained", "gpt2", "bert").choose(
        str(hub_file("openai-community/gpt2", "model.safetensors"))
    )


def audit_usage(stage):
    _view(stage, "Usage", "gpt2", "bert").corpus.choose([str(shared("reviews"))])
