"""LangChain's prompts: what `dumps` writes, and the older files of `save`. No class is looked up or built."""

from collections.abc import Iterator
from string import Formatter
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_list, as_object, as_objects, as_string, parse_data
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.handlebars import mustache_pieces
from workbench.exchange.imports.jinja import jinja_pieces, template_of
from workbench.exchange.imports.messages import parts_of, spoken
from workbench.exchange.imports.models import add_model, connection_named
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import Piece, Template, printing, quoted, with_steps
from workbench.exchange.imports.tools import take_schema
from workbench.exchange.imports.turns import History, Picture, Said, Turn, role_of, said

_OLD_TYPES = {
    "prompt": "PromptTemplate",
    "chat": "ChatPromptTemplate",
    "few_shot": "FewShotPromptTemplate",
    "prompt-image": "ImagePromptTemplate",
}
_ROLES = {"System": "system", "Human": "user", "AI": "assistant"}
_DERIVED = ("input_variables", "optional_variables", "input_types", "validate_template", "type", "_type", "id")
_ESCAPED = "__lc_escaped__"
_FILLING = ("template", "template_path", "template_format")

Fields = dict[str, Any]


def read_langchain(document: Any, draft: Draft) -> None:
    kind, fields = _node(document.get("manifest", document))  # LangSmith wraps a commit
    if kind == "RunnableSequence":
        for step in [*as_list(fields.pop("middle", None), "middle"), fields.pop("last", None)]:
            _take_model(draft, *_node(step))
        kind, fields = _node(fields.pop("first", None))
    draft.take_title(fields)
    metadata = as_object(_unescaped(fields.pop("metadata", None)), "metadata")
    add_model(draft, as_string(metadata.pop("model", None) or metadata.pop("model_name", None), "model"))
    draft.params |= read_parameters(draft, metadata, "metadata")
    draft.turns = list(_turns(draft, kind, fields))
    for turn in draft.turns:
        if isinstance(turn, History) and draft.variables.get(turn.variable) == []:
            del draft.variables[turn.variable]  # an optional placeholder's default


def _node(given: Any) -> tuple[str, Fields]:
    node = as_object(given, "prompt")
    if "lc" in node:
        path = as_list(node.get("id"), "id")
        return str(path[-1]) if path else "", as_object(node.get("kwargs"), "kwargs")
    if "variable_name" in node:
        return "MessagesPlaceholder", node
    if "prompt" in node or "content" in node:
        return "MessagePromptTemplate" if "prompt" in node else "Message", node
    kind = str(node.get("_type") or "prompt")
    return _OLD_TYPES.get(kind, kind), node


def _unescaped(value: Any) -> Any:
    """`dumps` wraps plain data that looks like one of its own nodes."""
    if isinstance(value, list):
        return [_unescaped(item) for item in value]
    if not isinstance(value, dict):
        return value
    return value[_ESCAPED] if value.keys() == {_ESCAPED} else {name: _unescaped(item) for name, item in value.items()}


def _take_model(draft: Draft, kind: str, fields: Fields) -> None:
    settings: Fields = {}
    if kind == "RunnableBinding":
        settings = as_object(fields.get("kwargs"), "kwargs")
        kind, fields = _node(fields.get("bound"))
    names = [fields.pop(each, None) for each in ("azure_deployment", "deployment_name", "model", "model_name")]
    if not any(names):
        draft.drop(tr("The step “{name}” of the chain is left out.", name=kind))
        return
    vendor = kind.replace("Chat", "").removesuffix("GenerativeAI")
    add_model(draft, as_string(next(filter(None, names)), "model"), connection_named(vendor))
    draft.params |= read_parameters(draft, fields | settings, kind)


def _turns(draft: Draft, kind: str, fields: Fields) -> Iterator[Turn]:
    _take_partials(draft, fields)
    if kind in ("ChatPromptTemplate", "StructuredPrompt"):
        if schema := fields.pop("schema_", None) or fields.pop("schema", None):
            take_schema(draft, schema)
        for message in as_list(fields.pop("messages", None), "messages"):
            yield from _turns(draft, *_node(message))
    elif kind == "MessagesPlaceholder":
        yield History(draft.variable(as_string(fields.pop("variable_name", None), "variable_name")))
        fields.pop("optional", None)
    elif kind == "FewShotChatMessagePromptTemplate":
        shape = list(_turns(draft, *_node(fields.pop("example_prompt", None))))
        for example in _examples(draft, fields):
            yield from (_example_turn(turn, example) for turn in shape)
    elif kind.endswith("MessagePromptTemplate"):
        role, prompts = _role(kind, fields), fields.pop("prompt", None)
        nodes = prompts if isinstance(prompts, list) else [prompts]
        yield said(role_of(role), *(part for node in nodes for part in _parts(draft, *_node(node), role)))
    elif kind.endswith("Message") and kind not in ("ToolMessage", "FunctionMessage"):
        yield spoken(draft, _role(kind, fields), fields.pop("content", None), Template.of)
    elif kind in ("PromptTemplate", "FewShotPromptTemplate"):
        yield said("user", *_parts(draft, kind, fields, "user"))
        return
    else:
        draft.drop(tr("LangChain's “{name}” is not supported, and is left out.", name=kind))
        return
    _drop_rest(draft, fields)


