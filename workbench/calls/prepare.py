"""Adapts a composition to one model. Preview and run both get their request from here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from workbench.calls.compose import Composition
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.messages import Message, Text
from workbench.core.params import Params
from workbench.project.schema import split_model
from workbench.providers.base import Provider, Question, Request
from workbench.providers.registry import Providers
from workbench.rendering.prompt import SEPARATOR, RenderedPrompt, added

PrefixMode = Literal["native", "emulated"]

# This goes to the model, so it is not translated: a request must not depend on the window's language.
_PREFIX_INSTRUCTION = "Begin your answer with exactly the following text, and go on from there:\n"


@dataclass(frozen=True, slots=True)
class Call:
    composition: Composition
    connection: Connection
    provider: Provider
    prompt: RenderedPrompt  # as adapted, with a note for each adaptation
    request: Request
    prefix_mode: PrefixMode
    own_stops: tuple[str, ...]  # those that the provider cannot take

    @property
    def model(self) -> str:
        return self.composition.entry.model

    @property
    def prefix(self) -> str:
        return self.composition.prompt.prefix_text


def prefix_mode(choice: str, connection: Connection) -> PrefixMode:
    return "native" if choice == "native" or (choice == "auto" and connection.vendor.prefix) else "emulated"


def emulation_note() -> str:
    return tr("The prefix is emulated: the model is told to start with it, and may not.")


def prepare(composition: Composition, connection: Connection, providers: Providers) -> Call:
    """Sends nothing and reads no key."""
    entry, prompt, provider = composition.entry, composition.prompt, providers.get(connection.wire)
    if entry.mode == "raw":
        raise InputError(tr("{model} is set to raw completion, which this version cannot send.", model=entry.model))
    notes = list(prompt.notes)
    mode = prefix_mode(entry.prefix, connection)
    if prompt.prefix and mode == "emulated":
        prompt = _with_emulated_prefix(prompt)
        notes.append(emulation_note())
    elif prompt.prefix and not connection.vendor.prefix:
        notes.append(tr("{title} is not known to continue a prefix, and may ignore it.", title=connection.title))
    params, own_stops = _split_stops(composition.params, connection.vendor.most_stops)
    if own_stops:
        message = tr("{title} takes only {most} stop texts; the workbench applies the others to the stream.")
        notes.append(message.format(title=connection.title, most=connection.vendor.most_stops))
    request = provider.build(
        Question(connection, split_model(entry.model)[1], prompt.messages, prompt.prefix_text, params)
    )
    notes += request.notes
    if params.extra:
        replaced = [
            name for name, value in params.extra.items() if name in request.body and not isinstance(value, dict)
        ]
        notes += [tr("“extra” replaces “{name}” in the request.", name=name) for name in replaced]
        request = replace(request, body=_merged(request.body, params.extra))
    return Call(composition, connection, provider, replace(prompt, notes=tuple(notes)), request, mode, own_stops)


def _with_emulated_prefix(prompt: RenderedPrompt) -> RenderedPrompt:
    instruction = (added(_PREFIX_INSTRUCTION, prompt.prefix[0]), *prompt.prefix)
    messages = list(prompt.messages)
    if messages and messages[-1].role == "user":
        last = messages.pop()
        parts, before = list(last.parts), list(last.spans())[-1]
        if isinstance(text := parts[-1], Text):
            parts[-1] = Text((*text.spans, added(SEPARATOR, before), *instruction))
        else:
            parts.append(Text(instruction))
        messages.append(replace(last, parts=tuple(parts)))
    else:
        messages.append(Message("user", (Text(instruction),)))
    return replace(prompt, messages=tuple(messages), prefix=())


def _split_stops(params: Params, most: int | None) -> tuple[Params, tuple[str, ...]]:
    if most is None or not params.stop:
        return params, ()
    return params.model_copy(update={"stop": params.stop[:most]}), tuple(params.stop[most:])


def _merged(body: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(body)
    for name, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(name), dict)
        merged[name] = _merged(body[name], value) if both_objects else value
    return merged
