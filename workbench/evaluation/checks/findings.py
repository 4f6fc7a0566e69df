"""What the test behind a check is given, and what it finds before negation is applied."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from workbench.core.answer import Answer
from workbench.core.jsontext import as_text
from workbench.core.phrases import shortened
from workbench.evaluation.checks.marks import Ask, Subject

_LONGEST_QUOTE = 60


class Trial(NamedTuple):
    text: str  # the answer's, or the part that was extracted
    subject: Subject
    ask: Ask
    offline: bool
    rival: Answer | None


class Finding(NamedTuple):
    """The reason says what was seen. Where the test holds, only a negated check shows it."""

    holds: bool
    reason: str
    labels: tuple[str, str] | None = None
    preference: Literal[-1, 0, 1] | None = None


class UnfitError(Exception):
    """The answer lacks what the check looks at, so it fails whether or not the check is negated."""


Test = Callable[[Trial], Finding | Awaitable[Finding]]


def clipped(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """One short line."""
    return shortened(text, longest).replace("\r", "").replace("\n", "↵")


def quoted(text: str) -> str:
    return f"“{clipped(text)}”"


def shown(value: Any) -> str:
    return quoted(value) if isinstance(value, str) else clipped(as_text(value))
