"""What keeps a prompt from being sent, and what would mend it."""

from dataclasses import dataclass

from workbench.core.i18n import tr
from workbench.core.layers import Layer, layer_title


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
        place = ", ".join(filter(None, [self.layer and layer_title(self.layer), self.block_label, line]))
        return f"{place}: {self.message}" if place else self.message
