"""Jinja2's conditions, loops and common filters as TypeScript expressions that give the same text."""

from collections.abc import Mapping, Sequence

from jinja2 import nodes

from workbench.exchange.exports.literals import TYPESCRIPT, Piece, in_lines
from workbench.exchange.exports.logic import InexpressibleError, Nodes, names_in

# The functions of `resources/exports/typescript/values.jinja` that call others.
_CALLS = {"shown": ["numeral"], "toJson": ["numeral"], "holds": ["items", "equal"]}
_LOOP_FIELDS = ("index", "index0", "first", "last", "length")
_ORDER = {"lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
_STRING_METHODS = {"upper": "toUpperCase", "lower": "toLowerCase"}

Scope = frozenset[str]  # the names of the loops around a node


def member(owner: str, name: str) -> str:
    return f"{owner}.{name}" if TYPESCRIPT.key(name) == name else f"{owner}[{TYPESCRIPT.text(name)}]"


def text_of(pieces: Sequence[Piece], margin: int) -> str:
    lines = []
    for line in in_lines(pieces):
        if len(line) == 1 and line[0][1]:
            lines.append(line[0][0])
        elif any(is_code for _, is_code in line):
            inside = (f"${{{text}}}" if is_code else _in_backticks(text) for text, is_code in line)
            lines.append(f"`{''.join(inside)}`")
        else:
            lines.append(TYPESCRIPT.text("".join(text for text, _ in line)))
    return (" +\n" + " " * margin).join(lines)


def _in_backticks(text: str) -> str:
    return TYPESCRIPT.escaped(text, "`").replace("${", "\\${")


class Translator:
    """A variable without a value is `undefined`, as is a field that is not there."""

    def __init__(self, kinds: Mapping[str, Sequence[str]]) -> None:
        self._kinds = kinds
        self.helpers: set[str] = set()

    def translate(self, found: Nodes) -> str:
        before = set(self.helpers)
        try:
            return self._text(found, frozenset(), 6)
        except InexpressibleError:
            self.helpers = before
            raise

    def _call(self, helper: str, *arguments: str) -> str:
        self.helpers |= {helper, *_CALLS.get(helper, ())}
        return f"{helper}({', '.join(arguments)})"

    def _text(self, found: Nodes, scope: Scope, margin: int) -> str:
        pieces = [
            (node.data, False)
            if isinstance(node, nodes.TemplateData)
            else (self._output(node, scope, margin + 2), True)
            for node in found
        ]
        return text_of(pieces, margin)

    def _output(self, node: nodes.Node, scope: Scope, margin: int) -> str:
        match node:
            case nodes.If():
                then, otherwise = (self._text(body, scope, margin) for body in (node.body, node.else_))
                return f"({self._test(node.test, scope)} ? {then} : {otherwise})"
            case nodes.For(test=None, recursive=False):
                return self._loop(node, scope, margin)
            case nodes.Expr():
                return self._string(node, scope)
        raise InexpressibleError(node)

    def _loop(self, node: nodes.For, scope: Scope, margin: int) -> str:
        match node.target, node.iter:
            case nodes.Name(name=name), nodes.Expr() as source:
                names, pattern, every = [name], f"${name}", self._call("items", self._needed(source, scope))
            case (
                nodes.Tuple(items=[nodes.Name(name=key), nodes.Name(name=name)]),
                nodes.Call(node=nodes.Getattr(node=source, attr="items"), args=[], kwargs=[]),
            ):
                names, pattern = [key, name], f"[${key}, ${name}]"
                every = f"Object.entries({self._needed(source, scope)} as object)"
            case _:
                raise InexpressibleError(node)
        body = self._text(node.body, scope | {*names, "loop"}, margin)
        if any(each.name == "loop" for each in names_in(node.body)):
            text = self._call("looped", every, f"({pattern}, $loop) => {body}")
        else:
            text = f'{every}.map(({pattern}) => {body}).join("")'
        return f"({every}.length ? {text} : {self._text(node.else_, scope, margin)})" if node.else_ else text

    def _is_only(self, node: nodes.Node, scope: Scope, *kinds: str) -> bool:
        if not isinstance(node, nodes.Name) or node.name in scope or node.name not in self._kinds:
            return False
        return all(kind in kinds for kind in self._kinds[node.name])

    def _needed(self, node: nodes.Expr, scope: Scope) -> str:
        code = self._value(node, scope)
        is_there = isinstance(node, nodes.Const | nodes.List | nodes.Concat | nodes.Compare)
        if isinstance(node, nodes.Name):
            is_there = node.name in scope or "null" not in self._kinds.get(node.name, ["null"])
        if is_there:
            return code
        fields = [each.attr for each in [node, *node.find_all(nodes.Getattr)] if isinstance(each, nodes.Getattr)]
        name = ".".join([*(each.name for each in names_in([node])[:1]), *reversed(fields)])
        return self._call("needed", code, TYPESCRIPT.text(name))

    def _string(self, node: nodes.Expr, scope: Scope) -> str:
        if self._is_only(node, scope, "text"):
            return self._value(node, scope)
        return self._made_string(node, scope) or self._call("shown", self._needed(node, scope))

    def _made_string(self, node: nodes.Expr, scope: Scope) -> str | None:
        """For an expression that always gives a text."""
        match node:
            case nodes.Const(value=str(text)):
                return TYPESCRIPT.text(text)
            case nodes.Concat():
                return f"({' + '.join(self._string(each, scope) for each in node.nodes)})"
            case nodes.Filter(node=nodes.Expr() as source, dyn_args=None, dyn_kwargs=None):
                return self._string_filter(node, source, scope)
        return None

    def _string_filter(self, node: nodes.Filter, source: nodes.Expr, scope: Scope) -> str | None:
        match node.name, node.args, node.kwargs:
            case "string" | "safe", [], []:
                return self._string(source, scope)
            case "trim", [], []:
                return self._call("trimmed", self._string(source, scope))
            case "upper" | "lower", [], []:
                return f"{self._string(source, scope)}.{_STRING_METHODS[node.name]}()"
            case "replace", [nodes.Const(value=str(old)), new], [] if old:
                return f"{self._string(source, scope)}.split({TYPESCRIPT.text(old)}).join({self._string(new, scope)})"
            case "join", [] | [_], []:
                separator = self._string(node.args[0], scope) if node.args else '""'
                every = self._call("items", self._needed(source, scope))
                return f"{every}.map((item) => {self._call('shown', 'item')}).join({separator})"
            case "tojson", [], []:
                return self._call("toJson", self._needed(source, scope))
            case "tojson", [nodes.Const(value=int(indent))], []:
                return self._call("toJson", self._needed(source, scope), str(indent))
            case "tojson", [], [nodes.Keyword(key="indent", value=nodes.Const(value=int(indent)))]:
                return self._call("toJson", self._needed(source, scope), str(indent))
        return None

    def _test(self, node: nodes.Node, scope: Scope) -> str:
        match node:
            case nodes.Not():
                return f"!{self._test(node.node, scope)}"
            case nodes.And() | nodes.Or():
                operator = "&&" if isinstance(node, nodes.And) else "||"
                return f"({self._test(node.left, scope)} {operator} {self._test(node.right, scope)})"
            case nodes.Compare() | nodes.Test():
                return self._value(node, scope)
        is_simple = self._is_only(node, scope, "text", "flag", "whole", "number", "null")
        return self._value(node, scope) if is_simple else self._call("truthy", self._value(node, scope))

    def _value(self, node: nodes.Node, scope: Scope) -> str:
        match node:
            case nodes.Name(name=name) if name in scope and name != "loop":
                return f"${name}"
            case nodes.Name(name=name) if name not in scope:
                return member("v", name) if name in self._kinds else "undefined"
            case nodes.Const(value=str() | int() | None as value):
                return TYPESCRIPT.value(value)
            case nodes.Const(value=float(value)) if not value.is_integer():
                return repr(value)
            case nodes.Neg(node=nodes.Const(value=int(value))):
                return str(-value)
            case nodes.List():
                return f"[{', '.join(self._needed(each, scope) for each in node.items)}]"
            case nodes.Getattr(node=nodes.Name(name="loop"), attr=attribute) if "loop" in scope:
                if attribute in _LOOP_FIELDS:
                    return f"$loop.{attribute}"
            case nodes.Getattr() if not hasattr(dict, node.attr):
                return self._call("field", self._value(node.node, scope), TYPESCRIPT.text(node.attr))
            case nodes.Getitem():
                return self._call("field", self._value(node.node, scope), self._value(node.arg, scope))
            case nodes.Not():
                return self._test(node, scope)
            case nodes.And() | nodes.Or():
                left, right = self._value(node.left, scope), self._value(node.right, scope)
                first, second = (right, left) if isinstance(node, nodes.And) else (left, right)
                return f"({self._test(node.left, scope)} ? {first} : {second})"
            case nodes.CondExpr():
                otherwise = self._value(node.expr2, scope) if node.expr2 else '""'
                return f"({self._test(node.test, scope)} ? {self._value(node.expr1, scope)} : {otherwise})"
            case nodes.Test(name="defined" | "undefined", args=[]):
                return f"({self._value(node.node, scope)} {'!==' if node.name == 'defined' else '==='} undefined)"
            case nodes.Test(name="none", args=[]):
                return self._call("equal", self._value(node.node, scope), "null")
            case nodes.Compare(ops=[operand]):
                return self._comparison(node.expr, operand, scope)
            case nodes.Filter() | nodes.Concat() if text := self._made_string(node, scope):
                return text
            case nodes.Filter(node=nodes.Expr() as source, kwargs=[], dyn_args=None, dyn_kwargs=None):
                return self._filtered(node, source, scope)
        raise InexpressibleError(node)

    def _comparison(self, left: nodes.Expr, operand: nodes.Operand, scope: Scope) -> str:
        """Lists and objects are equal by their content in Jinja2, so one side must be plain."""
        sides = left, operand.expr
        is_plain = [
            isinstance(side, nodes.Const) or self._is_only(side, scope, "text", "flag", "whole", "number")
            for side in sides
        ]
        if operand.op in ("eq", "ne") and any(is_plain):
            return "!" * (operand.op == "ne") + self._call("equal", *(self._value(side, scope) for side in sides))
        if operand.op in ("in", "notin") and (is_plain[0] or isinstance(operand.expr, nodes.List)):
            holds = self._call("holds", self._needed(operand.expr, scope), self._value(left, scope))
            return "!" * (operand.op == "notin") + holds
        if operand.op in _ORDER and any(isinstance(s, nodes.Const) and isinstance(s.value, int | float) for s in sides):
            one, other = (
                repr(side.value) if isinstance(side, nodes.Const) else f"Number({self._needed(side, scope)})"
                for side in sides
            )
            return f"({one} {_ORDER[operand.op]} {other})"
        raise InexpressibleError(operand.expr)

    def _filtered(self, node: nodes.Filter, source: nodes.Expr, scope: Scope) -> str:
        match node.name, node.args:
            case "length" | "count", []:
                return f"{self._call('items', self._needed(source, scope))}.length"
            case "first" | "last", []:
                return f"{self._call('items', self._needed(source, scope))}.at({0 if node.name == 'first' else -1})"
            case "default" | "d", [] | [_]:
                fallback = self._value(node.args[0], scope) if node.args else '""'
                return self._call("otherwise", self._value(source, scope), f"() => {fallback}")
            case "default" | "d", [given, nodes.Const(value=True)]:
                return f"({self._test(source, scope)} ? {self._value(source, scope)} : {self._value(given, scope)})"
        raise InexpressibleError(node)
