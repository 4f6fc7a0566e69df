"""A list of messages in OpenAI's shape, which most formats have borrowed."""

from collections.abc import Callable, Iterator
from itertools import count, groupby
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_objects, as_string
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.pictures import picture_at
from workbench.exchange.imports.template import Template
from workbench.exchange.imports.turns import History, Picture, Said, Turn, role_of, said

Translate = Callable[[str], Template]
_PREFIX_MARKS = ("prefix", "partial")  # how some servers are told to continue a message


def turns_of(draft: Draft, messages: list[dict[str, Any]], translate: Translate = Template.of) -> list[Turn]:
    turns: list[Turn] = []
    for is_step, run in groupby(enumerate(messages, 1), lambda numbered: _is_tool_step(numbered[1])):
        if is_step:
            turns.append(_steps(draft, [message for _, message in run]))
            continue
        for number, message in run:
            try:
                turns.append(_turn(draft, dict(message), translate))
            except InputError as error:
                raise InputError(tr("Message {number}: {cause}", number=number, cause=error.message)) from None
    return turns


def _is_tool_step(message: dict[str, Any]) -> bool:
    return message.get("role") == "tool" or bool(message.get("tool_calls"))


def _steps(draft: Draft, messages: list[dict[str, Any]]) -> History:
    """No block holds a tool call, but a history variable does. Some APIs pair calls and results by order alone."""
    name = next(name for n in count(1) if (name := "steps" if n == 1 else f"steps_{n}") not in draft.variables)
    steps, waiting, numbers = [], list[str](), count(1)
    for message in map(dict, messages):
        step: dict[str, Any] = {"role": "tool" if message.pop("role", None) == "tool" else "assistant"}
        parts = list(parts_of(draft, message.pop("content", None), Template.of, may_show=False))
        step["content"] = "".join(part.literal or "" for part in parts if isinstance(part, Template))
        for call in as_objects(message.pop("tool_calls", None), "tool_calls"):
            waiting.append(as_string(call.get("id"), "id") or f"call_{next(numbers)}")
            function = as_object(call.get("function"), "function")
            function = {"name": function.get("name", ""), "arguments": function.get("arguments", {})}
            step.setdefault("tool_calls", []).append({"id": waiting[-1], "type": "function", "function": function})
        if step["role"] == "tool":
            step["tool_call_id"] = as_string(message.pop("tool_call_id", None), "id") or next(iter(waiting), "call")
            waiting = [each for each in waiting if each != step["tool_call_id"]]
        draft.drop_fields({key: value for key, value in message.items() if key not in ("name", "tool_name")}, "message")
        steps.append(step)
    draft.variables[name] = steps
    return History(name)


def _turn(draft: Draft, message: dict[str, Any], translate: Translate) -> Turn:
    if message.pop("type", None) == "placeholder":
        return History(draft.variable(as_string(message.get("name"), "name")))
    if "role" not in message:
        raise InputError(tr("It has no “role”."))
    role = role_of(message.pop("role"))
    turn = spoken(draft, role, content := message.pop("content", None), translate)
    if content in ("", None, []):
        draft.drop(tr("An empty message is left out."))
    draft.drop_fields({name: value for name, value in message.items() if name not in _PREFIX_MARKS}, "message")
    return turn


def spoken(draft: Draft, role: str, content: Any, translate: Translate) -> Said:
    parts = list(parts_of(draft, content, translate, may_show=role_of(role) == "user"))
    turn = said(role_of(role), *parts)
    if len(turn.parts) < sum(isinstance(part, Picture) or not part.is_blank for part in parts):
        draft.drop(tr("The separate texts of one message are joined with a blank line."))
    return turn


def parts_of(draft: Draft, content: Any, translate: Translate, *, may_show: bool) -> Iterator[Template | Picture]:
    for given in content if isinstance(content, list) else [content]:
        part = dict(given) if isinstance(given, dict) else {"text": given}
        kind = part.pop("type", None)
        if "text" in part:
            yield translate(as_string(part.pop("text"), "content"))
            draft.drop_fields(part, "content")
        elif "image_url" in part and may_show:
            image = dict(part["image_url"]) if isinstance(part["image_url"], dict) else {"url": part.pop("image_url")}
            yield from picture_at(draft, translate(as_string(image.pop("url", None), "url")))
            draft.drop_fields({"detail": detail} if (detail := (part | image).get("detail")) != "auto" else {}, "image")
        elif "image_url" in part:
            draft.drop(tr("A picture is left out, as only the user's messages can hold one."))
        else:
            draft.drop(tr("A part of the type “{name}” is left out.", name=kind or next(iter(part), "")))