def _role(kind: str, fields: Fields) -> str:
    known = _ROLES.get(kind.partition("Message")[0])
    return role_of(known or fields.pop("role", None) or fields.get("type") or "user")


def _drop_rest(draft: Draft, fields: Fields) -> None:
    draft.drop_fields({name: value for name, value in fields.items() if name not in (*_DERIVED, *_FILLING)})


def _take_partials(draft: Draft, fields: Fields) -> None:
    for name, value in as_object(fields.pop("partial_variables", None), "partial_variables").items():
        if isinstance(value, dict) and "lc" in value:
            draft.drop(tr("The value of “{name}” comes from the program, and is left out.", name=name))
        else:
            draft.variables[name] = _unescaped(value)


def _parts(draft: Draft, kind: str, fields: Fields, role: str) -> list[Template | Picture]:
    _take_partials(draft, fields)
    engine = as_string(fields.get("template_format"), "template_format") or "f-string"
    parts: list[Template | Picture] = []
    if kind == "PromptTemplate":
        parts.append(_template(draft, _text(draft, fields, "template"), engine))
    elif kind == "FewShotPromptTemplate":
        parts.append(_few_shot(draft, fields, engine))
    elif kind == "ImagePromptTemplate" and role == "user":
        address = as_string(as_object(fields.get("template"), "template").get("url"), "url")
        parts += picture_at(draft, _template(draft, address, engine))
    elif kind == "DictPromptTemplate":
        part = [fields.get("template")]
        parts += parts_of(draft, part, lambda text: _template(draft, text, engine), may_show=role == "user")
    else:
        draft.drop(tr("LangChain's “{name}” is not supported, and is left out.", name=kind))
        return []
    _drop_rest(draft, fields)
    return parts


def _text(draft: Draft, fields: Fields, name: str) -> str:
    path, text = fields.pop(f"{name}_path", None), fields.pop(name, None)
    return draft.companion_text(as_string(path, f"{name}_path")) if path else as_string(text, name)


def _examples(draft: Draft, fields: Fields) -> list[Fields]:
    examples = fields.pop("examples", None)
    if isinstance(examples, str):
        examples = parse_data(draft.companion_text(examples), examples)
    return as_objects(examples, "examples")


def _example_turn(turn: Turn, example: Fields) -> Turn:
    if isinstance(turn, History):
        return turn
    return Said(turn.role, tuple(p.filled(example) if isinstance(p, Template) else p for p in turn.parts))


def _few_shot(draft: Draft, fields: Fields, engine: str) -> Template:
    node = fields.pop("example_prompt", None)
    if path := as_string(fields.pop("example_prompt_path", None), "example_prompt_path"):
        node = parse_data(draft.companion_text(path), path)
    kind, shape_fields = _node(node)
    shapes = _parts(draft, kind if kind != "FewShotPromptTemplate" else "", shape_fields, "system")
    texts = [_template(draft, _text(draft, fields, "prefix"), engine)]
    for example in _examples(draft, fields):
        texts += [shape.filled(example) for shape in shapes if isinstance(shape, Template)]
    texts.append(_template(draft, _text(draft, fields, "suffix"), engine))
    separator = as_string(fields.pop("example_separator", "\n\n"), "example_separator")
    pieces: list[Piece] = [piece for text in texts if text.pieces for piece in (separator, *text.pieces)]
    return Template.of(*pieces[1:])


def _template(draft: Draft, text: str, engine: str) -> Template:
    match engine:
        case "f-string":
            return Template.of(*_fstring_pieces(draft, text))
        case "mustache":
            return Template.of(*mustache_pieces(draft, text))
        case "jinja2":
            return template_of(draft, jinja_pieces(text))
    raise InputError(tr("The template format “{name}” is not supported.", name=engine))


def _fstring_pieces(draft: Draft, text: str) -> Iterator[Piece]:
    try:
        fields = list(Formatter().parse(text))
    except ValueError:
        raise InputError(tr("A template has a single brace that is no part of a field. Write it twice.")) from None
    for literal, name, style, conversion in fields:
        yield literal
        if name is None:
            continue
        if not name.strip() or any(mark in name for mark in "\"'\n"):
            raise InputError(
                tr("“{text}” in a template is not a field. Write its braces twice.", text=f"{{{name[:30]}")
            )
        first, *steps = name.replace("[", ".").replace("]", "").split(".")
        value = with_steps(draft.variable(first), steps)
        shape = (f"!{conversion}" if conversion else "") + (f":{style}" if style else "")
        yield printing(f"{quoted(f'{{{shape}}}')}.format({value})" if shape else value)
