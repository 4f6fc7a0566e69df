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
        name, *steps = path_of(node) or ("",)
        found = self.samples.get(str(name), ())
        for step in steps:
            found = [field for value in found if (field := _field(value, step)) is not None]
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
    name = ".".join(map(str, path_of(node) or ()))
    if shapes.kinds(node) & {list, dict}:
        return tr("“{name}” is printed as JSON, not in Python's notation.", name=name)
    if any(isinstance(each, float) and (each.is_integer() or "e" in repr(each)) for each in shapes.values(node)):
        return tr("“{name}” is printed as JavaScript does: 2.0 becomes 2.", name=name)
    return None


def _field(value: Any, step: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(step)
    return value[step] if isinstance(value, list) and isinstance(step, int) and step < len(value) else None
