"""What keeps a prompt from being sent, and what would mend it."""

from dataclasses import dataclass

from workbench.core.i18n import tr
from workbench.core.layers import Layer, layer_title
from workbench.core.phrases import clauses, labelled
from workbench.project.blocks import Block


@dataclass(frozen=True, slots=True)
class Fix:
    """Either new text for the whole block, or a variable to add."""

    label: str
    text: str | None = None
    variable: str | None = None


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    layer: Layer | None = None
    block: str | None = None  # the block's key
    block_label: str = ""  # tells the block from others in its layer
    line: int | None = None
    variable: str | None = None
    fixes: tuple[Fix, ...] = ()

    def __str__(self) -> str:
        line = tr("line {line}", line=self.line) if self.line else ""
        return labelled(clauses(layer_title(self.layer) if self.layer else "", self.block_label, line), self.message)


def block_label(block: Block, index: int, count: int) -> str:
    """What tells it from the others among the `count` blocks of its layer."""
    if block.name:
        return f"“{block.name}”"
    return tr("block {number}", number=index + 1) if count > 1 else ""
