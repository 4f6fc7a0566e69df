"""A promptfoo prompt: a Nunjucks template that collects the messages and prints them as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from jinja2 import nodes

from workbench.calls.adapt_messages import PREFIX_INSTRUCTION
from workbench.exchange.exports.parts import History
from workbench.exchange.exports.portable.chat import Chat, PictureSlot, Turn
from workbench.exchange.exports.portable.nunjucks import Nunjucks
from workbench.exchange.exports.portable.passages import Block, Passage
from workbench.exchange.exports.promptfoo_provider import Target
from workbench.exchange.exports.promptfoo_values import json_literal

_START = """\
{% set _messages = [] %}
{% macro _message(_role) %}
  {% set _text = caller() ~ "" %}
  {% if _text | trim %}{% set _ = _messages.push({role: _role, content: _text}) %}{% endif %}
{% endmacro %}"""
_TYPE, _DATA = 'URL.split(";")[0].slice(5)', 'URL.split(",")[1]'
_PICTURES = {
    "openai-chat": '{type: "image_url", image_url: {url: URL} }',
    "anthropic": f'{{type: "image", source: {{type: "base64", media_type: {_TYPE}, data: {_DATA}}} }}',
    "gemini": f"{{inlineData: {{mimeType: {_TYPE}, data: {_DATA}}} }}",
    "ollama": _DATA,
}


def prompt_text(chat: Chat, nunjucks: Nunjucks, target: Target) -> str:
    messages = list(chat.messages)
    if chat.prefix and target.prefix_mode == "emulated":
        messages = _with_instruction(messages, chat.prefix)
    sections = [_START, *("\n".join(_message(each, nunjucks, target.wire)) for each in messages)]
    if chat.prefix and target.prefix_mode != "emulated":
        sections.append("\n".join(_prefix(chat.prefix, nunjucks, target.prefix_fields, target.trims_prefix)))
    return "\n\n".join([*sections, "{{ _messages | dump }}\n"])


def _with_instruction(messages: list[Turn | History], prefix: Passage) -> list[Turn | History]:
    text = [nodes.TemplateData(PREFIX_INSTRUCTION), *prefix.nodes]
    block = Block(prefix.blocks[0].template, text, prefix.condition, prefix.setup)
    alone = Passage([replace(block, nodes=[nodes.If(block.condition, text, [], [])]) if block.condition else block])
    last = messages[-1] if messages else None
    if not isinstance(last, Turn) or last.role != "user":
        return [*messages, Turn("user", [alone])]
    *parts, end = last.parts
    parts += [Passage([*end.blocks, block])] if isinstance(end, Passage) else [end, alone]
    return [*messages[:-1], Turn("user", parts)]


def _message(message: Turn | History, nunjucks: Nunjucks, wire: str) -> Iterator[str]:
    if isinstance(message, History):
        yield f"{{% for _turn in {message.name} %}}"
        yield '  {% if _turn.tool_calls or _turn.role == "tool" or (_turn.content or "") | string | trim %}'
        yield "    {% set _ = _messages.push(_turn) %}"
        yield from ("  {% endif %}", "{% endfor %}")
    elif isinstance(passage := message.parts[0], Passage) and len(message.parts) == 1:
        yield from (nunjucks.text([node]) for node in passage.setup)
        yield f'{{% call _message("{message.role}") %}}{nunjucks.text(passage.nodes)}{{% endcall %}}'
    else:
        yield from _with_pictures(message, nunjucks, wire)


def _with_pictures(turn: Turn, nunjucks: Nunjucks, wire: str) -> Iterator[str]:
    """promptfoo passes these parts on as they are, so they have the provider's own shape."""
    is_ollama = wire == "ollama"
    yield "{% set _parts = [] %}" + "{% set _images = [] %}" * is_ollama
    for part in turn.parts:
        if isinstance(part, PictureSlot):
            name = part.variable.name
            yield _pushed("_images" if is_ollama else "_parts", name, _PICTURES[wire].replace("URL", name))
        else:
            yield from _set_text(part, nunjucks)
            yield _pushed("_parts", "_text | trim", "_text" if is_ollama else '{type: "text", text: _text}')
    content = r'_parts.join("\n\n"), images: _images' if is_ollama else "_parts"
    condition = "_parts.length" + " or _images.length" * is_ollama
    yield _pushed("_messages", condition, f'{{role: "{turn.role}", content: {content}}}')


def _prefix(prefix: Passage, nunjucks: Nunjucks, fields: Mapping[str, Any], is_trimmed: bool) -> Iterator[str]:
    yield from _set_text(prefix, nunjucks)
    text = "_text.trimEnd()" if is_trimmed else "_text"
    more = "".join(f", {name}: {json_literal(value)}" for name, value in fields.items())
    yield _pushed("_messages", "_text | trim", f'{{role: "assistant", content: {text}{more}}}')


def _pushed(target: str, condition: str, item: str) -> str:
    return f"{{% if {condition} %}}{{% set _ = {target}.push({item}) %}}{{% endif %}}"


def _set_text(passage: Passage, nunjucks: Nunjucks) -> Iterator[str]:
    yield from (nunjucks.text([node]) for node in passage.setup)
    yield f"{{% set _text %}}{nunjucks.text(passage.nodes)}{{% endset %}}"
