"""The pictures of docs/training.md."""

from pathlib import Path

from explorer.gui.tabs.train.runner import RunState
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choose

SOURCE = Path(__file__).resolve().parents[2] / "explorer"


def train(stage):
    code = "".join(path.read_text("utf-8") for path in sorted(SOURCE.rglob("*.py")))
    tab = stage.show("Train", code)
    choose(tab.form.pattern, "o200k")
    tab.form.amount.setValue(10_000)
    tab.start()
    while tab.runner.state in (RunState.READING, RunState.RUNNING):
        stage.settle()
    tab.choose_steps(4_000 - 256)


def train_steps(stage):
    tab = stage.show("Train", "")
    tab.teach()
    stage.settle()
    for _ in range(3):
        tab.step()
        stage.settle()
    theme.apply("dark")
