import json
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.gui.tabs.chat import view as chat
from tests.gui.driving import cells, settle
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
    go_on, count = threading.Event(), chat.chat_tokens
    monkeypatch.setattr(
        chat, "chat_tokens", lambda *given, **named: go_on.wait(10) and count(*given, **named)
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
    assert view.editor.conversation().messages == ({"role": "tool", "content": "Hi", "id": 7},)
    assert cells(view.table, "Tokens") == [chatml_count("Hi", "tool")]


def test_an_openai_count_is_called_an_estimate(show_report):
    view = show_report("Chat", ours("o200k"))
    settle(view.workspace)
    assert (cells(view.table, "Tokens"), cells(view.table, "Accuracy")) == (["8"], ["an estimate"])
