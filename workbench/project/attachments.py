"""Brings the files that a project reads into its folder."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from workbench.core.encodings import read_project_text
from workbench.core.errors import FileError, InputError
from workbench.core.files import MAX_FILE_BYTES, path_inside, read_bytes, write_atomically
from workbench.core.i18n import tr
from workbench.project.blocks import ImageBlock, TextBlock
from workbench.project.cases import CHECKS, fold, linked_file, read_checks, typed_cases
from workbench.project.checks import Check, templates_of
from workbench.project.files import load_project
from workbench.project.schema import Project
from workbench.project.script import script_files
from workbench.project.server_command import launch_of
from workbench.project.variants import apply_variant

_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+(["'])(.+?)\1""")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def included_names(template: str) -> list[str]:
    return [found[2] for found in _INCLUDE.finditer(template)]


def with_included_from(folder: str, template: str) -> str:
    return _INCLUDE.sub(
        lambda found: f"{found[0][: found.start(2) - found.start()]}{folder}/{found[2]}{found[1]}", template
    )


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
    return names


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


def adopt_file(folder: Path, picked: Path) -> str:
    """The name by which a project reads `picked`. A file from elsewhere is copied in, never over another."""
    if picked.resolve().is_relative_to(folder.resolve()):
        return picked.resolve().relative_to(folder.resolve()).as_posix()
    return adopt_bytes(folder, picked.name, read_bytes(picked))


def adopt_bytes(folder: Path, name: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:  # it could not be read again
        raise FileError(tr("{name} is larger than the limit of {mb} MB.", name=name, mb=MAX_FILE_BYTES >> 20))
    picked = Path(name)
    names = (picked.name if number == 1 else f"{picked.stem}-{number}{picked.suffix}" for number in count(1))
    return next(name for name in names if _place(folder / name, data))


def copy_files(names: Iterable[str], source: Path, target: Path) -> None:
    """Copy a project's files along with it. Refuses before it copies any if one would replace another."""
    contents = {}
    for name in names:
        try:
            contents[name] = read_bytes(path_inside(source, name))
        except FileError:
            continue  # the preview already reports it
    place_files(contents, target)


def place_files(contents: Mapping[str, bytes], target: Path) -> None:
    """Refuses before it writes any if one would replace another."""
    for name, data in contents.items():
        if _is_taken(path_inside(target, name), data):
            message = tr(
                "The project reads {name}, and {folder} has a different file of that name. Choose another folder."
            )
            raise FileError(message.format(name=name, folder=target))
    for name, data in contents.items():
        _place(path_inside(target, name), data)


def _is_taken(path: Path, data: bytes) -> bool:
    return path.exists() and not (path.is_file() and path.stat().st_size == len(data) and read_bytes(path) == data)


def _place(path: Path, data: bytes) -> bool:
    if path.is_symlink() or _is_taken(path, data):
        return False
    if not path.exists():
        write_atomically(path, data)
    return True
