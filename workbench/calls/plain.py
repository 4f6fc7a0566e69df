"""A prompt of the workbench's own, as for a judge or a summary."""

from pathlib import Path
from typing import Any

from workbench.calls.compose import Brief
from workbench.project.schema import FORMAT, ModelEntry, Project


def plain_brief(model: str, owner: Project | None, params: dict[str, Any], **texts: str) -> Brief:
    """`texts` are by layer, and no templates. The call counts as `owner`'s."""
    layers = {layer: [{"text": text, "engine": "static"}] for layer, text in texts.items()}
    identity = {"id": owner.id, "name": owner.name} if owner else {}
    project = Project.model_validate({"format": FORMAT, "layers": layers, "params": params, **identity})
    return Brief(project, ModelEntry(model=model), Path(), {})
