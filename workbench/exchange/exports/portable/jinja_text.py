"""Writes a template back as Jinja2, for a stock sandbox."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from jinja2 import nodes

from workbench.exchange.exports.logic import InexpressibleError, Nodes
from workbench.exchange.exports.portable.passages import NOT_BLANK

COMPARISONS = {"eq": "==", "ne": "!=", "gt": ">", "gteq": ">=", "lt": "<", "lteq": "<=", "in": "in", "notin": "not in"}
_OPENING_BRACE = re.compile(r"\{(?=[{%#]|\Z)")
# Jinja2 turns a carriage return into LF, which could pair up with a neighbour. Only a CRLF amid text is safe.
_ODD_RETURN = re.compile(r"\r(?!\n)|(?<![^\r])\r")
_OWN_FILTERS = ("fromjson", "tojson")  # the stock `tojson` sorts keys, and escapes HTML and other scripts
_SELF_CONTAINED = (nodes.Name, nodes.Const, nodes.Getattr, nodes.Getitem, nodes.Call, nodes.List, nodes.Dict)


def escaped_braces(text: str) -> str:
    """Also one at the end, where a tag may follow."""
    return _OPENING_BRACE.sub('{{ "{" }}', text)


@dataclass(frozen=True, slots=True)
class Jinja:
    hidden: Collection[str]  # variables whose values the template is not given

    def text(self, found: Nodes) -> str:
        return "".join(map(self._statement, found))

    def _statement(self, node: nodes.Node) -> str:
        match node:
            case nodes.TemplateData():
                return '{{ "\\r" }}'.join(map(escaped_braces, _ODD_RETURN.split(node.data)))
            case nodes.Expr():
                return "{{ " + self.value(node) + " }}"
            case nodes.Output():
                return self.text(node.nodes)
            case nodes.If(elif_=[]):
                return self._enclosing("if", self.test(node.test), node.body, node.else_)
            case nodes.For(recursive=False):
                head = f"{self.value(node.target)} in {self._operand(node.iter)}"
                head += f" if {self.value(node.test)}" if node.test else ""
                return self._enclosing("for", head, node.body, node.else_)
            case nodes.Assign():
                return f"{{% set {self.value(node.target)} = {self.value(node.node)} %}}"
            case nodes.AssignBlock(filter=None):
                return self._enclosing("set", self.value(node.target), node.body)
            case nodes.Macro():
                names, first = [each.name for each in node.args], len(node.args) - len(node.defaults)
                for at, default in enumerate(node.defaults, first):
                    names[at] += f"={self.value(default)}"
                return self._enclosing("macro", f"{node.name}({', '.join(names)})", node.body)
        raise InexpressibleError(node)

    def _enclosing(self, tag: str, head: str, body: Nodes, other: Nodes = ()) -> str:
        otherwise = "{% else %}" + self.text(other) if other else ""
        return f"{{% {tag} {head} %}}{self.text(body)}{otherwise}{{% end{tag} %}}"

    def test(self, node: nodes.Node) -> str:
        """The tag `if` takes no bare `a if b else c`."""
        return self._operand(node) if isinstance(node, nodes.CondExpr) else self.value(node)

    def value(self, node: nodes.Node) -> str:
        match node:
            case nodes.Name() if node.name not in self.hidden:
                return node.name.removeprefix("_function_")  # as our sandbox calls `range` and its like
            case nodes.NSRef():
                return f"{node.name}.{node.attr}"
            case nodes.Const():
                return json.dumps(node.value, ensure_ascii=False) if isinstance(node.value, str) else repr(node.value)
            case nodes.List():
                return f"[{', '.join(map(self.value, node.items))}]"
            case nodes.Tuple():
                return f"({', '.join(map(self.value, node.items))}{',' * (len(node.items) == 1)})"
            case nodes.Dict():
                return "{" + ", ".join(f"{self.value(each.key)}: {self.value(each.value)}" for each in node.items) + "}"
            case nodes.Getattr():
                return f"{self._operand(node.node)}.{node.attr}"
            case nodes.Getitem():
                return f"{self._operand(node.node)}[{self.value(node.arg)}]"
            case nodes.Slice():
                ends = (self.value(end) if end else "" for end in (node.start, node.stop, node.step))
                return ":".join(ends).removesuffix(":")
            case nodes.Call():
                return self._operand(node.node) + (self._arguments(node) or "()")
            case nodes.Filter(node=nodes.Expr() as given) if node.name not in _OWN_FILTERS:
                return f"{self._piped(given)} | {node.name}{self._arguments(node)}"
            case nodes.Test() if node.name == NOT_BLANK:
                return f"{self._piped(node.node)} | trim"
            case nodes.Test():
                return f"{self._operand(node.node)} is {node.name}{self._arguments(node)}"
            case nodes.BinExpr():
                return f"{self._piped(node.left)} {node.operator} {self._piped(node.right)}"
            case nodes.UnaryExpr():
                return f"{node.operator}{' ' * isinstance(node, nodes.Not)}{self._operand(node.node)}"
            case nodes.Concat():
                return " ~ ".join(map(self._piped, node.nodes))
            case nodes.Compare():
                rest = (f" {COMPARISONS[each.op]} {self._piped(each.expr)}" for each in node.ops)
                return self._piped(node.expr) + "".join(rest)
            case nodes.CondExpr():
                other = f" else {self._piped(node.expr2)}" if node.expr2 else ""
                return f"{self._piped(node.expr1)} if {self._piped(node.test)}{other}"
        raise InexpressibleError(node)

    def _operand(self, node: nodes.Node) -> str:
        return self.value(node) if isinstance(node, _SELF_CONTAINED) else f"({self.value(node)})"

    def _piped(self, node: nodes.Node) -> str:
        """A filter binds more tightly than any operator."""
        return self.value(node) if isinstance(node, nodes.Filter) else self._operand(node)

    def _arguments(self, node: nodes.Call | nodes.Filter | nodes.Test) -> str:
        written = ", ".join(self._each_argument(node))
        return f"({written})" if written else ""

    def _each_argument(self, node: nodes.Call | nodes.Filter | nodes.Test) -> Iterator[str]:
        if node.dyn_args or node.dyn_kwargs or any(nodes.Const(name) in node.args for name in _OWN_FILTERS):
            raise InexpressibleError(node)
        yield from map(self.value, node.args)
        yield from (f"{each.key}={self.value(each.value)}" for each in node.kwargs)
