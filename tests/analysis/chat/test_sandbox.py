import subprocess
import sys

import pytest

from explorer.analysis.chat.sandbox import Limits, render
from explorer.base.errors import Cancelled, ExplorerError

ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}BODY{% endfor %}{% endfor %}"
DOUBLING = "{% set n = namespace(s='x') %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def test_templates_get_what_transformers_gives_them():
    template = (
        "  {% for n in [1, 2] %}\n{% generation %}{{ value | tojson }}{% endgeneration %}"
        "{% break %}{% endfor %}\n"
        "{{ strftime_now('%Y') | length }}{{ 1 // divisor }}"
    )
    variables = [{"value": {"b": "<é>", "a": 1}, "divisor": divisor} for divisor in (1, 0)]
    assert render(template, variables) == ['{"b": "<é>", "a": 1}41', None]


@pytest.mark.parametrize(
    ("template", "limits", "cause"),
    [
        ("{{ ''.__class__.__mro__ }}", Limits(), "the sandbox forbids"),
        ("\n{% if %}", Limits(), "not valid Jinja at line 2"),
        (
            "{{ raise_exception('No system\nrole.') }}",
            Limits(),
            "refuses this conversation: No system role. ",
        ),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", Limits(), "recursion"),
        ("{{ 9 ** (9 ** 9) }}", Limits(seconds=1), "ran longer"),  # one operation, done while compiling
        (ENDLESS.replace("BODY", ""), Limits(wait=0.3), "ran longer"),
        (ENDLESS.replace("BODY", "x" * 999), Limits(), "wrote more"),
        pytest.param(DOUBLING, Limits(memory=128 << 20), "of memory", marks=linux),
    ],
    ids=["escape", "syntax", "refusal", "recursion", "power", "loop", "output", "memory"],
)
def test_limits_hold(template, limits, cause):
    with pytest.raises(ExplorerError, match=cause):
        render(template, [{}], limits=limits)


def test_cancelling_ends_the_process(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[0])

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        render(ENDLESS.replace("BODY", ""), [{}], progress=cancel)
    assert started[0].poll() is not None
