"""The messages of any vendor's request, rewritten in OpenAI's shape."""

from collections.abc import Iterator
from typing import Any

from workbench.core.jsontext import format_json
from workbench.exchange.imports.documents import as_list, as_object, as_objects, as_string, listed

Message = dict[str, Any]


def take_messages(body: dict[str, Any]) -> list[Message]:
    """Removes them from `body`, with its system text."""
    messages: list[Message] = []
    for name in ("system", "instructions", "systemInstruction", "system_instruction"):
        if system := body.pop(name, None):
            messages += _rewritten({"role": "system"} | (system if isinstance(system, dict) else {"content": system}))
            messages[-1:] = [message | {"role": "system"} for message in messages[-1:]]
    name = next((name for name in ("messages", "contents", "input", "prompt") if name in body), "messages")
    given = body.pop(name, None)
    if name == "prompt" or (name != "messages" and not isinstance(given, list | dict)):
        return [*messages, *_rewritten({"role": "user", "content": given, "images": body.pop("images", None)})]
    entries = as_objects(listed(given) if name == "contents" else given, name)
    for message in (message for entry in entries for message in _rewritten(entry)):
        if message.get("tool_calls") and not message.get("content") and messages and messages[-1].get("tool_calls"):
            messages[-1]["tool_calls"] = [*listed(messages[-1]["tool_calls"]), *listed(message["tool_calls"])]
        else:
            messages.append(message)
    return messages


def _rewritten(entry: Message) -> Iterator[Message]:
    message = dict(entry)
    match message.get("type"):
        case "function_call":
            call = _call(message.get("call_id"), message.get("name"), message.get("arguments"))
            yield {"role": "assistant", "tool_calls": [call]}
            return
        case "function_call_output":
            yield {"role": "tool", "tool_call_id": message.get("call_id"), "content": message.get("output")}
            return
        case "reasoning" | "item_reference" as kind:
            yield {"role": "assistant", "content": [{"type": kind}]}
            return
    if call := message.pop("function_call", None):  # as OpenAI had it before tools
        message["tool_calls"] = [{"function": call}]
    if message.get("role") == "function" and "parts" not in message:
        message["role"] = "tool"
    if "parts" in message:
        message = {"role": "user", **message, "content": listed(message["parts"])}
        del message["parts"]
    if images := as_list(message.pop("images", None), "images"):
        message["content"] = [*listed(message.get("content")), *(_image(f"data:;base64,{data}") for data in images)]
    if not isinstance(message.get("content"), list):
        yield message
        return
    parts = [_part(part) for part in message["content"]]
    yield from (part["result"] for part in parts if "result" in part)
    calls = [part["call"] for part in parts if "call" in part]
    message["content"] = [part for part in parts if not part.keys() & {"call", "result"}]
    if message["content"] or calls or message.get("tool_calls"):
        yield message | ({"tool_calls": calls} if calls else {})


def _part(part: Any) -> dict[str, Any]:
    if not isinstance(part, dict):
        return {"type": "text", "text": part}
    match part.get("type"):
        case "image":
            source = as_object(part.get("source"), "source")
            return _image(source.get("url") or f"data:;base64,{source.get('data', '')}")
        case "tool_use":
            return {"call": _call(part.get("id"), part.get("name"), part.get("input"))}
        case "tool_result":
            return {"result": {"role": "tool", "tool_call_id": part.get("tool_use_id"), "content": part.get("content")}}
    if inline := as_object(part.get("inlineData") or part.get("inline_data"), "inlineData"):
        return _image(f"data:;base64,{inline.get('data', '')}")
    if call := as_object(part.get("functionCall") or part.get("function_call"), "functionCall"):
        return {"call": _call(call.get("id"), call.get("name"), call.get("args"))}
    if result := as_object(part.get("functionResponse") or part.get("function_response"), "functionResponse"):
        text = format_json(result.get("response"), indent=None)
        return {"result": {"role": "tool", "tool_call_id": result.get("id"), "content": text}}
    return {name: value for name, value in part.items() if name not in ("call", "result")}


def _image(url: Any) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": url}}


def _call(call_id: Any, name: Any, arguments: Any) -> dict[str, Any]:
    return {"id": call_id, "function": {"name": as_string(name, "name"), "arguments": arguments or {}}}
