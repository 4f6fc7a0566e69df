"""Finds the files that a project reads, without rendering or running anything."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from workbench.core.encodings import read_project_text
from workbench.core.errors import FileError, InputError
from workbench.core.files import is_on_another_drive, path_inside
from workbench.project.blocks import ImageBlock, TextBlock
from workbench.project.cases import CHECKS, fold, linked_file, read_checks, typed_cases
from workbench.project.checks import Check, templates_of
from workbench.project.files import load_project
from workbench.project.includes import included_names
from workbench.project.schema import Project
from workbench.project.script import script_files
from workbench.project.server_command import launch_of
from workbench.project.variants import apply_variant

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def named_files(project: Project, folder: Path) -> set[str]:
    """Every file that it names, also in blocks, locales and variants that are not in use just now."""
    names = _own_files(project, folder)
    chained, seen = [(PurePosixPath(), project)], set[Path]()
    while chained:
        place, each = chained.pop()
        for name in (place / source.prompt.replace("\\", "/") for source in each.sources.values() if source.prompt):
            names.add(str(name))
            with suppress(InputError):  # running it reports that
                if (path := path_inside(folder, str(name))) not in seen:
                    seen.add(path)
                    linked = load_project(path).project
                    names.update(str(name.parent / own) for own in _own_files(linked, folder / name.parent))
                    chained.append((name.parent, linked))
    return {name for name in names if not is_on_another_drive(folder, name)}


def _own_files(project: Project, folder: Path) -> set[str]:
    names = {source.file for source in project.sources.values() if source.file}
    names.update([linked.file] if (linked := linked_file(project.cases)) else [])
    templates = []
    for variant in (None, *project.variants):
        for _, block in apply_variant(project, variant).all_blocks():
            names.update([block.image] if isinstance(block, ImageBlock) else [])
            templates += [block.text, *block.translations.values()] if isinstance(block, TextBlock) else []
    checks = [*project.checks]
    for case in typed_cases(project.cases) or [{}]:
        own = _own_checks(case)
        checks += own
        names.update(_files_of((*project.checks, *own), project.variables | case))
    tools = [*project.tools, *(tool for variant in project.variants.values() for tool in variant.tools or ())]
    functions = {check.value for check in checks if check.type == "python"} | {t.python for t in tools if t.python}
    for reference in functions:
        names |= script_files(folder, reference)
    for command in {tool.mcp.command for tool in tools if tool.mcp and tool.mcp.command}:
        names |= launch_of(command, folder).files
    templates += [tool.mock for tool in tools if tool.mock]
    templates += [source for check in checks for source in templates_of(check)]
    fragments: set[str] = set()
    while templates:
        for name in set(included_names(templates.pop())) - fragments:
            fragments.add(name)
            with suppress(FileError):
                templates.append(read_project_text(folder, name).text)
    return names | fragments


def _own_checks(case: Mapping[str, Any]) -> list[Check]:
    cells = (cell for name, cell in case.items() if "__" in name and fold(name) == CHECKS and cell is not None)
    return [check for cell in cells for check in read_checks(cell)]


def _files_of(checks: Iterable[Check], values: Mapping[str, Any]) -> Iterator[str]:
    """A name may be a template. Only plain variables are filled in, as nothing is rendered here."""
    for check in checks:
        if check.file and check.engine == "static":
            yield check.file
        elif check.file:
            name = _VARIABLE.sub(lambda found: str(values.get(found[1], found[0])), check.file)
            if not re.search(r"\{[{%]", name):
                yield name
