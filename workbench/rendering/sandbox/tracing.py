"""Makes a template's output say which line and variable each piece came from, without changing it."""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, Literal

from jinja2 import Undefined, nodes, pass_context
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

from workbench.rendering.outcome import Use
from workbench.rendering.sandbox.environment import FUNCTION_MARK, printable

TRACE_FILTER, WORDING_FILTER = "__trace", "__wording"

wording: ContextVar[list[str]] = ContextVar("wording")  # what `lift_wording` took from the block being rendered

# Their output may be measured, transformed or escaped, so it is traced only as a whole.
_CAPTURING = (nodes.Macro, nodes.CallBlock, nodes.FilterBlock, nodes.AssignBlock, nodes.ScopedEvalContextModifier)


class Traced(str):
    kind: Literal["literal", "value", "missing"]
    line: int | None
    variable: str | None

    def __str__(self) -> str:
        return self  # Jinja2 calls str() on what it prints


@pass_context  # which keeps Jinja2 from calling it while compiling
def trace(_: Context, value: Any, line: int | None, variable: str | None) -> Traced:
    piece = Traced(printable(value))
    piece.kind = "literal" if variable is None else "missing" if isinstance(value, Undefined) and piece else "value"
    piece.line, piece.variable = line, variable
    return piece


@pass_context
def lifted(context: Context, number: int, line: int) -> Traced:
    return trace(context, wording.get()[number], line, None)


def lift_wording(tree: nodes.Template) -> list[str]:
    """Takes the text between the tags out of the tree. Templates that differ only in that text can then share code."""
    texts: list[str] = []
    for output in _traced_outputs(tree):
        for place, child in enumerate(output.nodes):
            if isinstance(child, nodes.TemplateData):
                number, line = nodes.Const(len(texts)), nodes.Const(child.lineno)
                output.nodes[place] = nodes.Filter(number, WORDING_FILTER, [line], [], None, None, lineno=child.lineno)
                texts.append(child.data)
    return texts


def add_tracing(tree: nodes.Template, *, with_lines: bool) -> None:
    """An included file is traced without lines, as its own are not those of the block."""
    for output in _traced_outputs(tree):
        output.nodes = [_traced(child, child.lineno if with_lines else None) for child in output.nodes]


def _traced_outputs(node: nodes.Node) -> Iterator[nodes.Output]:
    if isinstance(node, nodes.Output):
        yield node
    elif isinstance(node, nodes.Stmt | nodes.Template) and not isinstance(node, _CAPTURING):
        for child in node.iter_child_nodes():
            yield from _traced_outputs(child)


def _traced(expression: nodes.Expr, line: int | None) -> nodes.Expr:
    if isinstance(expression, nodes.Filter) and expression.name == WORDING_FILTER:
        return expression
    variable = next((name.name for name in _names(expression) if not name.name.startswith(FUNCTION_MARK)), None)
    arguments = [nodes.Const(line), nodes.Const(variable)]
    return nodes.Filter(expression, TRACE_FILTER, arguments, [], None, None, lineno=expression.lineno)


def _names(node: nodes.Node) -> Iterator[nodes.Name]:
    return iter([node]) if isinstance(node, nodes.Name) else node.find_all(nodes.Name)


class NoticingGenerator(CodeGenerator):
    """Notes the names that a template looks up while it is compiled; `jinja2.meta` would compile it a second time."""

    looked_up: frozenset[str] = frozenset()

    def enter_frame(self, frame: Frame) -> None:
        super().enter_frame(frame)
        self.looked_up |= {name for action, name in frame.symbols.loads.values() if action == "resolve" and name}


def name_uses(tree: nodes.Template) -> dict[str, Use]:
    """The names that a template reads, its own included, in the order in which they first appear."""
    uses: dict[str, set[Use]] = {}
    for name, use in _uses(tree):
        uses.setdefault(name, set()).add(use)
    return {name: "data" if "data" in all_ else "text" if "text" in all_ else "flag" for name, all_ in uses.items()}


def _uses(parent: nodes.Node, *, called: bool = False) -> Iterator[tuple[str, Use]]:
    for child in parent.iter_child_nodes():
        if not isinstance(child, nodes.Name):
            yield from _uses(child, called=isinstance(parent, nodes.Call) and parent.node is child)
        elif child.ctx == "load":
            yield child.name, "text" if called else _use(parent, child)


def _use(parent: nodes.Node, name: nodes.Name) -> Use:
    if getattr(parent, "test", None) is name or isinstance(parent, nodes.Not | nodes.And):
        return "flag"
    if getattr(parent, "iter", None) is name or (
        isinstance(parent, nodes.Getattr | nodes.Getitem) and parent.node is name
    ):
        return "data"
    return "data" if isinstance(parent, nodes.Filter) and parent.name in ("join", "tojson", "map") else "text"
