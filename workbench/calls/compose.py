"""The first half of preparing a call: what one column asks, before it is adapted to a model."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from workbench.core.jsontext import format_json
from workbench.core.messages import Image
from workbench.core.params import Params
from workbench.project.encode import encode
from workbench.project.schema import ModelEntry, Project
from workbench.project.variants import apply_variant
from workbench.rendering.prompt import RenderedPrompt
from workbench.rendering.render import render
from workbench.rendering.scene import NO_SCENE, Scene
from workbench.rendering.templates import Templates

_PATIENCE_ONLY = ("timeout", "retries", "stream")


@dataclass(frozen=True, slots=True)
class Brief:
    """A prompt before it is rendered. The loop renders it anew for each of its calls."""

    project: Project  # with the column's variant applied
    entry: ModelEntry
    folder: Path
    given: Mapping[str, Any]  # values that override the project's

    @classmethod
    def of(cls, project: Project, entry: ModelEntry, folder: Path, given: Mapping[str, Any] | None = None) -> Self:
        return cls(apply_variant(project, entry.variant), entry, folder, given or {})

    def compose(self, templates: Templates, scene: Scene = NO_SCENE) -> "Composition":
        prompt = render(self.project, self.folder, templates, self.given, scene)
        params = self.project.params.overridden_by(self.entry.params)
        if prompt.stops:  # first, as a provider may take only a few
            params = Params.model_validate(
                params.given() | {"stop": list(dict.fromkeys([*prompt.stops, *(params.stop or ())]))}
            )
        return Composition(self.project, self.entry, self.folder, self.given, prompt, params)


@dataclass(frozen=True, slots=True)
class Composition:
    project: Project
    entry: ModelEntry
    folder: Path
    given: Mapping[str, Any]
    prompt: RenderedPrompt
    params: Params

    @property
    def brief(self) -> Brief:
        return Brief(self.project, self.entry, self.folder, self.given)

    def fingerprint(self) -> str:
        """Changes with anything that could change the answer of a given model, and is the same on every machine."""
        project = self.project
        settings = {n: v for n, v in self.params.given().items() if v is not None and n not in _PATIENCE_ONLY}
        facts: list[Any] = [
            settings,
            self.entry.prefix,
            self.entry.mode,
            project.output_schema,
            self.prompt.prefix_text,
        ]
        if project.tools:
            facts += [encode(project.tools), encode(project.agent), [asdict(tool) for tool in self.prompt.tools]]
        digest = hashlib.sha256(format_json(facts).encode())
        for message in self.prompt.messages:
            digest.update(f"\0{message.role}\0".encode())
            for span in message.spans():
                digest.update(span.text.encode(errors="surrogatepass"))
            for part in message.parts:
                digest.update(part.data if isinstance(part, Image) else b"")
        return digest.hexdigest()[:12]


def compose(
    project: Project,
    entry: ModelEntry,
    folder: Path,
    templates: Templates,
    given: Mapping[str, Any] | None = None,
    scene: Scene = NO_SCENE,
) -> Composition:
    return Brief.of(project, entry, folder, given).compose(templates, scene)
