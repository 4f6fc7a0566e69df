"""What a check is given, and what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

from workbench.core.answer import Answer

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Mark:
    """One check's result. It is `noted` where it only compares two columns, which neither passes nor fails a cell."""

    check: str  # its name, or else its type
    status: Literal["passed", "failed", "error", "noted"]
    reason: str = ""
    by_judge: bool = False
    preference: Literal[-1, 0, 1] | None = None  # 1 if the judge preferred this answer to the baseline's
    labels: tuple[str, str] | None = None  # expected and given, from a check that compares short labels


@dataclass(frozen=True, slots=True)
class Subject:
    answer: Answer
    values: Mapping[str, Any]  # the case's, over the project's
    question: str  # what the model was asked, as plain text


class CheckError(Exception):
    """The check could not be made, which says nothing about the answer."""


class NotYetError(Exception):
    """The check needs a call, a download or consent, and this pass may not get it."""


class Ask(Protocol):
    """Asks a judge, or raises `CheckError` or `NotYetError`. A reply is cached only if `read` accepts it."""

    async def __call__(self, model: str, system: str, user: str, read: Callable[[str], T]) -> T: ...
