"""The errors that the API raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from workbench.api.records import Answer, public
from workbench.core import errors as internal
from workbench.core.answer import Failure


@public
class WorkbenchError(Exception):
    """Every failure of the workbench. `kind` says which, as on the command line."""

    kind: str

    def __reduce__(self) -> tuple[Any, ...]:
        # The usual way calls the class with `args` alone, which the subclasses refuse.
        return type(self).__new__, (type(self), *self.args), vars(self)


@public
class InputError(WorkbenchError, ValueError):
    """The project, a value, a parameter or a tool cannot be used. Nothing was sent."""

    kind = "bad_input"


@public
class ProviderError(WorkbenchError):
    """A call failed. `answer` has all that came before: text, tool calls and usage."""

    def __init__(self, message: str, *, kind: str, answer: Answer) -> None:
        super().__init__(message)
        self.kind, self.answer = kind, answer


@public
class ContextTooLargeError(ProviderError):
    """The prompt does not fit, even when shortened. The sizes are in tokens, or None if nobody told them."""

    def __init__(
        self, message: str, *, current_size: int | None, target_size: int | None, model_name: str, answer: Answer
    ) -> None:
        super().__init__(message, kind="context_too_large", answer=answer)
        self.current_size, self.target_size, self.model_name = current_size, target_size, model_name


def error_of(failure: Failure, answer: Answer) -> ProviderError:
    if failure.kind != "context_too_large":
        return ProviderError(failure.message, kind=failure.kind, answer=answer)
    facts = failure.model_extra or {}
    return ContextTooLargeError(
        failure.message,
        current_size=facts.get("current_size"),
        target_size=facts.get("target_size"),
        model_name=facts.get("model_name", answer.model),
        answer=answer,
    )


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Stands around all that is done before a call, so that no internal error gets out."""
    try:
        yield
    except internal.WorkbenchError as error:
        raise InputError(error.message) from None
