"""A block's template as Jinja2's own tree, whatever its engine, for a format to translate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from workbench.core.encodings import read_project_text
from workbench.core.errors import InputError, PromptError
from workbench.project.blocks import Engine
from workbench.project.includes import included_names
from workbench.rendering.outcome import Outcome
from workbench.rendering.problems import Problem
from workbench.rendering.sandbox.environment import Sandbox

# `TemplateData` is text, and any other expression is printed. The bodies of `If` and `For` are alike, and an `If` has
# no `elif_`. A fragment stands in the place of its `Include`, unless it defines names.
Nodes = Sequence[nodes.Node]

_DEFINITIONS = (nodes.Assign, nodes.AssignBlock, nodes.Macro, nodes.Import, nodes.FromImport, nodes.Extends)
_LOADING = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
_MOST_INLINED = 200  # fragments that include each other would have no end


class InexpressibleError(Exception):
    """The format has no way to say this node, or not with the same result."""

    def __init__(self, node: nodes.Node) -> None:
        self.line = node.lineno


@dataclass(frozen=True, slots=True)
class Template:
    engine: Engine
    source: str
    nodes: Nodes
    fragments: Mapping[str, str]  # the files that it includes, by name
    place: Problem  # for messages

    @property
    def is_literal(self) -> bool:
        return all(isinstance(node, nodes.TemplateData) for node in self.nodes)

    @property
    def literal(self) -> str:
        """The text that does not depend on any value."""
        return "".join(node.data for node in self.nodes if isinstance(node, nodes.TemplateData))

    @property
    def may_vanish(self) -> bool:
        """It may render blank, and then takes its separator, or its whole message, with it."""
        return not self.literal.strip()

    def at(self, line: int | None, message: str) -> str:
        return str(Problem(message, self.place.layer, block_label=self.place.block_label, line=line))


def parsed(engine: Engine, source: str, folder: Path, place: Problem) -> Template:
    """Nothing is run here, so it needs no worker."""
    fragments = fragments_of(source, folder) if engine == "jinja2" else {}
    try:
        if engine == "jinja2":
            found = _Flattener(fragments).flat(Sandbox().parse_exactly(source).body)
        else:
            found = _merged(_fields(source) if engine == "fstring" else [nodes.TemplateData(source, lineno=1)])
    except (TemplateSyntaxError, RecursionError) as error:  # in a fragment that today's values do not reach
        raise PromptError(str(Problem(str(error), place.layer, block_label=place.block_label))) from None
    return Template(engine, source, found, fragments, place)


def names_in(found: Iterable[nodes.Node]) -> list[nodes.Name]:
    return [name for node in found for name in ([node] if isinstance(node, nodes.Name) else node.find_all(nodes.Name))]


def loadings_in(found: Iterable[nodes.Node]) -> list[nodes.Node]:
    """The tags that read a file."""
    return [each for node in found for each in ([node] if isinstance(node, _LOADING) else node.find_all(_LOADING))]


def trees_of(sources: Iterable[str]) -> Iterator[nodes.Template]:
    for source in sources:
        with suppress(TemplateSyntaxError, RecursionError):  # rendering reports it, if it is reached
            yield Sandbox().parse_exactly(source)


def frozen(
    template: Template, outcome: Outcome, values: Mapping[str, Any], variables: Iterable[str]
) -> tuple[Nodes, list[str]]:
    """Today's text, in which a variable that is only ever printed stays one. Also gives those that do not."""
    plain = set(map(id, _printed(template.nodes)))
    names = names_in([*template.nodes, *(trees_of(template.fragments.values()) if loadings_in(template.nodes) else ())])
    read = {name.name for name in names}
    kept = read - {name.name for name in names if id(name) not in plain}
    found = _merged(
        nodes.Name(name, "load", lineno=line)
        if name in kept and (kind == "missing" or text == str(values.get(name)))
        else nodes.TemplateData(text, lineno=line)
        for text, kind, line, name in outcome["pieces"] or ()
    )
    left = {name.name for name in names_in(found)}
    # The outcome lacks those of a fragment that today's values do not reach.
    unseen = (name for name in variables if template.fragments and name in read)
    return found, [name for name in dict.fromkeys([*outcome["variables"], *unseen]) if name not in left]


def _printed(found: Nodes) -> Iterator[nodes.Name]:
    for node in found:
        if isinstance(node, nodes.Name):
            yield node
        elif isinstance(node, nodes.If | nodes.For):
            yield from _printed([*node.body, *node.else_])


def fragments_of(source: str, folder: Path) -> dict[str, str]:
    found, wanted = {}, included_names(source)
    while wanted:
        if (name := wanted.pop(0)) not in found:
            try:
                found[name] = read_project_text(folder, name).text
            except InputError:
                continue  # rendering reports it, if it is reached
            wanted += included_names(found[name])
    return found


def _fields(source: str) -> Iterator[nodes.Node]:
    line = 1
    for text, name, style, conversion in Formatter().parse(source):
        yield nodes.TemplateData(text, lineno=line)
        line += text.count("\n")
        if name:
            value: nodes.Expr = nodes.Name(name, "load")
            if style or conversion:
                pattern = nodes.Const("{" + (f"!{conversion}" if conversion else "") + f":{style}}}")
                value = nodes.Call(nodes.Getattr(pattern, "format", "load"), [value], [], None, None)
            yield value.set_lineno(line)


class _Flattener:
    def __init__(self, fragments: Mapping[str, str]) -> None:
        self._fragments, self._inlined = fragments, 0

    def flat(self, body: Iterable[nodes.Node]) -> list[nodes.Node]:
        return _merged(each for node in body for each in self._flat(node))

    def _flat(self, node: nodes.Node) -> Nodes:
        match node:
            case nodes.Output():
                return [_as_text(each) for each in node.nodes]
            case nodes.If():
                if node.elif_:
                    first, *others = node.elif_
                    first.elif_, first.else_, node.elif_, node.else_ = others, node.else_, [], [first]
                node.body, node.else_ = self.flat(node.body), self.flat(node.else_)
            case nodes.For():
                node.body, node.else_ = self.flat(node.body), self.flat(node.else_)
            case nodes.Include(template=nodes.Const(value=str(name)), with_context=True) if name in self._fragments:
                self._inlined += 1
                tree = Sandbox().parse_exactly(self._fragments[name]).set_lineno(node.lineno, override=True)
                if self._inlined <= _MOST_INLINED and not tree.find(_DEFINITIONS):  # type: ignore[arg-type]
                    return self.flat(tree.body)  # type: ignore[attr-defined]
        return [node]


def _as_text(node: nodes.Expr) -> nodes.Node:
    """As in {{ "{{" }}."""
    return nodes.TemplateData(str(node.value), lineno=node.lineno) if isinstance(node, nodes.Const) else node


def _merged(found: Iterable[nodes.Node]) -> list[nodes.Node]:
    merged: list[nodes.Node] = []
    for node in found:
        if not isinstance(node, nodes.TemplateData):
            merged.append(node)
        elif merged and isinstance(last := merged[-1], nodes.TemplateData):
            merged[-1] = nodes.TemplateData(last.data + node.data, lineno=last.lineno)
        elif node.data:
            merged.append(node)
    return merged
