"""Results that the project itself holds: a template, or a table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.agent.tools.results import failure
from workbench.core.jsontext import as_text
from workbench.core.tools import ToolResult, ToolSpec
from workbench.project.tools import Row
from workbench.rendering.templates import Templates


def from_template(
    source: str, spec: ToolSpec, arguments: Mapping[str, Any], templates: Templates, folder: Path
) -> ToolResult:
    """Blocks."""
    outcome = templates.render("jinja2", source, with_defaults(spec, arguments), folder)
    if outcome["faults"]:
        return failure(f"The tool failed: {outcome['faults'][0]['message']}")
    return ToolResult("".join(piece.text or "" for piece in outcome["pieces"] or ()))


def from_table(rows: Sequence[Row], spec: ToolSpec, arguments: Mapping[str, Any]) -> ToolResult:
    values = with_defaults(spec, arguments)
    for row in rows:
        if all(name in values and _is_same(values[name], value) for name, value in row.when.items()):
            return ToolResult(as_text(row.result))
    return failure(f"The tool has no result for the arguments {as_text(dict(arguments))}.")


def with_defaults(spec: ToolSpec, arguments: Mapping[str, Any]) -> dict[str, Any]:
    described = spec.parameters.get("properties", {}).items()
    defaults = {name: each["default"] for name, each in described if isinstance(each, dict) and "default" in each}
    return {**defaults, **arguments}


def _is_same(one: Any, other: Any) -> bool:
    """As in JSON, where 1 is 1.0 but not true."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_is_same(one[name], other[name]) for name in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
