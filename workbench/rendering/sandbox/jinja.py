"""Renders one Jinja2 template into traced pieces."""

import io
import traceback
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound, TemplateSyntaxError, UndefinedError, nodes

from workbench.core.encodings import read_project_text
from workbench.core.errors import FileError
from workbench.core.files import path_inside
from workbench.core.i18n import tr
from workbench.rendering.outcome import Fault, Outcome, Piece, Use
from workbench.rendering.sandbox import tracing
from workbench.rendering.sandbox.environment import Sandbox, absences, template_lines
from workbench.rendering.sandbox.output import Output, limit_message, missing_value
from workbench.rendering.sandbox.repairs import syntax_fault

_sandbox = Sandbox()
_sandbox.filters |= {tracing.TRACE_FILTER: tracing.trace, tracing.WORDING_FILTER: tracing.lifted}


class _Compiled(NamedTuple):
    template: Template
    variables: dict[str, Use]


@dataclass(frozen=True)
class _Logic:
    """A template without its wording. Equal ones compile to the same code."""

    tree: nodes.Template = field(compare=False)
    spelt_out: str
    lines: tuple[int, ...]


@lru_cache(maxsize=256)
def _compile_block(source: str) -> tuple[_Compiled, list[str]]:
    """Most keystrokes change only the wording, and then parsing is all that they cost."""
    tree = _sandbox.parse_exactly(source)
    texts = tracing.lift_wording(tree)
    return _compile_logic(_Logic(tree, repr(tree), tuple(node.lineno for node in tree.find_all(nodes.Node)))), texts


@lru_cache(maxsize=8)
def _compile_logic(logic: _Logic) -> _Compiled:
    return _compile(logic.tree, None)


@lru_cache(maxsize=256)
def _compile_fragment(source: str, file: str) -> _Compiled:
    return _compile(_sandbox.parse_exactly(source, file), file)


def _compile(tree: nodes.Template, file: str | None) -> _Compiled:
    uses = tracing.name_uses(tree)
    tracing.add_tracing(tree, with_lines=file is None)
    python = io.StringIO()
    generator = tracing.NoticingGenerator(_sandbox, file, None, python, optimized=False)
    generator.visit(tree)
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
            self.included[name] = _compile_fragment(read_project_text(self._folder, name).text, name)
        return self.included[name].template


def render_jinja(source: str, values: Mapping[str, Any], folder: Path) -> Outcome:
    loader = _sandbox.loader = _FolderLoader(folder)
    absences.set({})
    variables: dict[str, Use] = {}
    pieces, failure = None, []
    try:
        compiled, texts = _compile_block(source)
        tracing.wording.set(texts)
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
        if isinstance(text, tracing.Traced):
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
