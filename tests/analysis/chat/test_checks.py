from dataclasses import replace

import pytest

import explorer
from explorer.analysis.chat.checks import (
    DOUBLED_START,
    EMPTY_MESSAGE,
    NO_END_TOKEN,
    NO_FINAL_REPLY,
    REPEATED_ROLE,
    REWRITES_TURNS,
    SPECIAL_IN_MESSAGE,
    UNKNOWN_ROLE,
)
from explorer.analysis.chat.tables import checks_table
from explorer.core.tokenizer import Template
from tests.analysis.chat.examples import TURNS, assistant, calls, counts, spelled, user, vocabulary
from tests.vocabularies import folder, ours

TWO_TURNS = [user("é?"), assistant("Oui é."), user(), assistant()]
PROMPT = "{% if add_generation_prompt %}[assistant]{% endif %}"


@pytest.mark.parametrize(
    "template",
    [
        TURNS,
        "{% for m in messages %}{{ m.role }}: {{ m.content }}</s>{% endfor %}",
        "{% macro t(m) %}[{{ m.role }}]{{ m.content }}</s>{% endmacro %}"
        "{% for m in messages %}{% for other in messages %}{% endfor %}{{ t(m) }}{% endfor %}" + PROMPT,
        "{% for m in messages %}{{ '</s>' if m.role == 'user' and not loop.first }}[{{ m.role }}]"
        "{{ m.content }}{% endfor %}{{ '[assistant]' if add_generation_prompt else '</s>' }}",
        "{% for i in range(messages | length) %}[{{ messages[i].role }}]{{ messages[i].content }}</s>"
        "{% endfor %}" + PROMPT,
        "{% for m in messages %}[{{ m.role }}]{{ m.content }}</s>{% endfor %}"
        "{{ '[assistant]<think>' if add_generation_prompt }}",
    ],
    ids=["plain", "no prompt", "macro", "closed later", "by index", "longer prompt"],
)
def test_replies_and_their_end_tokens_are_trained_on(template):
    chat = explorer.chat(vocabulary(), TWO_TURNS, template)
    assert spelled(chat, chat.assistant_mask == 1) == "Oui é.</s>Yes.</s>"
    assert chat.notes == ()


def test_a_tool_result_that_is_written_inside_the_reply_is_not_trained_on():
    template = (
        "{% for m in messages if m.role != 'tool' %}[{{ m.role }}]{{ m.content }}</s>"
        "{% for k in range(loop.index, 3) if m.role == 'assistant' %}{% set next = messages[k] %}"
        "{{ next.content }}{% endfor %}{% endfor %}" + PROMPT
    )
    chat = explorer.chat(vocabulary(), [user(), assistant(), {"role": "tool", "content": "Sent"}], template)
    assert "Sent" in chat.text and spelled(chat, chat.assistant_mask == 1) == "Yes.</s>"


@pytest.mark.parametrize("header", ["", "[assistant]"], ids=["in place of the header", "before the header"])
def test_what_closes_the_tool_results_is_not_trained_on(header):
    """As in DeepSeek-R1's templates, which write it at the start of the next reply."""
    opening = "{{ '<eot>" + header + "' if after.role == 'tool' else '[assistant]' }}"
    template = (
        "{% for m in messages %}{% if m.role == 'assistant' %}{% set after = messages[loop.index0 - 1] %}"
        + opening
        + "{{ m.tool_calls[0].function.name if m.tool_calls else m.content }}</s>"
        "{% else %}[{{ m.role }}]{{ m.content }}{% endif %}{% endfor %}"
        "{% if add_generation_prompt %}{% set after = messages[-1] %}" + opening + "{% endif %}"
    )
    tool_round = [assistant(None, tool_calls=calls()), user("Sent", role="tool")]
    chat = explorer.chat(vocabulary(), [user(), *tool_round, *tool_round, assistant()], template)
    assert chat.text.count("Sent<eot>") == 2
    assert spelled(chat, chat.assistant_mask == 1) == "get_order</s>get_order</s>Yes.</s>"


def test_a_reply_with_no_weight_is_not_trained_on():
    chat = explorer.chat(vocabulary(), [user(), assistant("No.", weight=0), user(), assistant()], TURNS)
    assert spelled(chat, chat.assistant_mask == 1) == "Yes.</s>"


@pytest.mark.parametrize(
    "marked",
    [
        "{% generation %}{{ m.content }}<|im_end|>\n{% endgeneration %}",
        " {% generation %}{{ m.content }}{% endgeneration %}s<|im_end|>",
    ],
)
def test_a_marked_template_gives_the_mask_of_transformers(marked):
    from transformers import PreTrainedTokenizerFast

    template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}"
        + marked
        + "{% else %}{{ m.content }}<|im_end|>{% endif %}{% endfor %}"
    )
    messages = [user("नमस्ते 🙂"), assistant("🙂 boat"), user(), assistant("\nYes ❦")]
    theirs = PreTrainedTokenizerFast.from_pretrained(folder("smollm2")).apply_chat_template(
        messages, chat_template=template, return_assistant_tokens_mask=True
    )
    chat = explorer.chat(ours("smollm2"), messages, template)
    assert (chat.ids.tolist(), chat.assistant_mask.tolist()) == (
        theirs["input_ids"],
        theirs["assistant_masks"],
    )
    assert (NO_END_TOKEN in chat.failed_checks) == marked.startswith(" ")


