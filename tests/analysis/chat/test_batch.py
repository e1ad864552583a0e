import random
import subprocess

import pytest

import explorer
from explorer.analysis.chat.batch import measure_chats
from explorer.analysis.chat.checks import LOSES_TEXT
from explorer.analysis.chat.formatter import ChatFormatter, NoTemplate
from explorer.analysis.chat.sandbox import Limits
from explorer.base.errors import Cancelled, ExplorerError
from tests.analysis.chat.examples import PLAIN, TURNS, assistant, counts, user, vocabulary
from tests.vocabularies import ours


def random_chats(count):
    choose = random.Random(0)
    words = ["low", " lowest", " ", "\n", "é", "नमस्ते", "🙂", "12", "", "</s>"]
    return [
        [make("".join(choose.choices(words, k=3))) for make in [user, assistant] * 2][: choose.randint(1, 4)]
        for _ in range(count)
    ]


@pytest.mark.parametrize("name", ["builtin-english", "t5", "mistral-v3"])
def test_a_chat_gets_the_ids_in_a_batch_that_it_gets_alone(name):
    tokenizer, chats = explorer.load(name) if "builtin" in name else ours(name), random_chats(300)
    found = counts(TURNS, *chats, tokenizer=tokenizer)
    for at in (0, 7, 299):
        alone = explorer.chat(tokenizer, chats[at], TURNS)
        assert (found[at].ids.tolist(), found[at].trained) == (alone.ids.tolist(), alone.trained_tokens)
        assert (LOSES_TEXT in found[at].failed) == bool(alone.loss.lost)
    if name != "mistral-v3":  # which reads no control token from plain text
        assert [each.ids.tolist() for each in found] == [tokenizer.encode(e.data).ids.tolist() for e in found]


def test_a_bad_row_is_listed_and_the_others_count():
    template = "{{ raise_exception('No.') if messages[1] }}" + PLAIN
    found = counts(
        template, [user("a")], {"id": 1}, [user(), user()], "[", '[{"role": "user", "content": "bc"}]'
    )
    assert [each.tokens for each in found] == [3, 0, 0, 0, 4]
    assert [bool(each.error) for each in found] == [False, True, True, True, False]
    assert counts(PLAIN, {"id": 1})[0].error.startswith("The JSON holds no messages")


def test_one_process_serves_every_call_and_a_cancelled_one_leaves_no_answers_behind(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    rows = [{"messages": [user()], "source": "web"}] * 1024

    def cancel(*_):
        raise Cancelled

    with ChatFormatter(vocabulary(), PLAIN) as formatter:
        found = measure_chats(formatter, rows) + measure_chats(formatter, rows[:1])
        assert [each.tokens for each in found] == [10] * 1025 and len(started) == 1
        assert all('"source"' in "".join(each.notes) for each in found)
        with pytest.raises(Cancelled):
            measure_chats(formatter, rows, cancel)
        assert [each.tokens for each in measure_chats(formatter, [[user("a")]])] == [3]
    assert all(process.poll() is not None for process in started)


def test_a_slow_row_fails_alone_and_a_slow_template_ends_the_run():
    template = (
        "{% for a in range(99999 if messages[2] else 0) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"
    )
    with ChatFormatter(vocabulary(), template, limits=Limits(seconds=0.1)) as formatter:
        [[slow, quick]] = formatter.batches([[user()] * 3, [user()]])
        assert "ran longer" in str(slow) and quick.data == b""
        with pytest.raises(ExplorerError, match="ran longer"):
            list(formatter.batches([[user()] * 3] * 100))


def test_a_vocabulary_without_a_template_is_refused_at_once():
    with pytest.raises(NoTemplate):
        counts(None)
