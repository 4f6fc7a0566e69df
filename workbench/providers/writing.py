"""What all protocols share in writing a request's body."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.core.errors import InputError
from workbench.core.jsontext import parse_json
from workbench.core.messages import Message, Text, ToolCall
from workbench.core.tools import ToolSpec
from workbench.providers.base import Question


def given(**fields: Any) -> dict[str, Any]:
    """What is unset is not sent."""
    return {name: value for name, value in fields.items() if value is not None}


def merged(body: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(body)
    for name, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(name), dict)
        result[name] = merged(body[name], value) if both_objects else value
    return result


def split_system(question: Question) -> tuple[Message | None, Sequence[Message]]:
    """The system text that opens the prompt, and the other messages."""
    messages = question.messages
    opens = messages and messages[0].role == "system" and all(isinstance(part, Text) for part in messages[0].parts)
    return (messages[0], messages[1:]) if opens else (None, messages)


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = parse_json(text)
    except InputError:
        return None
    return value if isinstance(value, dict) else None


def arguments_object(call: ToolCall) -> dict[str, Any]:
    """A model may write anything, and the loop must go on: the call's result says what was wrong."""
    return json_object(call.arguments) or {}


def arguments_text(call: ToolCall) -> str:
    """Where an API takes text, servers such as llama.cpp still parse it for their chat template."""
    return "{}" if json_object(call.arguments) is None else call.arguments


def declared(tool: ToolSpec, schema_field: str = "parameters") -> dict[str, Any]:
    schema = {"type": "object", "properties": {}, **tool.parameters}  # several APIs insist on both
    return {"name": tool.name, "description": tool.description or tool.name, schema_field: schema}


def function_tools(question: Question) -> list[dict[str, Any]] | None:
    """OpenAI's shape, which Ollama shares."""
    return [{"type": "function", "function": declared(tool)} for tool in question.offered] or None


def answered_tool(messages: Sequence[Message], index: int) -> str:
    """The name of the tool whose result is the message at `index`. Ids may repeat, so the nearest call counts."""
    parts = (part for message in reversed(messages[:index]) for part in message.parts)
    wanted = messages[index].tool_call_id
    return next((part.name for part in parts if isinstance(part, ToolCall) and part.id == wanted), "")


def named_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAI enforces only a strict schema, and refuses `strict` for one that leaves an object open."""
    return {"name": "answer", "schema": schema, "strict": _is_closed(schema)}


def _is_closed(schema: Any) -> bool:
    if isinstance(schema, list):
        return all(map(_is_closed, schema))
    if not isinstance(schema, dict):
        return True
    if schema.get("type") == "object" or isinstance(schema.get("properties"), dict):
        required, names = schema.get("required"), schema.get("properties")
        optional = isinstance(names, dict) and any(not isinstance(required, list) or n not in required for n in names)
        if optional or schema.get("additionalProperties") is not False:
            return False
    return all(map(_is_closed, schema.values()))
