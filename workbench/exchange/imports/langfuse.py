"""Langfuse's prompts: one as its API gives it, or the list that its web page exports."""

import re
from typing import Any

from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_object, as_objects, as_string, listed
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.messages import turns_of
from workbench.exchange.imports.models import add_model, connection_named
from workbench.exchange.imports.parameters import read_parameters
from workbench.exchange.imports.template import Template, with_fields
from workbench.exchange.imports.turns import Turn, said

_FIELD = re.compile(r"\{\{\{\s*(\w[\w.-]*)\s*\}\}\}|\{\{\s*(\w[\w.-]*)\s*\}\}")
_LINK = re.compile(r"@@@langfusePrompt:name=([^|@]*)")
_BOOKKEEPING = ("type", "version", "id", "createdAt", "updatedAt", "createdBy", "projectId", "isActive")


def read_langfuse(document: Any, draft: Draft) -> None:
    """The first of several prompts is the main one, and the others are its variants."""
    first, *others = as_objects(listed(document), "prompts")
    draft.take_title(first)
    config = as_object(first.pop("config", None), "config")
    for prompt in others:
        name = as_string(prompt.pop("name", None), "name")
        name = f"v{prompt['version']}" if name == draft.name and "version" in prompt else name or "prompt"
        name = draft.free_variant_name(name)
        if (prompt.pop("config", None) or {}) != config:
            draft.drop(tr("The variant “{name}” gets the first prompt's configuration, not its own.", name=name))
        draft.variants[name] = _turns(draft, prompt)
    if isinstance(config.get("defaults"), dict):
        draft.variables |= config.pop("defaults")
    vendor = connection_named(as_string(config.pop("provider", None), "provider"))
    add_model(draft, as_string(config.pop("model", None) or config.pop("model_name", None), "model"), vendor)
    draft.params = read_parameters(draft, config, "config")
    draft.turns = _turns(draft, first)


def _turns(draft: Draft, prompt: dict[str, Any]) -> list[Turn]:
    def translate(text: str) -> Template:
        for name in _LINK.findall(text):
            draft.drop(tr("The link to the prompt “{name}” stays as text, as that is on the server.", name=name))
        return with_fields(text, _FIELD, draft.variable)

    content = prompt.pop("prompt", None)
    draft.drop_fields({name: value for name, value in prompt.items() if name not in _BOOKKEEPING})
    if isinstance(content, str):
        return [said("user", translate(content))]
    return turns_of(draft, as_objects(content, "prompt"), translate)
