import subprocess
import sys

import pytest

import explorer
from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.sandbox import Limits
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import silent
from explorer.core.baselines import BASELINES

ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}BODY{% endfor %}{% endfor %}"
DOUBLING = "{% set n = namespace(s='x') %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
HI = [{"role": "user", "content": "Hi"}]
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def lay_out(template, limits, progress=silent):
    with ChatFormatter(BASELINES["bytes"](), template, limits=limits) as formatter:
        return formatter.lay_out(Conversation.of(HI), progress)


def test_templates_get_what_transformers_gives_them():
    template = (
        "  {% for n in [1, 2] %}\n{% generation %}{{ value | tojson }}{% endgeneration %}"
        "{% break %}{% endfor %}\n"
        "{{ strftime_now('%Y') | length }}{{ dict(a=1).a }}{{ dict.fromkeys('b') | list }}"
    )
    request = {"messages": HI, "chat_template_kwargs": {"value": {"b": "<é>", "a": 1}}}
    assert explorer.chat(BASELINES["bytes"](), request, template).text == """{"b": "<é>", "a": 1}41['b']"""


def test_the_sandbox_forbids_after_many_allowed_uses_what_it_forbade_at_first():
    allowed = "{{ messages[0].get('role') }}{{ 'a'.upper() }}{{ '{}'.format(1) }}" * 2
    forbidden = [
        "{{ ''.__class__.__mro__ }}",
        "{{ messages[0].pop('role') }}",
        "{{ messages.append(1) }}",
        "{{ '{0.__class__.__mro__}'.format('') }}",
        "{{ namespace(__html__=1) }}",
    ]
    with ChatFormatter(BASELINES["bytes"]()) as formatter:
        for each in forbidden:
            with pytest.raises(ExplorerError, match="the sandbox forbids"):
                formatter.lay_out(Conversation.of({"messages": HI, "chat_template": allowed + each}))


@pytest.mark.parametrize(
    ("template", "limits", "cause"),
    [
        ("\n{% if %}", Limits(), "not valid Jinja at line 2"),
        (
            "{{ raise_exception('No system\nrole.') }}",
            Limits(),
            "refuses this conversation: No system role. ",
        ),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", Limits(), "recursion"),
        ("{{ 9 ** (9 ** 9) }}", Limits(seconds=0.3), "ran longer"),  # one operation, done while compiling
        (ENDLESS.replace("BODY", ""), Limits(wait=0.3), "ran longer"),
        (ENDLESS.replace("BODY", "x" * 999), Limits(), "wrote more"),
        pytest.param(DOUBLING, Limits(memory=128 << 20), "of memory", marks=linux),
    ],
    ids=["syntax", "refusal", "recursion", "power", "loop", "output", "memory"],
)
def test_limits_hold(template, limits, cause):
    with pytest.raises(ExplorerError, match=cause):
        lay_out(template, limits)


def test_cancelling_ends_the_process(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[0])

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        lay_out(ENDLESS.replace("BODY", ""), Limits(), cancel)
    assert started[0].poll() is not None
