"""Renders one Jinja2 template into traced pieces."""

import io
import traceback
from collections.abc import Mapping, MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound, TemplateSyntaxError, UndefinedError

from workbench.core.encodings import read_project_text
from workbench.core.errors import FileError
from workbench.core.files import path_inside
from workbench.core.i18n import tr
from workbench.rendering.outcome import Fault, Outcome, Piece, Use
from workbench.rendering.sandbox.environment import Sandbox, absences, template_lines
from workbench.rendering.sandbox.output import Output, limit_message, missing_value
from workbench.rendering.sandbox.repairs import syntax_fault
from workbench.rendering.sandbox.tracing import TRACE_FILTER, NoticingGenerator, Traced, add_tracing, name_uses, trace

_sandbox = Sandbox()
_sandbox.filters[TRACE_FILTER] = trace


class _Compiled(NamedTuple):
    template: Template
    variables: dict[str, Use]


@lru_cache(maxsize=256)
def _compile(source: str, file: str | None) -> _Compiled:
    tree = _sandbox.parse_exactly(source, file)
    uses = name_uses(tree)
    add_tracing(tree, with_lines=file is None)
    python = io.StringIO()
    generator = NoticingGenerator(_sandbox, file, None, python, optimized=False)
    generator.visit(tree.set_environment(_sandbox))
    code = compile(python.getvalue(), "<template>", "exec")
    variables = {
        name: use for name, use in uses.items() if name in generator.looked_up and name not in _sandbox.globals
    }
    return _Compiled(Template.from_code(_sandbox, code, _sandbox.make_globals(None)), variables)


class _FolderLoader(BaseLoader):
    """Serves `include` from the project's folder, and notes what the fragments need."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.included: dict[str, _Compiled] = {}
        self.files: list[str] = []

    def load(self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None) -> Template:  # noqa: A002
        if name not in self.included:
            self.files.append(name)
            if not path_inside(self._folder, name).exists():
                raise TemplateNotFound(name, tr("{name} does not exist.", name=name))
            self.included[name] = _compile(read_project_text(self._folder, name).text, name)
        return self.included[name].template


def render_jinja(source: str, values: Mapping[str, Any], folder: Path) -> Outcome:
    loader = _sandbox.loader = _FolderLoader(folder)
    absences.set({})
    variables: dict[str, Use] = {}
    pieces, failure = None, []
    try:
        compiled = _compile(source, None)
        variables = compiled.variables
        pieces = _pieces(compiled.template, values)
    except TemplateSyntaxError as error:
        failure = [syntax_fault(_sandbox, source, error) if error.name is None else _runtime_fault(error)]
    except Exception as error:
        failure = [_runtime_fault(error)]
    faults = {(fault["message"], fault["line"]): fault for fault in [*_absence_faults(), *failure]}
    for fragment in loader.included.values():
        # A fragment also sees the block's own names, such as that of a loop.
        asked_for = {fault.get("missing") for fault in faults.values()} | values.keys()
        variables = variables | {name: use for name, use in fragment.variables.items() if name in asked_for}
    return {"pieces": pieces, "faults": list(faults.values()), "variables": variables, "files": loader.files}


def _pieces(template: Template, values: Mapping[str, Any]) -> list[Piece]:
    output, line = Output(values), 1
    for text in template.generate(values):
        if isinstance(text, Traced):
            line = text.line or line
            output.add(Piece(text, text.kind, line, text.variable))
            line += text.count("\n") if text.line and text.kind == "literal" else 0
        else:
            output.add(Piece(text, "literal", line, None))
    return output.pieces()


def _absence_faults() -> list[Fault]:
    faults = []
    for name, is_variable, lines in absences.get():
        fault = missing_value(name, 1)
        if not is_variable:
            fault = {"message": tr("This value has no field “{name}”.", name=name), "line": 1}
        faults.append(_placed(fault, list(lines)))
    return faults


def _runtime_fault(error: Exception) -> Fault:
    lines = template_lines(list(traceback.walk_tb(error.__traceback__)))
    message = limit_message(error)
    if isinstance(error, TemplateSyntaxError):
        lines.append((error.name, error.lineno))
        message = error.message
    if isinstance(error, UndefinedError) and str(error).endswith("' is undefined"):
        return _placed(missing_value(str(error).split("'")[1], 1), lines)
    if isinstance(error, FileError | TemplateNotFound):
        message = error.message
    return _placed(
        {"message": message or tr("The template failed: {cause}.", cause=str(error).rstrip(".")), "line": 1}, lines
    )


def _placed(fault: Fault, lines: list[tuple[str | None, int]]) -> Fault:
    """Puts a fault on the block's own line, and names the fragment if it happened in one."""
    placed = fault.copy()
    placed["line"] = next((line for file, line in reversed(lines) if file is None), 1)
    if lines and lines[-1][0] is not None:
        placed["message"] = tr(
            "In {file}, line {line}: {fault}", file=lines[-1][0], line=lines[-1][1], fault=fault["message"]
        )
    return placed
