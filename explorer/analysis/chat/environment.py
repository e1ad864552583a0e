"""Compiles and runs a Jinja chat template as transformers does, and records which message it is writing.

Only the renderer's process may use this: a template is untrusted code.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, islice, pairwise
from typing import Any, NoReturn

from jinja2 import meta, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext, Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

from explorer.analysis.chat.layout import TEMPLATE
from explorer.analysis.chat.variables import find_variables


class Refusal(Exception):
    """The template called `raise_exception`."""


class TooLong(Exception):
    """The template wrote more than its limit."""


@dataclass(slots=True)
class Rendering:
    """Spans are in characters."""

    text: str
    turns: list[tuple[int, int, int]]  # start, end, and the message that a loop was at when it wrote this
    marked: list[tuple[int, int]]  # what `{% generation %}` encloses


class _Generation(Extension):
    """`{% generation %}` marks the text that is trained on, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012 - Jinja2 declares it so

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_mark"), [], [], body).set_lineno(line)

    def _mark(self, caller: Callable[[], str]) -> str:
        text = caller()
        assert isinstance(self.environment, _Sandbox)
        self.environment.marked.append((len(self.environment.parts), len(text)))
        return text


class _Namespace(Namespace):
    """Holds no name that starts with an underscore, as Python and Jinja2 give those a meaning."""

    def __init__(self, /, *arguments: Any, **values: Any) -> None:
        super().__init__()
        for name, value in dict(*arguments, **values).items():
            _Namespace.__setitem__(self, name, value)

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(name, str) and name.startswith("_"):
            raise SecurityError(f"a namespace cannot hold {name!r}")
        Namespace.__setitem__(self, name, value)


_DICT_ATTRIBUTES = frozenset(dir(dict))
_COMMON_TYPES = frozenset((str, dict, LoopContext, _Namespace))


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja2's sandbox, with shortcuts for the look-ups that take most of a chat template's time."""

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols])
        self.parts: list[str] = []  # the output so far
        self.marked: list[tuple[int, int]] = []  # the number of parts before each block, and its length
        self._allowed: set[tuple[type, str]] = set()

    def getattr(self, obj: Any, attribute: str) -> Any:
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else Undefined(obj=obj, name=attribute)
        if (kind, attribute) in self._allowed:
            try:
                return getattr(obj, attribute)
            except AttributeError:
                pass
        value = super().getattr(obj, attribute)
        # For these types the verdict depends only on the name. `format` is wrapped anew at each use.
        if kind in _COMMON_TYPES and not isinstance(value, Undefined) and not attribute.startswith("format"):
            self._allowed.add((kind, attribute))
        return value


class _LoopReporter(NodeTransformer):
    """Makes each loop report its start, its items and its end. The output stays the same."""

    def visit_For(self, loop: nodes.For) -> Any:
        self.generic_visit(loop)
        if not isinstance(loop.target, nodes.Name) or loop.recursive:
            return loop

        def report(name: str, value: nodes.Expr) -> nodes.Node:
            return nodes.ExprStmt(nodes.Filter(value, name, [], [], None, None)).set_lineno(loop.lineno)

        for block in (loop.body, *(b for each in loop.find_all(nodes.If) for b in (each.body, each.else_))):
            for position, statement in reversed(list(enumerate(block))):
                if name := _item_by_index(statement, loop.target.name):
                    block.insert(position + 1, report("loop item", nodes.Name(name, "load")))
        loop.body.insert(0, report("loop item", nodes.Name(loop.target.name, "load")))
        return [report("loop start", nodes.Const(0)), loop, report("loop end", nodes.Const(0))]


def _item_by_index(statement: nodes.Node, index: str) -> str | None:
    """The name that `{% set name = items[index] %}` sets, as in a loop over a range of numbers."""
    match statement:
        case nodes.Assign(target=nodes.Name(name=name), node=nodes.Getitem(arg=nodes.Name(name=used))):
            return name if used == index else None
    return None


class ChatTemplate:
    """A compiled template. `reads` has every name that it may take from outside."""

    def __init__(self, source: str, most_characters: int) -> None:
        self._most = most_characters
        self._sandbox = sandbox = _Sandbox()
        self._indices: dict[int, int] = {}  # of the messages, by identity
        self._changes: list[tuple[int, int]] = []  # the number of parts so far, and the message from there on
        self._outer: list[int] = []  # the message at the start of each loop that is running
        self.now = datetime.now()  # the same for every rendering of one chat
        # A name with a space cannot be written in a template. `pass_context` prevents constant folding.
        sandbox.filters |= {
            "tojson": _to_json,
            "loop start": pass_context(lambda *_: self._outer.append(self._changes[-1][1])),
            "loop item": self._at_item,
            "loop end": pass_context(
                lambda *_: self._changes.append((len(sandbox.parts), self._outer.pop()))
            ),
        }
        sandbox.globals |= {
            "raise_exception": _refuse,
            "strftime_now": lambda format: self.now.strftime(format),
            "namespace": _Namespace,
            "dict": _Dict(),
        }
        tree = sandbox.parse(source)
        self.reads = frozenset(meta.find_undeclared_variables(tree))
        self.variables = find_variables(tree, self.reads)
        self.marks_replies = any(tree.find_all(nodes.ExtensionAttribute))
        self._template = sandbox.from_string(_LoopReporter().visit(tree).set_environment(sandbox))

    def _at_item(self, item: Any) -> None:
        if id(item) in self._indices:
            self._changes.append((len(self._sandbox.parts), self._indices[id(item)]))

    def render(self, messages: list[Any], variables: dict[str, Any]) -> Rendering:
        sandbox, template = self._sandbox, self._template
        parts: list[str] = []
        sandbox.parts, sandbox.marked = parts, []
        self._indices = {id(message): index for index, message in enumerate(messages)}
        self._changes, self._outer = [(0, TEMPLATE)], []
        context = Context(
            sandbox, {**sandbox.globals, **variables, "messages": messages}, None, template.blocks
        )
        output, offsets = template.root_render_func(context), [0]
        while True:
            count = len(parts)
            parts.extend(islice(output, 1024))
            offsets.extend(accumulate(map(len, parts[count:]), initial=offsets.pop()))
            if offsets[-1] > self._most:
                raise TooLong
            if len(parts) < count + 1024:
                break
        turns: list[tuple[int, int, int]] = []
        for (first, index), (last, _) in pairwise([*self._changes, (len(parts), TEMPLATE)]):
            start, end = offsets[first], offsets[last]
            if index != TEMPLATE and start < end:
                if turns and turns[-1][1:] == (start, index):
                    start = turns.pop()[0]
                turns.append((start, end, index))
        marked = [(offsets[count], offsets[count] + length) for count, length in sandbox.marked]
        return Rendering("".join(parts), turns, marked)


class _Dict:
    """`dict(...)` and `dict.fromkeys(...)`, without the class's other methods, which could change a dict."""

    fromkeys = staticmethod(dict.fromkeys)

    def __call__(self, /, *arguments: Any, **values: Any) -> dict[Any, Any]:
        return dict(*arguments, **values)


def _refuse(message: object) -> NoReturn:
    raise Refusal(message)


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
