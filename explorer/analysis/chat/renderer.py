"""The program that renders a chat template: one JSON request in, one JSON answer out.

A template is untrusted code. Jinja2's sandbox keeps it away from Python, but not from `10 ** (10 ** 10)`
or a string doubled fifty times, so it runs here, in a process that can be capped and killed. This file is
run as a script and imports nothing from `explorer`.
"""

import json
import sys
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template, TemplateSyntaxError, nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment


class _Refusal(Exception):
    """The template called `raise_exception`."""


class _TooLong(Exception):
    pass


class _Generation(Extension):
    """`{% generation %}` marks the assistant's part for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012 - Jinja2 declares it so

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _refuse(message: object) -> NoReturn:
    raise _Refusal(message)


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: Any = None,
    separators: Any = None,
    sort_keys: bool = False,
) -> str:
    """Jinja2's own filter escapes HTML and sorts keys, which no model was trained on."""
    encoder = json.JSONEncoder(
        ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )
    return encoder.encode(value)


def _compile(source: str) -> Template:
    """Compile a template with the settings and helpers that transformers gives it."""
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    now = datetime.now()
    sandbox.filters["tojson"] = _to_json
    sandbox.globals.update(raise_exception=_refuse, strftime_now=lambda format: now.strftime(format))
    return sandbox.from_string(source)


def _render(template: Template, variables: dict[str, Any], most: int) -> str:
    parts = []
    for part in template.generate(variables):
        most -= len(part)
        if most < 0:
            raise _TooLong
        parts.append(part)
    return "".join(parts)


def _cap(seconds: int, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: memory}
        for kind, most in caps.items():
            with suppress(ValueError, OSError):  # a tighter cap is in force, or the system has none
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    """Render with each set of variables. A failure is an error for the first set, and None for the others."""
    first, *others = request["variables"]
    try:
        template = _compile(request["template"])
        texts: list[str | None] = [_render(template, first, request["characters"])]
    except MemoryError:
        return {"failure": "memory"}
    except _TooLong:
        return {"failure": "length"}
    except _Refusal as error:
        return {"failure": "refusal", "detail": str(error)[:1000]}
    except SecurityError as error:
        return {"failure": "unsafe", "detail": str(error)[:1000]}
    except TemplateSyntaxError as error:
        return {"failure": "syntax", "detail": f"line {error.lineno}: {error.message}"[:1000]}
    except Exception as error:
        return {"failure": "error", "detail": (str(error) or type(error).__name__)[:1000]}
    for variables in others:
        try:
            texts.append(_render(template, variables, 2 * request["characters"]))
        except Exception:
            texts.append(None)
    return {"texts": texts}


def main() -> None:
    request = json.load(sys.stdin.buffer)
    _cap(request["seconds"], request["memory"])
    sys.stdout.write(json.dumps(_answer(request)))


if __name__ == "__main__":
    main()
