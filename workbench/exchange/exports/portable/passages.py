"""Joins blocks into one template, in which a blank block vanishes together with its separator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from jinja2 import nodes
from jinja2.nodes import Expr

from workbench.exchange.exports.logic import Nodes, Template
from workbench.exchange.exports.portable.shapes import path_of
from workbench.rendering.prompt import SEPARATOR

CAPTURED = "_block"  # how the name of a variable starts that holds a block's text
NOT_BLANK = "not blank"  # a test that only exports write, and each language says in its own way


@dataclass(frozen=True, slots=True)
class Block:
    template: Template
    nodes: Nodes  # which may be frozen
    condition: Expr | None = None  # without one, it is always there
    setup: Nodes = ()


@dataclass(frozen=True, slots=True)
class Passage:
    """Neighbouring blocks of one message."""

    blocks: Sequence[Block]

    @property
    def setup(self) -> Nodes:
        """It prints nothing, and must come before the condition and the text."""
        return [node for block in self.blocks for node in block.setup]

    @property
    def condition(self) -> Expr | None:
        return _any_of(self.blocks)

    @property
    def nodes(self) -> Nodes:
        if len(self.blocks) == 1:
            return self.blocks[0].nodes
        separator = nodes.TemplateData(SEPARATOR)
        firm = next((at for at, block in enumerate(self.blocks) if block.condition is None), None)
        found: list[nodes.Node] = []
        for at, block in enumerate(self.blocks):
            if firm is None:
                body = [*(_when(_any_of(self.blocks[:at]), [separator]) if at else ()), *block.nodes]
            else:
                body = [*[separator] * (at > firm), *block.nodes, *[separator] * (at < firm)]
            found += _when(block.condition, body)
        return found


def may_be_blank(found: Nodes) -> bool:
    return _presence(found) is not True


def is_always_blank(found: Nodes) -> bool:
    return _presence(found) is False


def conditioned(block: Block) -> Block | None:
    """With the condition that it is not blank. None if only its rendered text could tell."""
    presence = _presence(block.nodes)
    if presence is None:
        return None
    return replace(block, condition=presence) if isinstance(presence, Expr) else block


def captured(block: Block, name: str) -> Block:
    """Its text is first set as a variable, which also keeps what it defines from the other blocks."""
    text = nodes.Name(name, "load")
    setup = [nodes.AssignBlock(nodes.Name(name, "store"), None, list(block.nodes))]
    return Block(block.template, [text], _not_blank(text) if may_be_blank(block.nodes) else None, setup)


def _presence(found: Nodes) -> Expr | bool | None:
    each = [_presence_of(node) for node in found]
    if any(one is True for one in each):
        return True
    if any(one is None for one in each):
        return None
    tests = [one for one in each if isinstance(one, Expr)]
    return reduce(nodes.Or, tests) if tests else False


def _presence_of(node: nodes.Node) -> Expr | bool | None:
    match node:
        case nodes.TemplateData():
            return bool(node.data.strip())
        case Expr():
            return _not_blank(node)
        case nodes.If(test=Expr() as test):
            body, other = _presence(node.body), _presence(node.else_)
            if body is True and other is True:
                return True
            if other is False:
                return test if body is True else nodes.And(test, body) if isinstance(body, Expr) else body
        case nodes.For(iter=Expr() as items, test=None, else_=[]) if path_of(items):
            return items if _presence(node.body) is True else None
    return None


def _not_blank(node: Expr) -> Expr:
    return nodes.Test(node, NOT_BLANK, [], [], None, None)


def _any_of(blocks: Sequence[Block]) -> Expr | None:
    tests = [block.condition for block in blocks if block.condition is not None]
    return reduce(nodes.Or, tests) if len(tests) == len(blocks) else None


def _when(test: Expr | None, body: Nodes) -> Nodes:
    if test is None:
        return body
    # A block that is one `if` need not be asked twice.
    inner = ([*node.body] if isinstance(node, nodes.If) and node.test is test else [node] for node in body)
    return [nodes.If(test, [node for each in inner for node in each], [], [])]
