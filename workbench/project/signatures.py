"""What a Python function does and takes, as its source tells it. Nothing is run."""

import ast
import json
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import appended
from workbench.core.suggest import did_you_mean
from workbench.core.tools import ToolSpec
from workbench.project.script import Script, source_module

Schema = dict[str, Any]
_Function = ast.FunctionDef | ast.AsyncFunctionDef

_PLAIN_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "NoneType": "null"}
_TYPES = {
    **_PLAIN_TYPES,
    **dict.fromkeys(("list", "List", "tuple", "Tuple", "set", "Set", "Sequence", "Iterable", "Collection"), "array"),
    **dict.fromkeys(("dict", "Dict", "Mapping"), "object"),
}
_MOST_IMPORTS = 10  # followed in a row, since modules may import a name from each other


class UnreadableSignatureError(InputError):
    """The function may well run, but its source does not say what it takes."""


def function_spec(script: Script) -> ToolSpec:
    from docstring_parser import parse

    function = _definition(script)
    docstring = parse(ast.get_docstring(function) or "")
    documented = {each.arg_name: each for each in docstring.params}
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    properties, required = {}, []
    for argument, default in zip([*positional, *given.kwonlyargs], defaults, strict=True):
        name, about = argument.arg, documented.get(argument.arg)
        if argument in given.posonlyargs:
            if default is None:
                message = tr("{function} takes “{name}” only by position, but a tool's arguments are passed by name.")
                raise InputError(message.format(function=script.function, name=name))
            continue
        schema = _schema(argument.annotation) if argument.annotation else type_schema((about and about.type_name) or "")
        if about and about.description:
            schema.setdefault("description", " ".join(about.description.split()))
        if default is None:
            required.append(name)
        elif (value := _literal(default)) is not None:
            schema["default"] = value
        properties[name] = schema
    parameters = {"type": "object", "properties": properties} | ({"required": required} if required else {})
    return ToolSpec(script.function, (docstring.description or "").strip(), parameters)


def type_schema(written: str) -> Schema:
    """For a type that is known only as a text, as in a docstring."""
    return _schema(ast.Constant(written))


def _definition(script: Script) -> _Function:
    place, name = script.main, script.function
    defined: list[str] = []
    for _ in range(_MOST_IMPORTS):
        if (module := script.modules.get(place)) is None:
            break
        package = place if module.is_package else place.rpartition(".")[0]
        found: dict[str, _Function | tuple[str, str]] = {}
        for node in ast.parse(module.source).body:
            if isinstance(node, _Function):
                found[node.name] = node
            elif isinstance(node, ast.ImportFrom) and (origin := source_module(node, package)):
                found |= {alias.asname or alias.name: (origin, alias.name) for alias in node.names}
        defined = defined or list(found)
        if (meant := found.get(name)) is None:
            break
        if not isinstance(meant, tuple):
            return meant
        place, name = meant
    message = tr("{file} has no “def {name}” at its top level.", file=script.modules[script.main].file, name=name)
    hint = did_you_mean(script.function, defined) or appended(tr("If it is made in another way, write its parameters."))
    raise UnreadableSignatureError(message + hint)


def _schema(node: ast.expr) -> Schema:
    """A type that JSON lacks allows any value."""
    match node:
        case ast.Constant(value=None):
            return {"type": "null"}
        case ast.Constant(value=str(text)):
            try:
                return _schema(ast.parse(text.strip(), mode="eval").body)
            except (SyntaxError, ValueError):
                return {}
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return {"type": _TYPES[name]} if name in _TYPES else {}
        case ast.BinOp(op=ast.BitOr(), left=left, right=right):
            return _either([_schema(left), _schema(right)])
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inner):
            return _generic(name, inner.elts if isinstance(inner, ast.Tuple) and inner.elts else [inner])
    return {}


def _generic(name: str, parts: list[ast.expr]) -> Schema:
    if name == "Annotated":
        notes = [value for value in map(_literal, parts[1:]) if isinstance(value, str)]
        return _schema(parts[0]) | ({"description": notes[0]} if notes else {})
    if name == "Literal":
        if not all(isinstance(part, ast.Constant | ast.UnaryOp) for part in parts):
            return {}  # members of an enumeration
        values = [_literal(part) for part in parts]
        return _either([_schema(ast.Name(type(value).__name__)) for value in values]) | {"enum": values}
    if name in ("Union", "Optional"):
        return _either([*map(_schema, parts), *([{"type": "null"}] if name == "Optional" else [])])
    if _TYPES.get(name) == "array":
        items = _either([_schema(part) for part in parts if getattr(part, "value", None) is not ...])
        return {"type": "array"} | ({"items": items} if items else {})
    if _TYPES.get(name) == "object":
        members = _schema(parts[-1])
        return {"type": "object"} | ({"additionalProperties": members} if members else {})
    return {}


def _either(schemas: list[Schema]) -> Schema:
    flat = [each for schema in schemas for each in schema.get("anyOf", [schema])]
    options = [each for index, each in enumerate(flat) if each not in flat[:index]]
    if not options or {} in options:
        return {}
    return options[0] if len(options) == 1 else {"anyOf": options}


def _literal(node: ast.expr) -> Any:
    """None unless it is plain JSON."""
    try:
        return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))
    except (ValueError, TypeError, RecursionError):
        return None
