"""What a provider is given and what it does."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.core.chunks import Chunk
from workbench.core.messages import Message
from workbench.core.params import Params
from workbench.core.tools import ToolSpec


@dataclass(frozen=True, slots=True)
class Question:
    """A prompt that is already adapted to its model."""

    connection: Connection
    model: str
    messages: Sequence[Message]
    prefix: str  # to be continued natively
    params: Params
    output_schema: Mapping[str, Any] | None = None
    raw_text: str | None = None  # for raw completion, it stands for the messages and the prefix
    tools: Sequence[ToolSpec] = ()
    may_call: bool = True  # false for the last call of a loop, which must answer

    @property
    def streams(self) -> bool:
        return self.params.stream is not False

    @property
    def offered(self) -> Sequence[ToolSpec]:
        return self.tools if self.may_call else ()


@dataclass(frozen=True, slots=True)
class Request:
    """Exactly what is sent, except for the key."""

    url: str
    body: Mapping[str, Any]
    timeout: float
    notes: tuple[str, ...] = ()  # what the provider adapts
    model: str = ""
    streams: bool = True
    refusable: tuple[str, ...] = ()  # "prefix" and our names of the parameters that the user put into it


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    context_size: int | None = None
    remark: str = ""


class Provider(Protocol):
    def build(self, question: Question) -> Request: ...

    def headers(self, connection: Connection, key: str) -> dict[str, str]: ...

    def context_size(self, model: str) -> int | None:
        """What is known without asking the server."""

    def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        """Ends with `Finish` or raises `ProviderError`."""

    async def list_models(self, access: Access) -> list[ModelInfo]: ...
