"""Has a model write one text block, and says whether the result can stand in for it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.calls.compose import Brief
from workbench.calls.plain import plain_brief
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import Layer
from workbench.core.phrases import quoted_names
from workbench.project.blocks import TextBlock
from workbench.project.schema import Project
from workbench.rendering.templates import Templates

MOST_TOKENS = 4096

_TAG = {"jinja2": re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL), "fstring": re.compile(r"(?<!\{)\{\w[^{}]*\}")}
_PRINTED = {
    "jinja2": re.compile(r"\{\{[-+]?\s*(\w+(?:\.\w+)*)"),
    "fstring": re.compile(r"(?<!\{)\{(\w+(?:\.\w+)*)"),
}
_FENCED = re.compile(r"^(`{3,})([\w-]*)[ \t]*\r?\n(.*)\r?\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_OF_PROSE = ("", "text", "txt", "plaintext", "markdown", "md", "jinja", "jinja2", "prompt")
# These go to a model, so they are not translated.
_PURPOSES: dict[Layer, str] = {
    "system": "the role, scope and background of the assistant",
    "instruction": "the rules for the task",
    "original_desk": "the material that the task starts from",
    "purpose": "the task itself",
    "intermediate": "the steps that were already taken",
    "current_desk": "the material as it is now",
    "prefix": "the words that the answer must start with",
}
_WRITER = "You write prompts for language models. Answer with the new text alone, inside one ``` block."


def has_words(block: TextBlock, locale: str | None) -> bool:
    text = block.text_for(locale)
    return any(map(str.isalpha, text if block.engine == "static" else _TAG[block.engine].sub("", text)))


def rules_for(block: TextBlock, text: str) -> str:
    """What a model must know to keep a template whole."""
    tags = dict.fromkeys(_TAG[block.engine].findall(text)) if block.engine != "static" else {}
    kept = (
        f"It is a template. Keep each of these exactly as it is, and add no other: {' '.join(tags)}. " if tags else ""
    )
    doubled = "Write a brace that is meant literally twice. " if block.engine == "fstring" else ""
    return f"{kept}{doubled}Write in the language of the text."


def asking_for_text(project: Project, layer: Layer, block: TextBlock, wish: str, model: str) -> Brief:
    """A rewrite of the block, or a first draft if it is empty. `wish` is the user's description."""
    old = block.text_for(project.locale)
    if not (old.strip() or wish.strip()):
        raise InputError(tr("Describe what the block should say."))
    part = f"one part of a prompt, which gives {_PURPOSES[layer]}"
    if old.strip():
        wanted = wish.strip() or "Make it clear, specific and no longer than it needs to be. Keep its meaning."
        asked = f"This is {part}:\n```\n{old}\n```\n\nRewrite it. {wanted}\n\n{rules_for(block, old)}"
    else:
        asked = f"Write {part}, from this description and in its language:\n{wish.strip()}"
    return plain_brief(model, project, {"max_tokens": MOST_TOKENS}, system=_WRITER, purpose=asked)


def text_in(answer: Answer) -> str:
    """Raises `InputError` if it is not whole."""
    if answer.finish != "stop":
        raise InputError(answer.error.message if answer.error else tr("The model did not finish its text."))
    found = _FENCED.search(answer.text)
    # Amid words, a block of code is a part of the text, around which the model forgot the fence.
    is_around = found and (found[2].lower() in _OF_PROSE or found[0].strip() == answer.text.strip())
    if not (text := (found[3] if found and is_around else answer.text).strip()):
        raise InputError(tr("The model wrote nothing."))
    return text


def _printed(block: TextBlock, text: str) -> list[str]:
    """Such as `user.plan`. A text that only tests a variable still reads it, but no longer shows it."""
    return [] if block.engine == "static" else list(dict.fromkeys(_PRINTED[block.engine].findall(text)))


def fault_of(
    block: TextBlock, old: str, new: str, templates: Templates, values: Mapping[str, Any], folder: Path
) -> str | None:
    """Blocks. A rewrite must render, and read the very variables and files that the old text read."""
    before, after = (templates.render(block.engine, text, values, folder) for text in (old, new))
    known = {fault["message"] for fault in before["faults"]}
    for fault in (fault for fault in after["faults"] if "missing" not in fault and fault["message"] not in known):
        return tr("The new text does not render: {cause}", cause=fault["message"])
    if lost := [
        name for name in (*before["variables"], *before["files"]) if name not in (*after["variables"], *after["files"])
    ]:
        return tr("The new text leaves out {names}.", names=quoted_names(lost))
    printed = _printed(block, new)
    if lost := [
        path for path in _printed(block, old) if path.split(".")[0] in before["variables"] and path not in printed
    ]:
        return tr("The new text leaves out {names}.", names=quoted_names(lost))
    if added := [
        name for name in (*after["variables"], *after["files"]) if name not in (*before["variables"], *before["files"])
    ]:
        return tr("The new text also reads {names}.", names=quoted_names(added)) if old.strip() else None
    return None
