"""A prompt, from a project file or built in code."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, TypedDict, Unpack

from workbench.api.answering import Question
from workbench.api.asking import Asking
from workbench.api.conversation import Conversation, start_conversation
from workbench.api.errors import InputError, refusing_bad_input
from workbench.api.recipe import Recipe
from workbench.api.records import Params, Rendered
from workbench.api.runtime import current_runtime
from workbench.api.tools import GivenTools, PassedTools
from workbench.api.values import Values, given_values, validated
from workbench.core.i18n import tr
from workbench.project.files import load_project
from workbench.project.schema import FORMAT, Project
from workbench.rendering.scene import Scene

Layer = str | Sequence[str | Mapping[str, Any]] | None


class _LongNames(TypedDict, total=False):
    system_prompt: Layer
    instruction_prompt: Layer
    original_desk_screenshot_prompt: Layer
    purpose_prompt: Layer
    intermediate_prompt: Layer
    current_desk_screenshot_prompt: Layer
    prefix_prompt: Layer


class Prompt(Asking):
    """A prompt of seven layers. It never changes, so threads and tasks may share it."""

    def __init__(
        self,
        *,
        system: Layer = None,
        instruction: Layer = None,
        original_desk: Layer = None,
        purpose: Layer = None,
        intermediate: Layer = None,
        current_desk: Layer = None,
        prefix: Layer = None,
        variables: Mapping[str, Any] | None = None,
        model: str | None = None,
        params: Params | Mapping[str, Any] | None = None,
        tools: GivenTools = (),
        agent: Mapping[str, Any] | None = None,
        memory: Mapping[str, Any] | None = None,
        output_schema: Mapping[str, Any] | None = None,
        locale: str | None = None,
        folder: str | os.PathLike[str] = ".",
        trust: bool = False,
        record: bool = False,
        **long_names: Unpack[_LongNames],
    ) -> None:
        """Each argument is written as in a project file: a layer is a template, or a list of blocks.

        Images and includes are read inside `folder`. For `tools`, `trust` and `record`, see `load`.
        """
        layers = {
            "system": system,
            "instruction": instruction,
            "original_desk": original_desk,
            "purpose": purpose,
            "intermediate": intermediate,
            "current_desk": current_desk,
            "prefix": prefix,
            **long_names,
        }
        fields = {
            "format": FORMAT,
            "layers": _set(layers),
            "variables": variables,
            "models": None if model is None else [model],
            "params": params,
            "agent": agent,
            "memory": memory,
            "output_schema": output_schema,
            "locale": locale,
        }
        with refusing_bad_input():
            self._recipe = Recipe(
                project=validated(Project, _set(fields)),
                folder=_absolute(folder),
                tools=PassedTools.of(tools),
                trust=_flag("trust", trust),
                record=_flag("record", record),
            )

    def render(self, values: Values = None, *, model: str | None = None, **params: Unpack[Params]) -> Rendered:
        """The messages and the prefix, and with `model` also the request. It sends nothing and reads no key."""
        with refusing_bad_input():
            recipe, services = self._recipe, current_runtime().services
            brief = recipe.brief(recipe.entry(model, params), given_values(values), services.templates, is_turn=False)
            composition = brief.compose(services.templates, Scene(vectors=services.vectors.known))
            composition.prompt.check(may_be_empty=True)
            call = None if model is None else services.prepare(composition)
        return Rendered(
            messages=[message.as_json() for message in composition.prompt.messages],
            prefix=composition.prompt.prefix_text,
            notes=(*recipe.warnings, *(call or composition).prompt.notes),
            # The body shares its schemas with the project.
            request={"url": call.request.url, "body": deepcopy(call.request.body)} if call else None,
        )

    def conversation(self, values: Mapping[str, Any] | None = None) -> Conversation:
        """Starts a conversation. `values` hold for all of its turns."""
        with refusing_bad_input():
            given = given_values(values)
        if "input" in given:
            raise InputError(tr("Give “input” to each turn, not to the conversation."))
        return start_conversation(self._recipe, given)

    def _question(self, given: dict[str, Any], model: str | None, params: Mapping[str, Any]) -> Question:
        return Question(self._recipe, self._recipe.entry(model, params), given)


def load(
    path: str | os.PathLike[str],
    *,
    variant: str | None = None,
    locale: str | None = None,
    tools: GivenTools = (),
    trust: bool = False,
    record: bool = False,
) -> Prompt:
    """Reads a project file. It runs nothing and sends nothing.

    `tools` are functions that the model may call; one named like a tool of the project takes its place. `trust` lets
    the project's own code run without your consent in the window. `record` keeps the calls in your History.
    """
    for name, value in {"variant": variant, "locale": locale}.items():
        if not isinstance(value, str | None):
            raise InputError(tr("“{name}” must be a text.", name=name))
    prompt, path = Prompt.__new__(Prompt), _absolute(path)
    with refusing_bad_input():
        loaded = load_project(path)
        prompt._recipe = Recipe(
            project=loaded.project.model_copy(update={"locale": locale}) if locale else loaded.project,
            folder=path.parent,
            tools=PassedTools.of(tools),
            trust=_flag("trust", trust),
            record=_flag("record", record),
            path=path,
            variant=variant,
            warnings=loaded.warnings,
        )
    return prompt


def _set(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _absolute(path: str | os.PathLike[str]) -> Path:
    try:
        return Path(path).resolve()
    except (OSError, RuntimeError, TypeError, ValueError):
        raise InputError(tr("“{name}” is not a usable file name.", name=repr(path)[:80])) from None


def _flag(name: str, value: object) -> bool:
    """The text "false" from an environment variable must not count as a yes."""
    if not isinstance(value, bool):
        raise InputError(tr("“{name}” must be True or False.", name=name))
    return value
