import json
import subprocess
import threading
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.gui.tabs.chat import tab as chat
from tests.analysis.chat.examples import TOOL, WITH_TOOLS, assistant, calls, user
from tests.gui.driving import cells, choose, settle
from tests.gui.offline_vocabularies import vocabulary
from tests.vocabularies import ours


def chatml_count(content, role="user"):
    prompt = f"<|im_start|>{role}\n{content}<|im_end|>\n<|im_start|>assistant\n"
    return str(len(vocabulary("chat").encode(prompt)))


def test_a_chat_is_counted_as_it_is_edited(show_report, qtbot):
    view = show_report("Chat", "english", "chat")
    settle(view.workspace)
    assert cells(view.table, "Tokens") == ["", chatml_count("Hi")]
    assert "<|im_start|>assistant" in view.text.toPlainText()
    view.editor.add_button.click()
    QApplication.clipboard().setText(pasted := "a\u00a0b\r\nc")
    view.editor.boxes[1].content.paste()
    settle(view.workspace)
    assert f"assistant\n{pasted}<|im_end|>".encode() in view.answers[1].chat.data
    view.editor.setCurrentIndex(1)
    assert json.loads(view.editor.json.text())[1] == {"role": "assistant", "content": pasted}
    with qtbot.waitSignal(view.workspace.token_requested) as clicked:
        view.text.moveCursor(view.text.textCursor().MoveOperation.Start)
        qtbot.keyClick(view.text, Qt.Key.Key_Return)
    assert clicked.args == [vocabulary("chat"), *vocabulary("chat").encode("<|im_start|>").ids]


def test_a_slow_chat_leaves_no_old_count_up(show_report, qtbot, monkeypatch):
    view = show_report("Chat", "chat")
    settle(view.workspace)
    go_on, count = threading.Event(), chat.ChatComparer.compare
    monkeypatch.setattr(
        chat.ChatComparer, "compare", lambda *given, **named: go_on.wait(10) and count(*given, **named)
    )
    view.editor.boxes[0].content.setPlainText("Hi there")
    qtbot.waitUntil(lambda: not view.table.isVisible())
    go_on.set()
    settle(view.workspace)
    assert (view.table.isVisible(), cells(view.table, "Tokens")) == (True, [chatml_count("Hi there")])


def test_a_cluster_that_tokens_cut_is_drawn_whole(show_report):
    view = show_report("Chat", "chat")
    view.editor.boxes[0].content.setPlainText("नमस्ते")
    settle(view.workspace)
    line = view.text.document().findBlockByNumber(1)
    assert [line.text()[each.start :][: each.length] for each in line.textFormats()][:3] == ["न", "म", "स्ते"]


def test_a_right_to_left_message_leaves_the_template_in_order(show_report):
    view = show_report("Chat", "chat")
    view.editor.boxes[0].content.setPlainText("مرحبا")
    settle(view.workspace)
    block = view.text.document().findBlockByNumber(1)
    line = block.layout().lineAt(0)
    places = [line.cursorToX(at)[0] for at in range(block.text().index("|"), len(block.text()))]
    assert len(places) == len("|im_end|>↵") and places == sorted(places)


def test_bad_json_is_kept_and_shows_no_count(show_report):
    view = show_report("Chat", "chat")
    view.editor.set_json('[{"role": "user", "content": "Hi"')
    view.editor.setCurrentIndex(0)
    settle(view.workspace)
    assert (view.editor.currentIndex(), view.table.isVisible()) == (1, False)
    assert "not JSON" in view.message.text()
    view.editor.set_json('[{"role": "tool", "content": "Hi", "id": 7}]')
    view.editor.setCurrentIndex(0)
    settle(view.workspace)
    assert view.editor.request().messages == ({"role": "tool", "content": "Hi", "id": 7},)
    assert cells(view.table, "Tokens") == [chatml_count("Hi", "tool")]


def test_an_openai_count_is_called_an_estimate(show_report):
    view = show_report("Chat", ours("o200k"))
    settle(view.workspace)
    assert (cells(view.table, "Tokens"), cells(view.table, "Accuracy")) == (["8"], ["an estimate"])


def model(template, **more):
    return replace(vocabulary("bytes"), chat_template=template, **more)


THINKING = "{{ messages[-1].content }}{{ '!' if enable_thinking }}{{ style }}"


