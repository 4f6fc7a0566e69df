"""A ChatPromptTemplate, as LangChain's `dumps` writes it and `loads` reads it."""

from typing import Any

from jinja2 import nodes

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.exchange.exports.logic import Nodes, names_in
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import History
from workbench.exchange.exports.portable.chat import Chat, PictureSlot, Turn
from workbench.exchange.exports.portable.mustache import Mustache
from workbench.exchange.exports.portable.passages import Passage
from workbench.exchange.exports.portable.settings import call_settings, prompt_name
from workbench.exchange.exports.portable.shapes import Shapes
from workbench.exchange.exports.result import Export

_SPEAKERS = {"system": "System", "user": "Human", "assistant": "AI"}
_ESCAPED = "__lc_escaped__"


def write(outline: Outline) -> Export:
    mustache = Mustache(Shapes.of(outline), outline.drop)
    chat = Chat(outline, lambda found: _template(found, Mustache(mustache.shapes, lambda _: None)), "empty")
    messages = [_message(each, mustache) for each in chat.with_prefix()]
    chat.note_empty_messages()
    chat.note_picture_variables()
    variables = [*chat.variables, *(slot.variable for slot in chat.picture_slots if not slot.is_fixed)]
    # A variable that is only tested for may be left out, which an empty text stands for.
    defaults = {
        each.name: each.default if each.default is not None else [] if each.name in outline.histories else ""
        for each in variables
        if not each.required
    }
    outline.drop(tr("The model and its settings are under “metadata”, which LangChain does not apply."))
    prompt = _object(
        "chat",
        "ChatPromptTemplate",
        name=prompt_name(outline),
        input_variables=sorted(each.name for each in variables if each.required),
        partial_variables=_as_data(defaults),
        metadata=_as_data(call_settings(outline)),
        messages=messages,
    )
    return Export(format_json(prompt) + "\n")


def _message(message: Turn | History, mustache: Mustache) -> dict[str, Any]:
    if isinstance(message, History):
        return _object("chat", "MessagesPlaceholder", variable_name=message.name, optional=False)
    parts = [_template(part.nodes, mustache) if isinstance(part, Passage) else _image(part) for part in message.parts]
    is_text = all(isinstance(part, Passage) for part in message.parts)
    return _object("chat", f"{_SPEAKERS[message.role]}MessagePromptTemplate", prompt=parts[0] if is_text else parts)


def _template(found: Nodes, mustache: Mustache) -> dict[str, Any]:
    fields = [_field(node) for node in found]
    is_plain = None not in fields
    return _object(
        "prompt",
        "PromptTemplate",
        input_variables=sorted({name.name for name in names_in(found)}),
        template="".join(filter(None, fields)) if is_plain else mustache.text(found),
        template_format="f-string" if is_plain else "mustache",
    )


def _field(node: nodes.Node) -> str | None:
    """As a piece of an f-string, if it can be one."""
    match node:
        case nodes.TemplateData():
            return node.data.replace("{", "{{").replace("}", "}}")
        case nodes.Name():
            return "{" + node.name + "}"
        case nodes.Call(
            node=nodes.Getattr(node=nodes.Const(value=str(style)), attr="format"), args=[nodes.Name() as n]
        ):
            if style.startswith(("{:", "{!")) and style.count("{") == 1 and style.endswith("}"):
                return "{" + n.name + style[1:]
    return None


def _image(slot: PictureSlot) -> dict[str, Any]:
    name = slot.variable.name
    names, url = ([], slot.variable.sample) if slot.is_fixed else ([name], "{" + name + "}")
    return _object(
        "image", "ImagePromptTemplate", input_variables=names, template={"url": url}, template_format="f-string"
    )


def _object(module: str, kind: str, **arguments: Any) -> dict[str, Any]:
    return {"lc": 1, "type": "constructor", "id": ["langchain", "prompts", module, kind], "kwargs": arguments}


def _as_data(value: Any) -> Any:
    """`loads` would take an object with the key "lc" for a class to make, or a secret to look up."""
    if isinstance(value, list):
        return [_as_data(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "lc" in value or value.keys() == {_ESCAPED}:
        return {_ESCAPED: value}
    return {key: _as_data(item) for key, item in value.items()}
