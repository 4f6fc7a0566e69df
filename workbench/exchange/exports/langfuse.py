"""A Langfuse chat prompt, in the list that its file import takes."""

import re
from collections.abc import Collection, Iterator

from jinja2 import nodes

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.logic import InexpressibleError, Nodes
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import History
from workbench.exchange.exports.portable.chat import Chat
from workbench.exchange.exports.portable.passages import Block, Passage
from workbench.exchange.exports.portable.settings import call_settings, prompt_name
from workbench.exchange.exports.result import Export
from workbench.rendering.prompt import SEPARATOR

_TAG = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


def write(outline: Outline) -> Export:
    chat = Chat(outline, _text, "none")
    names = {each.name for each in chat.variables}
    messages: list[dict[str, str]] = []
    for message in chat.with_prefix():
        if isinstance(message, History):
            messages.append({"type": "placeholder", "name": message.name})
        elif blocks := [block for part in message.parts if isinstance(part, Passage) for block in part.blocks]:
            messages.append({"role": message.role, "content": _content(blocks, names, outline)})
    config = call_settings(outline)
    outline.drop(tr("The model and its settings are under “config”, which Langfuse does not apply."))
    if defaults := {each.name: each.default for each in chat.variables if each.default is not None}:
        config["defaults"] = defaults
        note = tr("Langfuse has no defaults, so pass {names} to compile(). The values are under “config”.")
        outline.drop(note.format(names=quoted_names(defaults)))
    chat.note_empty_messages()
    for note in _notes(outline, chat):
        outline.drop(note)
    prompt = {"name": prompt_name(outline), "type": "chat", "version": 1, "prompt": messages}
    return Export(format_json([prompt | {"config": config, "labels": [], "tags": []}]) + "\n")


def _notes(outline: Outline, chat: Chat) -> Iterator[str]:
    for slot in chat.picture_slots:
        yield slot.picture.path.at(None, tr("Langfuse has no place for a picture."))
    if outline.histories:
        yield tr("Langfuse also fills in variables within a history, and needs an empty list if there is none.")
    if any(not isinstance(turn.get("content", ""), str) for turn in chat.history_turns()):
        yield tr("Langfuse needs a text as the “content” of every turn of a history, also beside tool calls.")


def _text(found: Nodes) -> str:
    return "".join(map(_piece, found))


def _piece(node: nodes.Node) -> str:
    if isinstance(node, nodes.TemplateData):
        return node.data
    if isinstance(node, nodes.Name):
        return "{{" + node.name + "}}"
    raise InexpressibleError(node)


def _content(blocks: list[Block], names: Collection[str], outline: Outline) -> str:
    """Langfuse has no escape, but leaves alone the braces that do not name a variable."""
    text, starts = "", {}
    for block in blocks:
        text += SEPARATOR if text else ""
        for node in block.nodes:
            starts[len(text)] = block, node
            text += _piece(node)
    for tag in _TAG.finditer(text):
        start = max(at for at in starts if at <= tag.start())
        block, node = starts[start]
        if isinstance(node, nodes.Name):
            continue
        line = node.lineno + text.count("\n", start, tag.start())
        swallows = any(
            isinstance(each, nodes.Name) and tag.start() < at < tag.end() for at, (_, each) in starts.items()
        )
        if swallows or tag[1].strip() in names:
            cause = tr("Langfuse has no escape for these braces. Put a space after the first.")
            raise InputError(block.template.at(line, cause))
        note = tr("Langfuse takes these double braces for a variable. Its Python SDK leaves them as they are.")
        outline.drop(block.template.at(line, note))
    return text
