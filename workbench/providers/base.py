"""What a provider is given and what it does."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from workbench.connections.connection import Access, Connection
from workbench.core.chunks import Chunk
from workbench.core.messages import Message
from workbench.core.params import Params


@dataclass(frozen=True, slots=True)
class Question:
    """A prompt that is already adapted to its model."""

    connection: Connection
    model: str
    messages: Sequence[Message]
    prefix: str  # to be continued natively
    params: Params


@dataclass(frozen=True, slots=True)
class Request:
    """Exactly what is sent, except for the key."""

    url: str
    body: Mapping[str, Any]
    timeout: float
    notes: tuple[str, ...] = ()  # what the provider adapts


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    context_size: int | None = None
    remark: str = ""


class Provider(Protocol):
    def build(self, question: Question) -> Request: ...

    def headers(self, key: str) -> dict[str, str]: ...

    def context_size(self, model: str) -> int | None:
        """What is known without asking the server."""

    def stream(self, request: Request, access: Access) -> AsyncGenerator[Chunk, None]:
        """Ends with `Finish` or raises `ProviderError`."""

    async def list_models(self, access: Access) -> list[ModelInfo]: ...
