"""What Tab offers as an option's value. None of it reads the keyring, asks a server or runs a template."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from workbench.core.errors import InputError
from workbench.core.folders import Folders

if TYPE_CHECKING:
    from workbench.project.schema import Project

# Names may come from someone else's project, and a shell evaluates what it is offered.
_HARMLESS = re.compile(r"\w[\w./:@+-]*")

Suggest = Callable[[typer.Context], Iterable[str]]


def offering(suggest: Suggest) -> Suggest:
    def harmless(context: typer.Context) -> list[str]:
        try:
            return list(filter(_HARMLESS.fullmatch, dict.fromkeys(suggest(context))))
        except InputError:
            return []

    return harmless


@offering
def variants(context: typer.Context) -> list[str]:
    from workbench.project.schema import MAIN_VARIANT

    return [MAIN_VARIANT, *(project.variants if (project := _project(context)) else ())]


@offering
def models(context: typer.Context) -> list[str]:
    from workbench.connections.presets import EMBEDDED_PRESET
    from workbench.providers.embedded.catalogue import embedded_models

    listed = project.columns() if (project := _project(context)) else ()
    return [*(entry.model for entry in listed), *(f"{EMBEDDED_PRESET}/{name}" for name in embedded_models())]


@offering
def connections(context: typer.Context) -> list[str]:
    from workbench.connections.store import ConnectionStore

    store = ConnectionStore(Folders.for_user())
    return store.saved_names() if context.info_name == "remove" else store.names()


@offering
def presets(_context: typer.Context) -> list[str]:
    from workbench.connections.presets import EMBEDDED_PRESET, presets

    return [name for name in presets() if name != EMBEDDED_PRESET]


@offering
def protocols(_context: typer.Context) -> Iterable[str]:
    from workbench.connections.protocols import protocol_names

    return protocol_names()


def _project(context: typer.Context) -> "Project | None":
    from workbench.project.files import load_project

    # While an option still lacks its value, typer has not yet given the arguments their names.
    typed = context.params.get("project") or next(iter(context.args), None)
    return load_project(Path(typed).expanduser()).project if typed else None
