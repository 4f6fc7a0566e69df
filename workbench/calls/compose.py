"""The first half of preparing a call: what one column asks, before it is adapted to a model."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.messages import Image
from workbench.core.params import Params
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.prompt import RenderedPrompt
from workbench.rendering.render import render
from workbench.rendering.templates import Templates

_PATIENCE_ONLY = ("timeout", "retries", "stream")


@dataclass(frozen=True, slots=True)
class Composition:
    entry: ModelEntry
    prompt: RenderedPrompt
    params: Params
    project: Project  # with the column's variant applied
    given: Mapping[str, Any]  # values that override the project's

    def fingerprint(self) -> str:
        """Changes with anything that could change the answer of a given model, and is the same on every machine."""
        settings = {n: v for n, v in self.params.given().items() if v is not None and n not in _PATIENCE_ONLY}
        digest = hashlib.sha256(
            format_json(
                [settings, self.entry.prefix, self.entry.mode, self.project.output_schema, self.prompt.prefix_text]
            ).encode()
        )
        for message in self.prompt.messages:
            digest.update(f"\0{message.role}\0".encode())
            for span in message.spans():
                digest.update(span.text.encode(errors="surrogatepass"))
            for part in message.parts:
                digest.update(part.data if isinstance(part, Image) else b"")
        return digest.hexdigest()[:12]


def compose(
    project: Project, entry: ModelEntry, folder: Path, templates: Templates, given: Mapping[str, Any] | None = None
) -> Composition:
    project = apply_variant(project, entry.variant)
    prompt = render(project, folder, templates, given)
    unsent = [name for name in ("tools", "agent") if getattr(project, name)]
    notes = [tr("“{name}” is kept in the project, but this version does not send it.", name=name) for name in unsent]
    return Composition(
        entry,
        replace(prompt, notes=(*prompt.notes, *notes)),
        project.params.overridden_by(entry.params),
        project,
        given or {},
    )
