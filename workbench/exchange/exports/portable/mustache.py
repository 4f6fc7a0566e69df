"""Writes a template as LangChain's Mustache, which has fields and conditions. Its loops skip empty items."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, pairwise

from jinja2 import nodes

from workbench.core.i18n import tr
from workbench.exchange.exports.logic import InexpressibleError, Nodes
from workbench.exchange.exports.portable.passages import NOT_BLANK
from workbench.exchange.exports.portable.shapes import Shapes, null_note, path_of
from workbench.exchange.exports.portable.tags import Tag, Tokens, branched, merged, with_lines_kept

_FIRST_ODD_BRACKET = 0x27E6


@dataclass(frozen=True, slots=True)
class Mustache:
    shapes: Shapes
    note: Callable[[str], None]

    def text(self, found: Nodes) -> str:
        tokens = merged(self._tokens(found))
        literals = "".join(token for token in tokens if isinstance(token, str))
        opening, closing = "{{", "}}"
        if "{{" in literals or any(isinstance(one, str) and one[-1] == "{" for one, _ in pairwise(tokens)):
            # There is no escape, but the delimiters can be changed.
            code = next(code for code in count(_FIRST_ODD_BRACKET, 2) if chr(code) not in literals)
            opening, closing = chr(code), chr(code + 1)
        head = "" if opening == "{{" else f"{{{{={opening} {closing}=}}}}\n"
        pieces = (
            each if isinstance(each, str) else opening + each.content + closing for each in with_lines_kept(tokens)
        )
        return head + "".join(pieces)

    def _tokens(self, found: Nodes) -> Tokens:
        return [token for node in found for token in self._statement(node)]

    def _statement(self, node: nodes.Node) -> Tokens:
        if isinstance(node, nodes.TemplateData):
            return [node.data]
        if isinstance(node, nodes.If):
            return branched(node.test, self._tokens(node.body), self._tokens(node.else_), self._branch)
        path = self._path(node)
        if self.shapes.may_be_null(node):
            self.note(null_note(node))
        if self.shapes.kinds(node) & {list, dict}:
            self.note(tr("Where “{name}” is an empty list or object, it is printed as nothing.", name=path))
        return [Tag(f"&{path}", prints=True)]

    def _branch(self, test: nodes.Node, body: Tokens, other: Tokens) -> Tokens:
        if isinstance(test, nodes.Test) and test.name == NOT_BLANK:
            test = test.node
            if self._path(test) and not self.shapes.kinds(test) <= {str}:
                return body
        elif not self.shapes.kinds(test):
            note = tr("“{name}” has no sample. If it is a list, the text that depends on it repeats for each item.")
            self.note(note.format(name=self._path(test)))
        path = self._path(test)
        # A section would loop over a list, and take an object's fields for variables.
        if self.shapes.kinds(test) & {list, dict}:
            raise InexpressibleError(test)
        sections = (("#", body), ("^", other))
        return [token for sign, part in sections if part for token in (Tag(sign + path), *part, Tag(f"/{path}"))]

    def _path(self, node: nodes.Node) -> str:
        steps = path_of(node)
        is_of_text = isinstance(node, nodes.Getitem) and str in self.shapes.kinds(node.node)
        if not steps or is_of_text or not all(isinstance(step, int) or step.isidentifier() for step in steps):
            raise InexpressibleError(node)
        return ".".join(map(str, steps))
