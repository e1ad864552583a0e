import random
import shutil
from dataclasses import replace

import explorer
from explorer.gui.state.workspace import Slot, VocabularySpec
from explorer.library import DEFAULTS
from tests.gui.driving import number, paste, settle
from tests.hosts import BERT_FILES

SPECS = ["bytes", "characters", "whitespace", DEFAULTS[0]]


def specs(window):
    return [entry.origin.spec for entry in window.workspace.entries() if entry.tokenizer]


def test_adding_removing_and_swapping_keep_the_bar_the_count_and_the_stored_state_in_step(open_window):
    window, generator, expected = open_window(*SPECS), random.Random(1), list(SPECS)
    workspace = window.workspace
    workspace.set_text("naïve lower words")
    for _ in range(24):
        place, other, step = *generator.choices(range(len(expected)), k=2), generator.random()
        if step < 0.4:
            window.bar.buttons[place].remove_button.click()
            expected = expected[:place] + expected[place + 1 :] or expected
        elif step < 0.7:
            workspace.swap(place, other)
            expected[place], expected[other] = expected[other], expected[place]
        else:
            window.bar.add.open(spec := generator.choice(SPECS))
            expected += [spec] * (spec not in expected)
        settle(workspace)
        assert specs(window) == expected
        assert number(window.tokens.count) == len(explorer.load(expected[0]).encode("naïve lower words"))
        names = [each.button.text() for each in window.bar.buttons]
        assert names[: len(expected)] == [each.label for each in workspace.compared()]
    window.close()
    assert specs(open_window()) == expected


def test_a_removed_b_has_no_count_and_stays_removed(open_window):
    open_window("bytes", "characters").close()
    window = open_window()
    window.show_tab("Compare")
    paste(window.view("Compare").side_by_side.editors[Slot.A], "low")
    window.workspace.remove(1)
    settle(window.workspace)
    assert number(window.findChild(type(window.tokens.count), "compareCountB")) is None
    window.close()
    assert specs(open_window()) == ["bytes"]


def test_one_file_is_not_added_again_under_another_path(window, tmp_path):
    workspace, add = window.workspace, window.bar.add
    workspace.tokenizer(Slot.A).save(file := tmp_path / "mine.json")
    copy = shutil.copy(file, tmp_path / "copy.json")
    workspace.load(Slot.B, str(file))
    settle(workspace)
    add.chosen.emit(explorer.load(copy), VocabularySpec(str(copy)))
    assert workspace.extras == [] and "already in the bar" in window.message.text()
    add.chosen.emit(replace(explorer.load(copy), chat_template="x"), VocabularySpec(str(copy)))
    assert len(workspace.extras) == 1


def test_first_launch_takes_a_model_that_is_here_and_downloads_nothing(host, open_window):
    host.serve_model("someone/model", BERT_FILES)
    explorer.load("someone/model")
    asked = len(host.requests)
    window = open_window()
    assert specs(window) == ["someone/model", DEFAULTS[1]] and len(host.requests) == asked
    assert "no model" not in window.tokens.loss.text()


def test_with_no_model_here_the_count_is_called_an_example(host, open_window):
    window = open_window()
    assert specs(window) == list(DEFAULTS) and "no model" in window.tokens.loss.text()
