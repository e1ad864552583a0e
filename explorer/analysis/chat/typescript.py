"""Tool definitions as the TypeScript that OpenAI's models read, spaced as openai-harmony spaces it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from explorer.base.errors import ExplorerError

Schema = Mapping[str, Any]


def functions_namespace(tools: Sequence[Schema], *, harmony: bool) -> str:
    """Without `harmony`, the plainer form that fits the counts measured on OpenAI's API."""
    lines = ["namespace functions {", ""]
    for number, tool in enumerate(tools, 1):
        try:
            lines += _function(tool.get("function", tool), harmony)
        except (AttributeError, LookupError, TypeError, RecursionError):
            raise ExplorerError(
                f'Tool {number} is not a function with a "name" and a JSON schema as its "parameters". '
                "Correct or remove it."
            ) from None
    return "\n".join([*lines, "} // namespace functions"])


def _function(function: Schema, harmony: bool) -> Iterator[str]:
    yield from (f"// {line}" for line in function.get("description", "").splitlines())
    schema = function.get("parameters")
    if harmony:
        argument = "" if schema is None else f"_: {_type(schema, '')}"
    else:
        argument = f"_: {_plain_object(schema, '')}" if schema and schema.get("properties") else ""
    yield f"type {function['name']} = ({argument}) => any;\n"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _label(name: str, schema: Schema) -> str:
    return name if name in (schema.get("required") or ()) else f"{name}?"


def _plain_object(schema: Schema, indent: str) -> str:
    lines = ["{"]
    for name, field in (schema.get("properties") or {}).items():
        if field.get("description") and not indent:
            lines.append(f"// {field['description']}")
        lines.append(f"{indent}{_label(name, schema)}: {_plain_type(field, indent)},")
    return "\n".join([*lines, "}"])


def _plain_type(schema: Schema, indent: str) -> str:
    kind = schema.get("type", "any")
    if variants := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(_plain_type(variant, indent) for variant in variants)
    if schema.get("enum"):
        return " | ".join(map(_json, schema["enum"]))
    if isinstance(kind, list):
        return " | ".join(_plain_type({**schema, "type": each}, indent) for each in kind)
    if kind == "object":
        return _plain_object(schema, f"{indent}  ")
    if kind == "array":
        return f"{_plain_type(schema.get('items') or {}, indent)}[]"
    return "number" if kind == "integer" else str(kind)


def _type(schema: Any, indent: str) -> str:
    if not isinstance(schema, dict):
        return "any"
    kind = schema.get("type")
    if "oneOf" in schema:
        variants = (
            _variant(each, indent, each.get("description"), _default(each, quote_enum=True))
            for each in schema["oneOf"]
        )
        return "".join(f"\n{variant}" for variant in variants)
    if isinstance(kind, list) and kind:
        return " | ".join("number" if each == "integer" else each for each in kind)
    if kind == "object":
        fields = (line for name in schema.get("properties") or {} for line in _field(schema, name, indent))
        heading = f"{indent}// {schema['description']}\n" if schema.get("description") is not None else ""
        return heading + "{\n" + "".join(f"{line}\n" for line in fields) + indent + "}"
    if kind == "string":
        return " | ".join(f'"{each}"' for each in schema.get("enum") or () if isinstance(each, str)) or kind
    if kind == "array":
        return f"{_type(schema['items'], indent)}[]" if "items" in schema else "Array<any>"
    return {"number": "number", "integer": "number", "boolean": "boolean"}.get(str(kind), "any")


def _nullable_type(schema: Schema, indent: str) -> str:
    text = _type(schema, indent)
    return f"{text} | null" if schema.get("nullable") is True and "null" not in text else text


def _default(schema: Schema, *, quote_enum: bool = False) -> str | None:
    if "default" not in schema:
        return None
    value = schema["default"]
    if not isinstance(value, str):
        return f"default: {_json(value)}"
    return f"default: {value}" if schema.get("enum") and not quote_enum else f'default: "{value}"'


def _variant(schema: Schema, indent: str, *remarks: str | None) -> str:
    present = [remark for remark in remarks if remark is not None]
    comment = f" // {' '.join(present)}" if present else ""
    return f"{indent} | {_nullable_type(schema, f'{indent}   ')}{comment}"


def _field(parent: Schema, name: str, indent: str) -> Iterator[str]:
    schema = parent["properties"][name]
    schema = schema if isinstance(schema, dict) else {}
    description, default, variants = schema.get("description"), _default(schema), schema.get("oneOf")
    if schema.get("title") is not None:
        yield from (f"{indent}// {schema['title']}", f"{indent}//")
    if description is not None and variants is None:
        yield f"{indent}// {description}"
    if examples := schema.get("examples"):
        yield f"{indent}// Examples:"
        yield from (f'{indent}// - "{each}"' for each in examples if isinstance(each, str))
    if variants is None:
        comment = f" // {default}" if default else ""
        yield f"{indent}{_label(name, parent)}: {_nullable_type(schema, f'{indent}    ')},{comment}"
        return
    described = description is not None and not (variants and variants[0].get("description") == description)
    yield from (f"{indent}// {remark}" for remark in (description if described else None, default) if remark)
    yield f"{indent}{_label(name, parent)}:"
    for position, variant in enumerate(variants):
        own = variant.get("description")
        is_repeat = own == description or (described and position == 0)
        yield _variant(variant, indent, None if is_repeat else own, _default(variant))
    yield f"{indent},"
