"""What lint reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from workbench.core.i18n import tr
from workbench.core.layers import Layer, layer_title
from workbench.core.phrases import clauses, sentences
from workbench.project.schema import MAIN_VARIANT, Project
from workbench.project.silences import Rule


@dataclass(frozen=True, slots=True)
class Fix:
    label: str
    apply: Callable[[Project], Project]  # to the project as it is stored, whichever variant was linted
    automatic: bool = False  # it neither guesses nor deletes data, so it needs no look


@dataclass(frozen=True, slots=True)
class Location:
    layer: Layer | None = None
    block: str | None = None  # the block's key
    index: int | None = None  # among the layer's blocks, from 0
    label: str = ""  # tells the block from others in its layer
    line: int | None = None
    example: int | None = None  # from 1
    side: Literal["input", "output"] = "input"  # of the example
    characters: tuple[int, int] | None = None  # in the block's text

    def __str__(self) -> str:
        line = self.line and tr("line {line}", line=self.line)
        example = self.example and tr("example {number}", number=self.example)
        return clauses(layer_title(self.layer) if self.layer else "", self.label, example or line or "")


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule | Literal["render-error"]
    message: str
    location: Location = Location()
    variable: str | None = None
    fix: Fix | None = None
    is_error: bool = False  # the prompt cannot be sent, so it cannot be silenced either
    variant: str = MAIN_VARIANT

    @property
    def place(self) -> str:
        return str(self.location) or (tr("Variables") if self.variable else tr("Project"))

    def as_json(self) -> dict[str, Any]:
        location = self.location
        return {
            "rule": self.rule,
            "severity": "error" if self.is_error else "warning",
            "message": self.message,
            "variant": self.variant,
            "layer": location.layer,
            "index": location.index,
            "line": location.line,
            "example": location.example,
            "variable": self.variable,
            "fix": self.fix and {"label": self.fix.label, "automatic": self.fix.automatic},
        }


def and_more(message: str, more: int) -> str:
    return sentences(message, tr("(+{n} more)", n=more)) if more else message


def quoted(text: str) -> str:
    """Short and on one line, for a message."""
    shown = repr(text[:40])[1:-1]
    return f"“{shown}…”" if len(text) > 40 else f"“{shown}”"
