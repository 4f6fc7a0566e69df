"""The prompts whose answers a project's variables take."""

from functools import lru_cache
from pathlib import Path

from workbench.core.errors import ProjectError
from workbench.core.files import file_stamp, path_inside, read_bytes
from workbench.core.i18n import tr
from workbench.project.files import load_project
from workbench.project.schema import Project

MOST_LINKS = 50


def linked_project(folder: Path, name: str) -> tuple[Project, Path]:
    """Blocks, and raises `InputError`."""
    path = path_inside(folder, name)
    if (stamp := file_stamp(path)) is None:
        read_bytes(path, name)  # which says why
    return _loaded(path, stamp), path


def chain(folder: Path, name: str) -> list[tuple[Project, Path]]:
    """That prompt and all that it takes answers from. Refuses a cycle."""
    found: list[tuple[Project, Path]] = []

    def follow(folder: Path, name: str, above: tuple[Path, ...]) -> None:
        project, path = linked_project(folder, name)
        if path in above:
            cycle = " → ".join(each.name for each in (*above[above.index(path) :], path))
            raise ProjectError(tr("These prompts wait for each other: {cycle}.", cycle=cycle))
        found.append((project, path))
        if len(found) > MOST_LINKS:
            raise ProjectError(tr("The chain has more than {most} links.", most=MOST_LINKS))
        for source in project.sources.values():
            if source.prompt:
                follow(path.parent, source.prompt, (*above, path))

    follow(folder, name, ())
    return found


@lru_cache(maxsize=MOST_LINKS)
def _loaded(path: Path, _version: object) -> Project:
    return load_project(path).project
