from dataclasses import replace

import pytest

import explorer
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.layout import DOCUMENTS, TOOLS, Variable
from explorer.analysis.chat.tables import parts_table
from explorer.base.errors import ExplorerError
from tests.analysis.chat.examples import PLAIN, TOOL, WITH_TOOLS, assistant, calls, spelled, user, vocabulary
from tests.formats import samples
from tests.vocabularies import ours

INSTRUCT = "{{ bos_token }}[INST]{{ messages[0].content }}[/INST]"


def test_the_template_for_tools_is_chosen_when_there_are_tools(tmp_path):
    named = {
        "tokenizer.chat_template": "D" + PLAIN,
        "tokenizer.chat_template.tool_use": "T{{ tools | length }}",
    }
    tokenizer = explorer.load(samples.place(tmp_path, {"own.gguf": samples.byte_level_gguf(named)}))
    request = {"messages": [user()], "tools": [TOOL]}
    with_tools = explorer.chat(tokenizer, request)
    assert (with_tools.text, with_tools.template_name) == ("T1", "tool_use")
    assert (
        explorer.chat(tokenizer, [user()]).text
        == explorer.chat(tokenizer, request, "default").text
        == "D<On time?>"
    )
    with pytest.raises(ExplorerError, match=r'no chat template named "rag".*default, tool_use'):
        explorer.chat(tokenizer, request, "rag")
    with pytest.raises(ExplorerError, match="Choose one of: tool_use"):
        explorer.chat(replace(tokenizer, chat_template=None), [user()])


def test_a_template_may_be_a_file_even_with_braces_in_its_name(tmp_path):
    (file := tmp_path / "{{name}}.jinja").write_text(PLAIN)
    assert [explorer.chat(vocabulary(), [user()], each).text for each in (file, str(file))] == [
        "<On time?>"
    ] * 2


def test_a_request_in_bytes_is_decoded_as_json_is_and_never_repaired():
    request = '[{"role": "user", "content": "café"}]'
    for charset in ("utf-8-sig", "utf-16"):
        assert explorer.chat(vocabulary(), request.encode(charset), PLAIN).text == "<café>"
    with pytest.raises(ExplorerError, match="not utf-8 at byte 33"):
        explorer.chat(vocabulary(), request.encode("cp1252"), PLAIN)


def test_a_lone_surrogate_is_pointed_out_with_a_template_and_without():
    for tokenizer, template in (vocabulary(), PLAIN), (ours("cl100k"), None):
        chat = explorer.chat(tokenizer, [user("a\ud83d")], template)
        assert "a\ufffd" in chat.text and any("Lone surrogates" in note for note in chat.notes)


def test_a_start_token_that_the_vocabulary_does_not_name_is_pointed_out():
    unnamed = replace(vocabulary(), roles={})
    assert "reads bos_token" in explorer.chat(unnamed, [user()], INSTRUCT).notes[0]
    given = explorer.chat(
        unnamed, {"messages": [user()], "chat_template_kwargs": {"bos_token": "<s>"}}, INSTRUCT
    )
    assert (given.ids[0], given.notes) == (256, ())


def test_a_template_writes_the_control_tokens_of_tekken():
    chat = explorer.chat(ours("tekken"), [user("Is the ferry on time?")], INSTRUCT)
    assert chat.ids.tolist() == [1, 3, 5356, 1278, 78272, 1408, 2142, 1063, 4]


@pytest.mark.parametrize("name", ["tekken", "mistral-v3"])
def test_a_control_token_inside_a_message_stays_text_as_in_mistral_common(name):
    tokenizer, text = ours(name), "Is [INST] on time?"
    chat = explorer.chat(tokenizer, [user(text)], INSTRUCT)
    assert chat.ids.tolist() == [1, 3, *tokenizer.encode(text).ids.tolist(), 4]
    assert "stays text" in chat.failed_checks["special_in_message"]


def test_messages_tools_and_documents_have_their_own_cost():
    request = {
        "messages": [user(), assistant(None, tool_calls=calls())],
        "tools": [TOOL],
        "documents": [{"text": "Ferries run."}],
    }
    chat = explorer.chat(vocabulary(), request, WITH_TOOLS + "{{ documents[0].text if documents }}")
    assert spelled(chat, chat.owners == 1) == 'get_order{"order_id": "123"}'
    assert spelled(chat, chat.owners == DOCUMENTS) == "Ferries run."
    assert spelled(chat, chat.owners == TOOLS).startswith(
        "Tools:\n[{"
    ) and chat.tool_tokens == chat.text.index("[user]")
    rows = parts_table(Conversation.of(request), chat).rows
    assert [row[1] for row in rows] == [8, 28, chat.tool_tokens, 12, len("[user][assistant]") + 2]


def test_the_variables_of_a_template_are_found():
    template = (
        "{% if enable_thinking is false %}{% endif %}{% set style = style | default('short') %}"
        "{% if style == 'long' and cite %}{% set own = 1 %}{% endif %}{{ own }}{{ bos_token }}" + PLAIN
    )
    assert explorer.chat(vocabulary(), [user()], template).variables == [
        Variable("enable_thinking", True, []),
        Variable("style", False, ["short", "long"], "short"),
        Variable("cite", True, []),
    ]


def test_a_refusal_names_the_message():
    template = "{% for m in messages %}{{ raise_exception('No tools.') if m.role == 'tool' }}{% endfor %}"
    with pytest.raises(ExplorerError, match=r"No tools\. It cannot take message 3 \(tool\)"):
        explorer.chat(vocabulary(), [user(), assistant(), {"role": "tool", "content": "a"}, user()], template)