DROPS_THOUGHTS = TURNS.replace("m.content", "m.content if loop.last else m.content.split('</think>')[-1]")
THINKING = [user(), assistant(), user(), assistant("<think>Hm</think>No."), user(), assistant()]


@pytest.mark.parametrize(
    ("template", "bad", "good", "check", "words"),
    [
        (
            "<s>" + TURNS.replace("[{{ m.role }}]\n", ""),
            [user("<s>")],
            [user()],
            DOUBLED_START,
            "<s> is doubled",
        ),
        (TURNS.replace("</s>", ""), TWO_TURNS, [user()], NO_END_TOKEN, "message 2 does not end in the end"),
        (DROPS_THOUGHTS, THINKING, TWO_TURNS, REWRITES_TURNS, "up to message 4"),
        (TURNS, [user(), assistant("a<eot>")], TWO_TURNS, SPECIAL_IN_MESSAGE, "Message 2 spells <eot>"),
    ],
    ids=["start", "no end", "rewriting", "special"],
)
def test_each_check_fails_only_where_it_should(template, bad, good, check, words):
    failing, passing = counts(template, bad, good)
    assert words in failing.failed[check] and set(passing.failed) <= {NO_FINAL_REPLY}
    assert failing.failed[check] in explorer.chat(vocabulary(), bad, template).notes


def test_a_token_at_which_generation_stops_is_an_end_token():
    stopping = replace(vocabulary(), stop_ids=(258,))
    assert explorer.chat(stopping, TWO_TURNS, TURNS.replace("</s>", "<eot>")).notes == ()


def test_an_end_token_at_which_generation_goes_on_is_no_fault_of_the_chat():
    chat = explorer.chat(vocabulary(), TWO_TURNS, TURNS.replace("</s>", "<eot>"))
    (note,) = chat.notes
    assert chat.failed_checks == {} and "end in <eot>, not in the end token </s>" in note


@pytest.mark.parametrize("name", ["gguf-qwen2", "gguf-gemma-4"])
def test_a_gguf_model_stops_where_llama_cpp_stops_it(name):
    chat = explorer.chat(ours(name), TWO_TURNS)
    assert chat.failed_checks == {} and not any("stop" in note for note in chat.notes)


IMAGE = {"type": "image_url", "image_url": {"url": "a.png"}}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([user(), assistant(), user()], {NO_FINAL_REPLY}),
        ([user(), assistant(" \n")], {EMPTY_MESSAGE}),
        ([user(), assistant(None)], {EMPTY_MESSAGE}),
        ([user([{"type": "text", "text": ""}]), assistant()], {EMPTY_MESSAGE}),
        ([user(), assistant("", reasoning_content="Hm")], {EMPTY_MESSAGE}),
        ([user(role="usr"), assistant()], {UNKNOWN_ROLE}),
        ([user(), assistant(role="Assistant")], {UNKNOWN_ROLE, NO_FINAL_REPLY}),
        ([user(), user(), assistant()], {REPEATED_ROLE}),
        ([user(), assistant(), assistant()], {REPEATED_ROLE}),
        ([user("", role="system"), user([IMAGE]), assistant()], set()),
        (
            [user(), assistant(), assistant(None, tool_calls=calls()), *[user(role="tool")] * 2, assistant()],
            set(),
        ),
        ([user(), assistant("", prefix=True)], set()),
    ],
)
def test_faulty_messages_are_found_with_a_template_and_without(messages, expected):
    [templated], [built_in] = counts(TURNS, messages), counts(None, messages, tokenizer=ours("cl100k"))
    assert set(templated.failed) == set(built_in.failed) == expected


def test_a_role_that_the_template_names_is_known():
    [count] = counts("{{ '' if messages[0].role == 'notes' }}" + TURNS, [user(role="notes"), assistant()])
    assert count.failed == {}


def test_one_request_needs_no_reply_but_its_checks_say_that_training_would():
    chat = explorer.chat(vocabulary(), [user()], TURNS)
    assert chat.notes == () and checks_table(chat).rows[0][:2] == ["No final reply", "if trained on"]


def test_a_turn_that_the_next_would_rewrite_is_pointed_out():
    (note,) = explorer.chat(vocabulary(), THINKING[2:4], DROPS_THOUGHTS).notes
    assert "adding another would change" in note


def test_a_start_token_that_tokenizing_again_would_double_is_pointed_out():
    adding = replace(vocabulary(), template=Template(before=(256,)))
    (note,) = explorer.chat(adding, [user()], "<s>" + TURNS).notes
    assert "add_special_tokens=False" in note
    assert explorer.chat(adding, [user()], TURNS).notes == ()
