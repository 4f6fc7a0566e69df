"""A Dotprompt file, as Genkit reads it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.i18n import tr
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import History
from workbench.exchange.exports.portable.chat import Chat, PictureSlot
from workbench.exchange.exports.portable.handlebars import Handlebars, spelled
from workbench.exchange.exports.portable.passages import Passage
from workbench.exchange.exports.portable.settings import CAMEL_CASE_PARAMS, json_type, named_params, prompt_name
from workbench.exchange.exports.portable.shapes import Shapes
from workbench.exchange.exports.portable.yaml_text import with_front_matter
from workbench.exchange.exports.result import Export
from workbench.project.schema import split_model
from workbench.providers.writing import given

_MARKER = re.compile("<<<dotprompt:")


def write(outline: Outline) -> Export:
    handlebars = Handlebars(Shapes.of(outline), outline.drop)
    chat = Chat(outline, Handlebars(handlebars.shapes, lambda _: None).tokens, "empty")
    chat.refuse_text(_MARKER, tr("Write it differently."))
    body = "\n".join(_body(outline, chat, handlebars)).replace("{{~", "{{", 1)
    chat.note_picture_variables()
    if chat.read:
        outline.drop(tr("Dotprompt splits a message where a value holds a marker such as <<<dotprompt:role:user>>>."))
    project = outline.project
    tools = [
        {"name": each.name, "description": each.description, "inputSchema": each.parameters} for each in outline.tools
    ]
    front = given(
        name=prompt_name(outline),
        description=project.description or None,
        model=_model(outline),
        config=named_params(outline, CAMEL_CASE_PARAMS) | (outline.params.extra or {}) or None,
        input=_input(outline, chat),
        output=_output(outline, project.output_schema),
        toolDefs=tools or None,
    )
    if tools:
        outline.drop(tr("The tools are under “toolDefs”. Genkit offers only those that your program defines."))
    return Export(with_front_matter(front, f"{body}\n"))


def _body(outline: Outline, chat: Chat, handlebars: Handlebars) -> Iterator[str]:
    has_history = False
    for message in chat.with_prefix():
        if not isinstance(message, History):
            yield '{{~role "' + ("model" if message.role == "assistant" else message.role) + '"~}}'
            for part in message.parts:
                yield spelled(handlebars.tokens(part.nodes)) if isinstance(part, Passage) else _media(part)
        elif has_history:
            outline.drop(tr("Dotprompt has one history, so “{name}” is left out.", name=message.name))
        else:
            has_history = True
            note = tr("Pass “{name}” as Dotprompt's “messages”, in its own shape. It has no default.")
            outline.drop(note.format(name=message.name))
            yield "{{~history~}}"


def _media(slot: PictureSlot) -> str:
    if slot.is_fixed and (image := slot.picture.image):
        return f'{{{{~media url="{image.data_url}" contentType="{image.media_type}"~}}}}'
    return "{{~#if NAME}}{{media url=NAME}}{{/if~}}".replace("NAME", f"@root.[{slot.variable.name}]")


def _model(outline: Outline) -> str | None:
    connection, model = split_model(outline.order.entry.model)
    if connection == EMBEDDED_PRESET:
        outline.drop(tr("Only the workbench runs the embedded model, so no model is named."))
        return None
    return f"{'googleai' if connection == 'gemini' else connection}/{model}"


def _input(outline: Outline, chat: Chat) -> dict[str, Any] | None:
    variables = [each for each in chat.variables if each.name not in outline.histories or each.name in chat.read]
    variables += [slot.variable for slot in chat.picture_slots if not slot.is_fixed]
    if not variables:
        return None
    properties = {each.name: {} if each.sample is None else {"type": json_type(each.sample)} for each in variables}
    required = [each.name for each in variables if each.required]
    defaults = {each.name: each.default for each in variables if each.default is not None}
    if defaults:
        note = tr("Dotprompt's JavaScript render() ignores the file's defaults, so pass {names} to it.")
        outline.drop(note.format(names=quoted_names(defaults)))
    return given(
        schema=given(type="object", properties=properties, required=required or None), default=defaults or None
    )


def _output(outline: Outline, schema: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if schema is None:
        return None
    # Anything else is read as Picoschema.
    if isinstance(schema.get("type"), str) or "properties" in schema:
        return {"format": "json", "schema": schema}
    outline.drop(tr("Dotprompt needs one “type” at the top of the output schema, so that is left out."))
    return {"format": "json"}
