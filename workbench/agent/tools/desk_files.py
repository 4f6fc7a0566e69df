"""The built-in tools that read and save files on the desk. They touch no disk."""

from workbench.agent.names import safe_name
from workbench.agent.tools.results import failure
from workbench.core.tools import ToolResult
from workbench.project.desk import Changes, Files


def read_file(files: Files, name: str | None) -> ToolResult:
    listing = "\n".join(["The files on the desk:", *files]) if files else "The desk has no files."
    if not name or name == ".":
        return ToolResult(listing)
    text = files.get(name if name in files else safe_name(name))
    return failure(f'There is no file "{name}". {listing}') if text is None else ToolResult(text)


def save_file(files: Files, name: str, text: str) -> tuple[ToolResult, Changes]:
    name = name if name in files else safe_name(name)
    for other in files:
        if other.startswith(f"{name}/") or name.startswith(f"{other}/"):
            return failure(f'"{name}" cannot be saved beside "{other}": one name would be a file and a folder.'), {}
    return ToolResult(f"Saved {name}."), {name: text.replace("\r\n", "\n")}
