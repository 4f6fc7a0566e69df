"""Makes the project out of a draft."""

from typing import Any

from pydantic import ValidationError

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.layers import LAYERS
from workbench.core.phrases import sentences
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.keys import labelled_keys, without_keys
from workbench.exchange.imports.pictures import store_picture_values
from workbench.exchange.imports.turns import joins_a_picture, place
from workbench.project.schema import FORMAT, Project
from workbench.project.validation import findings, unknown_fields


def assemble(draft: Draft) -> Project:
    store_picture_values(draft)
    data = _fields(draft) | draft.native
    if not any(data["layers"].values()) and not draft.awaits_input and not draft.native:
        raise InputError(sentences(tr("It holds no messages."), *draft.dropped[-1:]))
    draft.keep_secret(*labelled_keys(data))
    clean = without_keys(data, draft.secrets)
    if clean != data:
        draft.drop(tr("A key that stood in the text is masked."))
    project = valid_project(clean)
    draft.dropped += map(str, unknown_fields(project))
    return project


def valid_project(data: dict[str, Any]) -> Project:
    try:
        return Project.model_validate(data)
    except ValidationError as error:
        raise InputError(str(findings(error)[0])) from None


def _fields(draft: Draft) -> dict[str, Any]:
    may_prefill = draft.output_schema is None  # a project cannot have both
    layers = place(draft.turns, awaits_input=draft.awaits_input, may_prefill=may_prefill)
    if any(map(joins_a_picture, (draft.turns, *draft.variants.values()))):
        draft.drop(tr("A message that starts with a picture is joined to the user's message before it."))
    variants = {}
    for name, turns in draft.variants.items():
        own = place(turns, awaits_input=False, may_prefill=may_prefill)
        differing = (layer for layer in LAYERS if own.get(layer, []) != layers.get(layer, []))
        variants[name] = {"layers": {layer: own.get(layer, []) for layer in differing}}
    cases = [_renamed(case, draft) for case in draft.cases]
    samples = {name: value for case in cases[:1] for name, value in case.items() if not name.startswith("__")}
    return {
        "format": FORMAT,
        "name": draft.name,
        "description": draft.description,
        "layers": layers,
        "variables": ({"input": ""} if draft.awaits_input else {}) | samples | _renamed(draft.variables, draft),
        "params": draft.params,
        "models": draft.models,
        "variants": variants,
        "tools": draft.tools,
        "output_schema": draft.output_schema,
        "cases": cases,
        "checks": draft.checks,
    }


def _renamed(values: dict[str, Any], draft: Draft) -> dict[str, Any]:
    return {draft.renamed.get(name, name): value for name, value in values.items() if value is not None}
