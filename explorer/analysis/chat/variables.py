"""Finds the settings that a template reads, such as `enable_thinking`, from its syntax tree."""

import json
from collections.abc import Collection, Iterator

from jinja2 import nodes

from explorer.analysis.chat.layout import Variable

_GIVEN = frozenset(("messages", "tools", "documents", "add_generation_prompt", "continue_final_message"))
_USUAL_CHOICES = {"reasoning_effort": ("low", "medium", "high")}


def find_variables(tree: nodes.Template, reads: Collection[str]) -> list[Variable]:
    """Leaves out the names that the template sets before it uses them, and the special tokens."""
    uses: dict[str, list[tuple[nodes.Name, nodes.Node]]] = {}
    for name, parent in _names(tree):
        if name.name in reads and name.name not in _GIVEN and not name.name.endswith("_token"):
            uses.setdefault(name.name, []).append((name, parent))
    return [_variable(name, [parent for _, parent in each]) for name, each in uses.items() if _is_input(each)]


def _names(node: nodes.Node) -> Iterator[tuple[nodes.Name, nodes.Node]]:
    """Each name with the node that holds it, in the order of running: a value before its target."""
    children = [node.node, node.target] if isinstance(node, nodes.Assign) else node.iter_child_nodes()
    for child in children:
        if isinstance(child, nodes.Name):
            yield child, node
        else:
            yield from _names(child)


def _is_input(uses: list[tuple[nodes.Name, nodes.Node]]) -> bool:
    if all(name.ctx == "load" for name, _ in uses):
        return not any(isinstance(parent, nodes.Call) and parent.node is name for name, parent in uses)
    first, parent = uses[0]
    return first.ctx == "load" and isinstance(parent, nodes.Test | nodes.Filter | nodes.Not | nodes.Or)


def _variable(name: str, parents: list[nodes.Node]) -> Variable:
    defaults = [value for parent in parents for value in _defaults(parent)]
    compared = [value for parent in parents for value in _compared(parent)]
    values = [value for value in (*defaults, *compared) if value is not None]
    if values:
        is_switch = all(isinstance(value, bool) for value in values)
    else:
        is_switch = all(_is_condition(name, parent) for parent in parents)
    texts = (value for value in values if isinstance(value, str) and 0 < len(value) < 40)
    choices = list(dict.fromkeys((*_USUAL_CHOICES.get(name, ()), *texts)))
    default = defaults[0] if defaults and defaults[0] is not None else ""
    is_switch = is_switch or name == "enable_thinking"
    return Variable(name, is_switch, choices, default if isinstance(default, str) else json.dumps(default))


def _constants(*candidates: nodes.Node | None) -> list[object]:
    return [node.value for node in candidates if isinstance(node, nodes.Const)]


def _defaults(parent: nodes.Node) -> list[object]:
    if isinstance(parent, nodes.Filter) and parent.name in ("default", "d"):
        return _constants(*parent.args[:1])
    if isinstance(parent, nodes.Assign):
        return _constants(parent.node)
    return _constants(parent.expr2) if isinstance(parent, nodes.CondExpr) else []


def _compared(parent: nodes.Node) -> list[object]:
    if isinstance(parent, nodes.Test) and parent.name in ("true", "false"):
        return [parent.name == "true"]
    return _constants(*parent.find_all(nodes.Const)) if isinstance(parent, nodes.Compare) else []


def _is_condition(name: str, parent: nodes.Node) -> bool:
    if isinstance(parent, nodes.CondExpr):
        return isinstance(parent.test, nodes.Name) and parent.test.name == name
    return isinstance(parent, nodes.If | nodes.Not | nodes.And | nodes.Or | nodes.Test)
