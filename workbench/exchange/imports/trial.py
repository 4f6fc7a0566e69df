"""Renders an imported project once, as what another tool prints as nothing is an error here."""

from collections.abc import Iterator
from pathlib import Path

from workbench.core.i18n import tr
from workbench.project.schema import MAIN_VARIANT, Project
from workbench.project.variants import apply_variant
from workbench.rendering.render import render
from workbench.rendering.templates import Templates


def rendering_faults(project: Project, folder: Path, templates: Templates) -> Iterator[str]:
    """Blocks. A file without cases is expected to leave its variables to the caller."""
    told = set()
    for name in (MAIN_VARIANT, *project.variants):
        for problem in render(apply_variant(project, name), folder, templates).problems:
            if str(problem) in told or (problem.variable and not project.cases):
                continue
            told.add(str(problem))
            if name == MAIN_VARIANT:
                yield tr("It does not render with its own values. {cause}", cause=problem)
            else:
                yield tr("The variant “{name}” does not render with its own values. {cause}", name=name, cause=problem)
