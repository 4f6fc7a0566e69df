"""Joins the tools that a program passes with those of the project."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from workbench.agent.links import involved
from workbench.api.functions import Function, name_of
from workbench.api.values import validated
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.schema import Project
from workbench.project.tool_specs import as_written, tool_specs
from workbench.project.tools import Agent, Tool

GivenTools = Iterable[Callable[..., Any] | Mapping[str, Any]] | Mapping[str, Callable[..., Any]]


@dataclass(frozen=True, slots=True)
class PassedTools:
    functions: dict[str, Function]
    written: tuple[Tool, ...]  # as in a project file

    @classmethod
    def of(cls, given: GivenTools) -> Self:
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(tr("“tools” must be a list of tools, or a dict of functions by name."))
        named = given.items() if isinstance(given, Mapping) else ((None, each) for each in given)
        functions, written = [], []
        for name, tool in named:
            if callable(tool):
                functions.append(Function(validated(Tool, {"name": name or name_of(tool)}).name, tool))
            elif isinstance(tool, Mapping) and name is None:
                written.append(validated(Tool, tool))
            else:
                message = tr("A tool is a function, or in a list a dict as in a project file, not of the type {type}.")
                raise InputError(message.format(type=type(tool).__name__))
        _check_distinct([each.name for each in functions])
        return cls({each.name: each for each in functions}, tuple(written))

    def added_to(self, project: Project, folder: Path) -> Project:
        """Blocks. `project` has its variant applied. Functions are there to be run, so they turn the loop on."""
        listed = [*project.tools, *self.written]
        _check_distinct([tool.called for tool in listed if tool.called])
        _, *linked = involved(project, folder)
        known = {tool.called for tool in (*listed, *(tool for other, _ in linked for tool in other.tools))}
        new = [Tool(name=name) for name in self.functions if name not in known]
        tools = tuple(self._served(tool, folder) for tool in (*listed, *new))
        has_function = any(tool.called in self.functions for tool in tools)
        return project.model_copy(
            update={"tools": tools, "agent": project.agent or (Agent() if has_function else None)}
        )

    def _served(self, tool: Tool, folder: Path) -> Tool:
        """The model is told what it was told in the project's tests. The function only fills the gaps."""
        if (function := self.functions.get(tool.called)) is None:
            return tool
        [spec] = tool_specs([tool], folder) if tool.python or tool.builtin else [as_written(tool, function.spec)]
        function.check_fits(spec.parameters)
        return Tool(name=spec.name, description=spec.description, parameters=dict(spec.parameters))


def _check_distinct(names: list[str]) -> None:
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(tr("Two tools are called “{name}”.", name=name))
