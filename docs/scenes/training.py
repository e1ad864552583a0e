"""The pictures of the Train tab, in training.md, adapting.md and teaching.md."""

from pathlib import Path

from explorer.gui.state.preferences import PRESENTING
from explorer.gui.tabs.train.form import EXTEND, PRUNE, SEVERAL
from explorer.gui.tabs.train.runner import RunState
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choose
from tests.training.texts import prose

SOURCE = Path(__file__).resolve().parents[2] / "explorer"


def _with_code(stage, *vocabularies):
    code = "".join(path.read_text("utf-8") for path in sorted(SOURCE.rglob("*.py")))
    return stage.show("Train", code, *vocabularies)


def _finish(stage, tab, amount):
    tab.form.amount.setValue(amount)
    tab.start()
    while tab.runner.state not in (RunState.DONE, RunState.EMPTY):
        stage.settle()


def _lesson(stage, kind, steps):
    tab = stage.show("Train", "")
    tab.form.use_example()
    choose(tab.form.kind, kind)
    for _ in range(steps):
        tab.take_step()
        stage.settle()
    return tab


def train(stage):
    tab = _with_code(stage)
    choose(tab.form.pattern, "o200k")
    _finish(stage, tab, 8_000)
    tab.choose_amount(4_000)


def train_kinds(stage):
    tab = _with_code(stage)
    choose(tab.form.kind, SEVERAL)
    tab.form.kinds["wordpiece"].setChecked(False)
    tab.form.kinds["sentencepiece-bpe"].setChecked(True)
    _finish(stage, tab, 4_000)


def train_extend(stage):
    tab = stage.show("Train", prose("hi"), "gpt2")
    tab.form.questions[EXTEND].click()
    tab.form.scripts.entries["Devanagari"].trigger()
    _finish(stage, tab, 200)


def train_prune(stage):
    tab = _with_code(stage, "gpt2")
    tab.form.questions[PRUNE].click()
    _finish(stage, tab, 2_000)
    tab.sizes.choose(10_000)


def train_steps(stage):
    _lesson(stage, "textbook", 3)
    stage.workspace.preferences.set(PRESENTING, True)


def train_rounds(stage):
    _lesson(stage, "unigram", 5)
    theme.apply("dark")
