"""Writes a template as Handlebars, in the part that Dotprompt's JavaScript and Python loaders read alike."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

from jinja2 import nodes

from workbench.core.i18n import tr
from workbench.exchange.exports.logic import InexpressibleError, Nodes
from workbench.exchange.exports.portable.passages import NOT_BLANK
from workbench.exchange.exports.portable.shapes import Shapes, dotted_name, null_note, path_of, printing_note
from workbench.exchange.exports.portable.tags import COMMENT, Tag, Token, Tokens, branched, merged, with_lines_kept

_RESERVED = re.compile(
    "each|else|false|history|if|ifEquals|json|log|lookup|media|null|role|section|this|true|undefined|unless"
    "|unlessEquals|with|as|eq|ne|gt|gte|lt|lte|len|and|or|not|raw"
)
_LOOP_FIELDS = {"index0": "@index", "first": "@first", "last": "@last"}
_SEAM = " {{~!}}"  # renders as nothing, and keeps two characters from being read together
_LONG_RUN = re.compile(r"\{{4,}")
_OPENING = re.compile(r"(\\?)(\{\{+)")


def spelled(tokens: Iterable[Token]) -> str:
    """The text of one message, to stand between tags that strip the whitespace beside them."""
    found = merged(tokens)
    start, end = ([COMMENT] if isinstance(edge, str) and edge != edge.strip() else [] for edge in _edges(found))
    found = list(with_lines_kept([*start, *found, *end]))
    pieces = []
    for before, token, after in zip_longest([None, *found[:-1]], found, found[1:]):
        if isinstance(token, str):
            closing = "{{!}}" if before and token.startswith("}") else ""
            pieces.append(closing + _escaped(token) + _SEAM * (after is not None and token[-1] in "\\{"))
        elif token:
            pieces.append("{{" + token.content + "}}")
    return "".join(pieces)


def _edges(found: Tokens) -> tuple[Token, Token]:
    first, last = (found[0], found[-1]) if found else ("", "")
    return first[:1] if isinstance(first, str) else first, last[-1:] if isinstance(last, str) else last


def _escaped(text: str) -> str:
    def opening(found: re.Match[str]) -> str:
        braces = _SEAM.join(found[2]) if _LONG_RUN.match(found[2]) else "\\" + found[2]
        return found[1] + _SEAM * len(found[1]) + braces

    return _OPENING.sub(opening, text)


@dataclass(frozen=True, slots=True)
class Handlebars:
    shapes: Shapes
    note: Callable[[str], None]

    def tokens(self, found: Nodes) -> Tokens:
        return [token for node in found for token in self._statement(node)]

    def _statement(self, node: nodes.Node) -> Tokens:
        match node:
            case nodes.TemplateData():
                return [node.data]
            case nodes.If():
                return branched(node.test, self.tokens(node.body), self.tokens(node.else_), self._branch)
            case nodes.For():
                name, shapes = self.shapes.inside(node)
                if _RESERVED.fullmatch(name):
                    raise InexpressibleError(node)
                body = replace(self, shapes=shapes).tokens(node.body)
                return _section("each", f"{self._path(node.iter)} as |{name}|", body, self.tokens(node.else_))
            case nodes.Filter(name="join", node=nodes.Expr() as items, args=[nodes.Const(value=str(text))], kwargs=[]):
                if all(type(each) is list and {*map(type, each)} <= {str, int} for each in self.shapes.values(items)):
                    body = [Tag("this", prints=True), *_section("unless", "@last", [text], ())]
                    return _section("each", self._path(items), body, ())
            case nodes.CondExpr():
                sides = ([_as_text(each)] if each else [] for each in (node.expr1, node.expr2))
                return self._statement(nodes.If(node.test, next(sides), [], next(sides)))
            case nodes.Expr():
                return self._printed(node)
        raise InexpressibleError(node)

    def _printed(self, node: nodes.Expr) -> Tokens:
        path, kinds = self._path(node), self.shapes.kinds(node)
        if self.shapes.may_be_null(node):
            self.note(null_note(node))
        if kinds == {bool} or path in ("@first", "@last"):
            return _section("if", path, ["True"], ["False"])
        if note := printing_note(self.shapes, node):
            self.note(note)
        if bool in kinds:
            self.note(tr("“{name}” is printed as JavaScript does: True becomes true.", name=dotted_name(node)))
        return [Tag(f"json {path}" if kinds & {list, dict} else path, prints=True)]

    def _branch(self, test: nodes.Node, body: Tokens, other: Tokens) -> Tokens:
        match test:
            case nodes.Test() if test.name == NOT_BLANK:
                path = self._path(test.node)
                return _section("if", path, body, other) if self.shapes.kinds(test.node) <= {str} else body
            case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne" as sign, expr=nodes.Const(value=value))]):
                is_plain = type(value) is int or (isinstance(value, str) and not re.search(r'[\\"\x00-\x1f]', value))
                if is_plain and self.shapes.kinds(test.expr) <= {str, int}:
                    arguments = f"{self._path(test.expr)} {json.dumps(value, ensure_ascii=False)}"
                    return _section("ifEquals" if sign == "eq" else "unlessEquals", arguments, body, other)
        path = self._path(test)
        if dict in self.shapes.kinds(test):
            self.note(tr("An empty object in “{name}” counts as true.", name=path))
        return _section("if", path, body, other) if body else _section("unless", path, other, ())

    def _path(self, node: nodes.Node) -> str:
        name, *steps = path_of(node) or ("",)
        if name == "loop" and self.shapes.items:
            if len(steps) == 1 and steps[0] in _LOOP_FIELDS:
                return _LOOP_FIELDS[str(steps[0])]
            raise InexpressibleError(node)
        is_of_text = isinstance(node, nodes.Getitem) and str in self.shapes.kinds(node.node)
        if not name or is_of_text or any(re.search(r"[]\[\\]|^$|^this$", str(step)) for step in (name, *steps)):
            raise InexpressibleError(node)
        is_global = name not in self.shapes.items and bool(self.shapes.items or _RESERVED.fullmatch(str(name)))
        return "@root." * is_global + ".".join(map(_segment, (name, *steps)))


def _segment(step: str | int) -> str:
    is_plain = isinstance(step, str) and step.isidentifier() and not _RESERVED.fullmatch(step)
    return str(step) if is_plain else f"[{step}]"


def _as_text(node: nodes.Expr) -> nodes.Node:
    return nodes.TemplateData(str(node.value)) if isinstance(node, nodes.Const) else node


def _section(helper: str, arguments: str, body: Tokens, other: Tokens) -> Tokens:
    return [Tag(f"#{helper} {arguments}"), *body, *([Tag("else"), *other] if other else ()), Tag(f"/{helper}")]
