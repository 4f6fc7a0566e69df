"""What all parts of a project have in common."""

import secrets
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PrivateAttr


def new_id() -> str:
    return secrets.token_hex(3)


def is_lines(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(line, str) for line in value)


# Text that a file may give as a list of lines.
Lines = Annotated[
    str,
    BeforeValidator(
        lambda value: "\n".join(value) if is_lines(value) or value == [] else value,
        json_schema_input_type=str | list[str],
    ),
]


class Node(BaseModel):
    """Immutable, so that an edit shares all that it leaves alone. Unknown fields are kept."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


class Keyed(Node):
    """Has an identity in memory, which survives edits, whether or not the file gives it one."""

    _key: str = PrivateAttr(default_factory=new_id)

    @property
    def key(self) -> str:
        return self._key

    def with_key(self, key: str) -> Self:
        copy = self.model_copy()
        copy._key = key
        return copy
