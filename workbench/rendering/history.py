"""Reads the messages of a history variable, given in OpenAI's shape."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text, parse_json
from workbench.core.messages import Message, Part, Role, Span, Text, ToolCall
from workbench.project.blocks import HistoryBlock

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}


def history_messages(value: Any, block: HistoryBlock, origin: Span) -> list[Message]:
    if isinstance(value, str):  # as it comes from a file or the command line
        value = parse_json(value) if value.strip() else []
    if not isinstance(value, list):
        raise InputError(tr('It must be a list such as [{"role": "user", "content": "Hello"}].'))
    messages = []
    for number, turn in enumerate(value, 1):
        try:
            messages.append(_message(turn, block, origin))
        except InputError as error:
            raise InputError(tr("Message {number}: {cause}", number=number, cause=error.message)) from None
    return [message for message in messages if message.parts]


def _message(turn: Any, block: HistoryBlock, origin: Span) -> Message:
    if isinstance(turn, dict) and len(turn) == 1 and turn.keys() <= _ROLES.keys():  # promptfoo's {"user": "Hello"}
        [(name, content)] = turn.items()
        turn = {"role": name, "content": content}
    role = _ROLES.get(str(turn.get("role"))) if isinstance(turn, dict) else None
    if role is None:
        raise InputError(tr("its “role” must be system, user, assistant or tool."))
    if "content" not in turn and "tool_calls" not in turn:
        raise InputError(tr("it has no “content”."))
    text, call_id = _text(turn.get("content")), turn.get("tool_call_id")
    if role == "tool" and not isinstance(call_id, str):
        raise InputError(tr("a tool's result needs the “tool_call_id” that it answers."))
    parts: list[Part] = [Text((origin._replace(text=text),))] if text.strip() or role == "tool" else []
    parts += _tool_calls(turn.get("tool_calls") or [], origin)
    label = {"user": block.input_label, "assistant": block.output_label}.get(role, "")
    return Message(role, tuple(parts), label, call_id if role == "tool" else None)


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(
        isinstance(part, dict) and isinstance(part.get("text"), str) for part in content
    ):
        return "".join(part["text"] for part in content)
    raise InputError(tr("its “content” must be text."))


def _tool_calls(calls: Any, origin: Span) -> list[ToolCall]:
    parts = []
    try:
        for call in calls:
            name, written = str(call["function"]["name"]), as_text(call["function"].get("arguments", "{}"))
            parts.append(ToolCall(str(call["id"]), name, written, origin._replace(text=f"{name}({written})")))
    except (KeyError, TypeError):
        raise InputError(tr("each tool call needs an “id”, and a “function” with a “name”.")) from None
    return parts
