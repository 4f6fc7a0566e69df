"""A project's tools as a model is told of them. Nothing is run, and no server is asked."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.tools import ToolSpec
from workbench.project.script import Script, read_script
from workbench.project.signatures import UnreadableSignatureError, function_spec
from workbench.project.tools import Tool

_MOST_REMEMBERED = 256


def _texts(*, optional: Collection[str] = (), **described: str) -> dict[str, Any]:
    properties = {name: {"type": "string", "description": about} for name, about in described.items()}
    required = [name for name in described if name not in optional]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


# These words go to the model, so they are not translated.
BUILTINS = {
    spec.name: spec
    for spec in (
        ToolSpec("calculator", "Works out an arithmetic expression exactly.", _texts(expression="such as (2 + 3) * 4")),
        ToolSpec(
            "read_file",
            "Reads a file on the desk. Without a name, it lists the files.",
            _texts(name="the file's name", optional=["name"]),
        ),
        ToolSpec(
            "save_file",
            "Saves a file on the desk, replacing any of that name.",
            _texts(name="the file's name", text="its whole content"),
        ),
        ToolSpec(
            "terminal",
            "Runs a shell command in a folder that holds the desk's files, if the user approves it.",
            _texts(command="the command line"),
        ),
    )
}
_BARE = ToolSpec("", "", _texts())
_read: dict[tuple[Path, str], tuple[Script, ToolSpec]] = {}


def tool_specs(tools: Sequence[Tool], folder: Path) -> list[ToolSpec]:
    """Blocks. Entries that stand for a whole MCP server are left out. Raises `InputError`."""
    return [as_written(tool, _derived(tool, folder)) for tool in tools if tool.called]


def as_written(tool: Tool, derived: ToolSpec) -> ToolSpec:
    """What the project writes wins over what its source says."""
    parameters = derived.parameters if tool.parameters is None else {"type": "object", **tool.parameters}
    return ToolSpec(tool.called, tool.description or derived.description, parameters)


def _derived(tool: Tool, folder: Path) -> ToolSpec:
    if tool.builtin:
        return BUILTINS[tool.builtin]
    if tool.python is None or (tool.description and tool.parameters is not None):
        return _BARE
    try:
        return _of_function(folder, tool.python)
    except InputError as error:
        if isinstance(error, UnreadableSignatureError) and tool.parameters is not None:
            return _BARE
        raise InputError(tr("The tool “{name}”: {cause}", name=tool.called, cause=error.message)) from None


def _of_function(folder: Path, reference: str) -> ToolSpec:
    known = _read.get((folder, reference))
    if known is None or not known[0].is_current:
        script = read_script(folder, reference)
        if len(_read) >= _MOST_REMEMBERED:
            _read.clear()
        known = _read[folder, reference] = script, function_spec(script)
    return known[1]