def test_tool_calls_are_edited_and_each_part_shows_its_cost(show_report):
    view = show_report("Chat", model(WITH_TOOLS))
    view.editor.set_json(
        json.dumps({"messages": [user(), assistant(None, tool_calls=calls())], "tools": [TOOL]})
    )
    view.editor.show_messages()
    [call] = view.editor.boxes[1].calls
    assert (call.name.text(), call.arguments.text()) == ("get_order", '{"order_id": "123"}')
    call.arguments.setPlainText('{"a":1}')
    settle(view.workspace)
    assert 'get_order{"a": 1}' in view.answers[0].chat.text
    tools = len(f"Tools:\n{json.dumps([TOOL])}\n")
    assert [box.cost.text() for box in view.editor.boxes] == ["8 tokens", "21 tokens"]
    assert cells(view.parts, "Tokens")[:3] == ["8", "21", str(tools)]
    assert list(map(int, cells(view.tokens, "Id"))) == view.answers[0].chat.ids.tolist()
    view.editor.tools.setPlainText("[{")
    view.editor.setCurrentIndex(1)
    settle(view.workspace)
    assert (view.editor.currentIndex(), view.editor.tools.text()) == (0, "[{")
    assert "tools are not JSON" in view.message.text() and view.editor.boxes[0].cost.text() == ""


def test_a_vocabulary_that_fails_names_the_message_and_the_other_counts(show_report):
    strict = "{% for m in messages %}{{ raise_exception('Users only.') if m.role != 'user' }}{% endfor %}"
    view = show_report("Chat", model(strict, name="Strict"), model(THINKING))
    view.editor.set_json(json.dumps([user(), assistant()]))
    settle(view.workspace)
    assert cells(view.table, "Tokens") == ["", "4"]
    assert view.failures.text().startswith("Strict: ") and "message 2 (assistant)" in view.failures.text()


def test_variables_and_named_templates_have_controls(show_report):
    view = show_report("Chat", model(THINKING, chat_templates={"rag": "R{{ messages | length }}"}))
    settle(view.workspace)
    controls = view.inputs.variables.controls
    choose(controls["enable_thinking"], "true")
    controls["style"].setEditText("short")
    settle(view.workspace)
    assert view.answers[0].chat.text == "Hi!short"
    choose(view.inputs.template, "name:rag")
    settle(view.workspace)
    assert view.answers[0].chat.text == "R1" and "enable_thinking" in view.warnings.text()


def test_an_example_leaves_the_users_chat_alone(open_window):
    window = open_window(model(THINKING))
    window.show_tab("Chat")
    view, workspace = window.view("Chat"), window.workspace
    view.editor.boxes[0].content.setPlainText("Mine")
    drafts = dict(workspace.drafts.values)
    for text in ("First", "Second"):
        workspace.open_chat(json.dumps({"messages": [user(text)]}), "train.jsonl, line 2")
    view.editor.add_tools()
    settle(workspace)
    assert view.answers[0].chat.text == "Second" and "line 2" in view.example.text()
    view.close_example()
    settle(workspace)
    assert (view.answers[0].chat.text, workspace.drafts.values) == ("Mine", drafts)


def test_the_chat_and_its_settings_come_back_after_a_restart(open_window, tmp_path):
    (template := tmp_path / "t.jinja").write_text(THINKING + "{{ '>' if add_generation_prompt }}")
    window = open_window("bytes")
    window.show_tab("Chat")
    view = window.view("Chat")
    view.inputs.template.use_file(str(template))
    view.editor.boxes[0].content.setPlainText("Secret")
    settle(window.workspace)
    choose(view.inputs.variables.controls["enable_thinking"], "true")
    choose(view.inputs.ending, "Training example")
    window.close()

    window = open_window("bytes")
    window.show_tab("Chat")
    settle(window.workspace)
    assert window.view("Chat").answers[0].chat.text == "Secret!"
    assert window.view("Chat").editor.currentIndex() == 0
    assert "Secret" not in json.dumps(
        window.workspace.preferences.values
    )  # these are kept even if text is not


def test_one_process_serves_every_edit_and_ends_when_the_tab_is_left(show_report, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    view = show_report("Chat", model(THINKING))
    for text in ("a", "ab", "abc"):
        view.editor.boxes[0].content.setPlainText(text)
        settle(view.workspace)
        assert view.answers[0].chat.text == text
    assert [process.poll() for process in started] == [None]
    view.hide()
    assert started[0].poll() is not None
