"""A Prompty file of version 2."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import History
from workbench.exchange.exports.portable.chat import Chat, PictureSlot, Turn
from workbench.exchange.exports.portable.jinja_text import Jinja
from workbench.exchange.exports.portable.passages import Passage
from workbench.exchange.exports.portable.settings import CAMEL_CASE_PARAMS, json_type, named_params, prompt_name
from workbench.exchange.exports.portable.yaml_text import with_front_matter
from workbench.exchange.exports.prompty_schemas import not_looked_up, properties_of
from workbench.exchange.exports.result import Export
from workbench.exchange.signature import Variable
from workbench.providers.writing import given

_PARAMS = CAMEL_CASE_PARAMS | {"reasoning": "reasoningEffort"}
_BREAKS = "\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029"
_SPACE = rf"[^\S{_BREAKS}]*+"
_ROLE_LINE = re.compile(
    rf"(?<![^{_BREAKS}]){_SPACE}#?{_SPACE}(system|user|assistant|developer)(\[\w+\s*=[^{_BREAKS}]*\])?"
    rf"{_SPACE}:{_SPACE}(?![^{_BREAKS}])",
    re.IGNORECASE,
)


def write(outline: Outline) -> Export:
    jinja = Jinja(hidden=outline.histories)
    chat = Chat(outline, jinja.text, "blank")
    chat.refuse_text(_ROLE_LINE, tr("Alone on a line, it starts a message. Add a word, or drop the colon."))
    messages, project = chat.with_prefix(), outline.project
    # The loader would look these defaults up, so the template sets them.
    hidden = [
        each for each in chat.variables if isinstance(each.default, str) and not_looked_up(each.default) != each.default
    ]
    body = [f"{{% set {each.name} = {each.name} | default({json.dumps(each.default)}) -%}}" for each in hidden]
    for message in messages:
        body += ["user:", "{{ " + message.name + " }}", ""] if isinstance(message, History) else _turn(message, jinja)
    inputs = [
        _input(each, "thread" if each.name in outline.histories else None, each in hidden) for each in chat.variables
    ]
    front = given(
        name=not_looked_up(prompt_name(outline)),
        description=not_looked_up(project.description) or None,
        model=_model(outline),
        inputs=inputs + [_input(slot.variable, "image") for slot in chat.picture_slots] or None,
        outputs=_outputs(outline),
        tools=_tools(outline) or None,
        template={"format": {"kind": "jinja2"}, "parser": {"kind": "prompty"}},
    )
    chat.note_picture_variables()
    for note in _notes(chat, messages):
        outline.drop(note)
    return Export(with_front_matter(front, "\n".join(body), hides_fences=True))


def _turn(turn: Turn, jinja: Jinja) -> Iterator[str]:
    """Before the first role, even a blank line would make a message. Hence the `-%}`."""
    for part in turn.parts:
        if isinstance(part, PictureSlot):
            yield from ("user:", "{{ " + part.variable.name + " }}", "")
            continue
        if part.setup:
            yield jinja.text(part.setup).removesuffix("%}") + "-%}"
        if part.condition:
            yield f"{{% if {jinja.test(part.condition)} -%}}"
        yield from (f"{turn.role}:", jinja.text(part.nodes), "{% endif -%}" if part.condition else "")


def _notes(chat: Chat, messages: Sequence[Turn | History]) -> Iterator[str]:
    turns = [message for message in messages if isinstance(message, Turn)]
    passages = [part for turn in turns for part in turn.parts if isinstance(part, Passage)]
    texts = ["".join(block.template.literal for block in passage.blocks) for passage in passages]
    if chat.read or any("\n".join(text.splitlines()).strip("\n") != text for text in texts):
        yield tr("Prompty turns every line end into LF, and removes line breaks at both ends of a message.")
    if chat.read:
        yield tr("Prompty refuses a value with a line such as “user:”.")
    if any(isinstance(part, Passage) for turn in turns for part in turn.parts[1:]):
        yield tr("Prompty starts a new message for the text after a picture.")
    if any(turn.get("content", "") is None for turn in chat.history_turns()):
        yield tr("Prompty sends “None” for a turn of a history whose “content” is null.")


def _input(variable: Variable, kind: str | None, hides_default: bool = False) -> dict[str, Any]:
    return given(
        name=variable.name,
        **({"kind": kind} if kind else _kind_of(variable.sample)),
        required=variable.required or None,
        default=None if hides_default else variable.default,
    )


def _kind_of(sample: Any) -> dict[str, Any]:
    items = _kind_of(next(iter(sample), "")) if isinstance(sample, list) else None
    return given(kind=json_type(sample).replace("number", "float"), items=items)


def _model(outline: Outline) -> dict[str, Any]:
    options = named_params(outline, _PARAMS) | given(additionalProperties=outline.params.extra or None)
    return given(id=not_looked_up(outline.model), **_provider(outline), options=options or None)


def _provider(outline: Outline) -> dict[str, Any]:
    """Prompty refuses to send a key from the environment to an address that the file names."""
    try:
        connection = outline.connection
    except InputError:
        connection = None
    if connection and connection.name == connection.preset in ("openai", "anthropic") and not connection.base_url:
        # Without a fallback, the file would not even load while the variable is unset.
        key = {"kind": "key", "apiKey": "${env:" + connection.key_variables[0] + ":unset}"}
        return {"provider": connection.preset, "connection": key}
    outline.drop(tr("The connection is left out. Add “provider” and “connection” under “model”."))
    return {}


def _outputs(outline: Outline) -> list[dict[str, Any]] | None:
    if (schema := outline.project.output_schema) is None:
        return None
    properties = properties_of(schema, tr("the output schema"), outline)
    if not all(each.get("required") for each in properties):
        outline.drop(tr("Prompty asks for every field of the output schema, with null for an optional one."))
    return properties or None


def _tools(outline: Outline) -> list[dict[str, Any]]:
    return [
        given(
            name=tool.name,
            kind="function",
            description=not_looked_up(tool.description) or None,
            parameters=properties_of(tool.parameters, f"“{tool.name}”", outline) or None,
        )
        for tool in outline.tools
    ]
