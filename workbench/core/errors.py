"""Every failure that is shown to a user.

WorkbenchError
├── InputError            nothing was sent
│   ├── FileError
│   ├── ProjectError
│   └── PromptError
└── ProviderError         a call failed
    └── ContextTooLargeError
"""

from typing import Any, Literal

FailureKind = Literal[
    "auth",
    "model_not_found",
    "context_too_large",
    "rate_limit",
    "quota",
    "overloaded",
    "bad_request",
    "timeout",
    "network",
    "proxy",
    "stream_error",
]


class WorkbenchError(Exception):
    kind: str

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "message": self.message}


class InputError(WorkbenchError, ValueError):
    kind = "bad_input"


class FileError(InputError):
    """A file could not be read or written."""


class ProjectError(InputError):
    """A project's content is not valid."""


class PromptError(InputError):
    """A prompt has errors, such as a variable without a value."""


class ProviderError(WorkbenchError):
    def __init__(
        self,
        kind: FailureKind,
        message: str,
        *,
        passing: bool = False,
        retry_after: float | None = None,
        refused: str | None = None,
    ) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind
        self.passing = passing  # the same request may succeed later
        self.retry_after = retry_after
        self.refused = refused  # "prefix", or our name for the parameter that the server would not take

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | ({"refused": self.refused} if self.refused else {})


class ContextTooLargeError(ProviderError):
    def __init__(self, message: str, *, current_size: int | None, target_size: int | None, model_name: str) -> None:
        super().__init__("context_too_large", message)
        self.current_size = current_size
        self.target_size = target_size
        self.model_name = model_name

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "current_size": self.current_size, "target_size": self.target_size}
