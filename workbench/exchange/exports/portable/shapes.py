"""What kind of value an expression has, going by the project's values and its cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from jinja2 import nodes

from workbench.core.i18n import tr
from workbench.exchange.exports.logic import InexpressibleError
from workbench.exchange.exports.outline import Outline

Steps = tuple[str | int, ...]


def path_of(node: nodes.Node) -> Steps | None:
    """`order.lines[0]` gives ("order", "lines", 0)."""
    step: str | int
    match node:
        case nodes.Name():
            return (node.name,)
        case nodes.Getattr():
            step = node.attr
        case nodes.Getitem(arg=nodes.Const(value=str() | int() as key)):
            step = key
        case _:
            return None
    start = path_of(node.node)
    return start and (*start, step)


@dataclass(frozen=True, slots=True)
class Shapes:
    samples: Mapping[str, Sequence[Any]]
    items: frozenset[str] = frozenset()  # the variables of the loops around

    @classmethod
    def of(cls, outline: Outline) -> Self:
        rows = [outline.values, *outline.case_values()]
        names = (each.name for each in outline.variables)
        return cls({name: [row[name] for row in rows if row.get(name) is not None] for name in names})

    def values(self, node: nodes.Node) -> Sequence[Any]:
        return [value for value in self._with_nulls(node) if value is not None]

    def may_be_null(self, node: nodes.Node) -> bool:
        return None in self._with_nulls(node)

    def _with_nulls(self, node: nodes.Node) -> Sequence[Any]:
        name, *steps = path_of(node) or ("",)
        found = self.samples.get(str(name), ())
        for step in steps:
            found = [value[step] for value in found if _has_field(value, step)]
        return found

    def kinds(self, node: nodes.Node) -> set[type]:
        """Empty where no value shows it."""
        return {type(value) for value in self.values(node)}

    def inside(self, loop: nodes.For) -> tuple[str, "Shapes"]:
        """The variable of a plain loop over a list, and the shapes in its body."""
        is_plain = not loop.test and not loop.recursive and path_of(loop.iter) and self.kinds(loop.iter) <= {list}
        if not is_plain or not isinstance(loop.target, nodes.Name):
            raise InexpressibleError(loop)
        name, items = loop.target.name, [item for value in self.values(loop.iter) for item in value]
        return name, Shapes({**self.samples, name: items}, self.items | {name})


def printing_note(shapes: Shapes, node: nodes.Node) -> str | None:
    """Where JavaScript cannot print a value as Python does."""
    name = dotted_name(node)
    if shapes.kinds(node) & {list, dict}:
        return tr("“{name}” is printed as JSON, not in Python's notation.", name=name)
    if any(isinstance(each, float) and (each.is_integer() or "e" in repr(each)) for each in shapes.values(node)):
        return tr("“{name}” is printed as JavaScript does: 2.0 becomes 2.", name=name)
    return None


def null_note(node: nodes.Node) -> str:
    return tr("Where “{name}” is null, it is not printed as None.", name=dotted_name(node))


def dotted_name(node: nodes.Node) -> str:
    return ".".join(map(str, path_of(node) or ()))


def _has_field(value: Any, step: str | int) -> bool:
    if isinstance(value, dict):
        return step in value
    return isinstance(value, list) and isinstance(step, int) and step < len(value)
