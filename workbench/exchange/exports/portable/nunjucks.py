"""Writes a template as Nunjucks. It looks like Jinja2 but computes as JavaScript, so only what agrees passes."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from jinja2 import nodes

from workbench.exchange.exports.logic import InexpressibleError, Nodes
from workbench.exchange.exports.portable.jinja_text import COMPARISONS, escaped_braces
from workbench.exchange.exports.portable.passages import CAPTURED, NOT_BLANK
from workbench.exchange.exports.portable.shapes import Shapes, null_note, path_of, printing_note

Kinds = set[type]

_SCALARS: Kinds = {str, int, float, bool}
_LOOP_FIELDS = dict.fromkeys(("index", "index0", "revindex", "revindex0", "length"), int) | {
    "first": bool,
    "last": bool,
}
# promptfoo searches a template for these without parsing it, and Nunjucks knows few escapes.
_UNSAFE_IN_TAGS = re.compile(r"[{][{%#]|[}%][}]|\benv[.\[]|[\x00-\x08\x0b\x0c\x0e-\x1f\u2028\u2029]")


def escaped(text: str) -> str:
    """Text that renders as itself."""
    return escaped_braces(text).replace("#}", '#{{ "}" }}').replace("\r", '{{ "\\r" }}').replace("{{{", '{{ "{" }}{{')


@dataclass(frozen=True, slots=True)
class Nunjucks:
    shapes: Shapes
    note: Callable[[str], None]

    def text(self, found: Nodes) -> str:
        return "".join(map(self._statement, found))

    def _statement(self, node: nodes.Node) -> str:
        match node:
            case nodes.TemplateData():
                return escaped(node.data)
            case nodes.Expr():
                return "{{ " + self._printed(node) + " }}"
            case nodes.If():
                return f"{{% if {self.test(node.test)} %}}{self.text(node.body)}{self._else(node)}{{% endif %}}"
            case nodes.For():
                name, shapes = self.shapes.inside(node)
                head, body = f"{name} in {self._value(node.iter)[0]}", replace(self, shapes=shapes).text(node.body)
                return f"{{% for {head} %}}{body}{self._else(node)}{{% endfor %}}"
            case nodes.AssignBlock(target=nodes.Name(name=name), filter=None) if name.startswith(CAPTURED):
                return f"{{% set {name} %}}{self.text(node.body)}{{% endset %}}"
        raise InexpressibleError(node)

    def _else(self, node: nodes.If | nodes.For) -> str:
        return "{% else %}" + self.text(node.else_) if node.else_ else ""

    def _printed(self, node: nodes.Node) -> str:
        text, kinds = self._value(node)
        if self.shapes.may_be_null(node):
            self.note(null_note(node))
        if path_of(node) and (note := printing_note(self.shapes, node)):
            self.note(note)
            return f"{text} | dump" if kinds & {list, dict} else text
        if kinds == {bool}:
            return f'"True" if {text} else "False"'
        if not kinds <= {str, int, float}:
            raise InexpressibleError(node)
        return text

    def test(self, node: nodes.Node) -> str:
        match node:
            case nodes.Not():
                return f"not {self._inner_test(node.node)}"
            case nodes.And() | nodes.Or():
                return f"{self._inner_test(node.left)} {node.operator} {self._inner_test(node.right)}"
            case nodes.Test(name="defined" | "undefined") if isinstance(node.node, nodes.Name):
                return f"{self._value(node.node)[0]} is {node.name}"
            case nodes.Test() if node.name == NOT_BLANK:
                text, kinds = self._value(node.node)
                if kinds == {str} and not self.shapes.may_be_null(node.node):
                    return f"{text} | trim"
                return f'({text} ~ "") | trim' if kinds <= _SCALARS else "true"
            case nodes.Compare(ops=[operand]):
                return self._comparison(node, operand)
        text, kinds = self._value(node)
        # In JavaScript an empty list is true.
        return text if kinds and kinds <= _SCALARS else f"{text} and ({text} | length) !== 0"

    def _inner_test(self, node: nodes.Node) -> str:
        text = self.test(node)
        return f"({text})" if " " in text else text

    def _comparison(self, node: nodes.Compare, operand: nodes.Operand) -> str:
        (left, one), (right, other) = self._value(node.expr), self._value(operand.expr)
        both, sign = one | other, COMPARISONS[operand.op]
        if operand.op in ("eq", "ne") and (both <= {str, int, float} or both == {bool}):
            return f"{left} {sign}= {right}"
        if operand.op in ("in", "notin") and one <= {str} and other and other <= {str, list}:
            return f"{left} {sign} {right}"
        if operand.op in ("lt", "lteq", "gt", "gteq") and both <= {int, float}:
            return f"{left} {sign} {right}"
        raise InexpressibleError(node)

    def _value(self, node: nodes.Node) -> tuple[str, Kinds]:
        text, kinds = self._computed(node)
        if _UNSAFE_IN_TAGS.search(text) or re.search(r"\\[ubf]", text.replace("\\\\", "")):
            raise InexpressibleError(node)
        return text, kinds

    def _computed(self, node: nodes.Node) -> tuple[str, Kinds]:
        match node:
            case nodes.Getattr(node=nodes.Name(name="loop")) if self.shapes.items:
                if node.attr in _LOOP_FIELDS:
                    return f"loop.{node.attr}", {_LOOP_FIELDS[node.attr]}
            case nodes.Name() if node.name != "null":
                return node.name, {str} if node.name.startswith(CAPTURED) else self.shapes.kinds(node)
            case nodes.Getattr() if path_of(node):
                return f"{self._of(node.node, dict)}.{node.attr}", self.shapes.kinds(node)
            case nodes.Getitem() if path_of(node):
                return f"{self._of(node.node, dict, list)}[{self._value(node.arg)[0]}]", self.shapes.kinds(node)
            case nodes.Const(value=str() | int() as value):
                return json.dumps(value, ensure_ascii=False), {type(value)}
            case nodes.Const(value=float() as value) if not value.is_integer() and "e" not in repr(value):
                return repr(value), {float}
            case nodes.List() | nodes.Tuple():
                return f"[{', '.join(self._of(item, str) for item in node.items)}]", {list}
            case nodes.Add() | nodes.Sub() | nodes.Mul():
                return f"({self._of(node.left, int)} {node.operator} {self._of(node.right, int)})", {int}
            case nodes.Concat():
                return f"({' ~ '.join(self._of(each, str, int) for each in node.nodes)})", {str}
            case nodes.CondExpr():
                chosen, other = (self._of(each or nodes.Const(""), str) for each in (node.expr1, node.expr2))
                return f"({chosen} if {self.test(node.test)} else {other})", {str}
            case nodes.Filter(node=nodes.Expr() as given, dyn_args=None, dyn_kwargs=None, kwargs=[]):
                return self._filtered(node, given)
        raise InexpressibleError(node)

    def _filtered(self, node: nodes.Filter, given: nodes.Expr) -> tuple[str, Kinds]:
        match node.name, node.args:
            case "upper" | "lower" | "trim", []:
                return f"{self._of(given, str)} | {node.name}", {str}
            case "replace", [nodes.Const(value=str(text)) as old, new] if text:
                return f"{self._of(given, str)} | replace({self._of(old, str)}, {self._of(new, str)})", {str}
            case "length" | "count", [] if self.shapes.values(given):  # of a text, JavaScript counts emoji twice
                return f"{self._of(given, list, dict)} | length", {int}
            case "join", [] | [_] if self._holds_plain_items(given):
                separator = self._of(node.args[0], str) if node.args else '""'
                return f"{self._of(given, list)} | join({separator})", {str}
            case "default" | "d", [other] | [other, nodes.Const(value=True)] if isinstance(given, nodes.Name):
                arguments = self._of(other, str, int) + ", true" * (len(node.args) - 1)
                kinds = self.shapes.kinds(given) | self._value(other)[1]
                return f"{self._of(given, str, int)} | default({arguments})", kinds
            case "tojson", [nodes.Const(value=int(indent))] if 0 < indent <= 10:
                return f"{self._value(given)[0]} | dump({indent})", {str}
        raise InexpressibleError(node)

    def _holds_plain_items(self, node: nodes.Node) -> bool:
        lists = (value for value in self.shapes.values(node) if isinstance(value, list))
        return all(type(item) in (str, int) for value in lists for item in value)

    def _of(self, node: nodes.Node, *allowed: type) -> str:
        text, kinds = self._value(node)
        if not kinds <= set(allowed):
            raise InexpressibleError(node)
        if str in allowed and self.shapes.may_be_null(node):
            self.note(null_note(node))
        return text
