"""Asks a server for the vectors of texts."""

import json
import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.protocols import side_url
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.params import DEFAULT_TIMEOUT
from workbench.providers.base import Request
from workbench.providers.failures import unreadable
from workbench.providers.reading import MISSHAPEN

_PROTOCOLS = ("openai-chat", "openai-responses", "openai-completions", "ollama", "gemini")


def require_embeddings(connection: Connection) -> None:
    if connection.wire not in _PROTOCOLS:
        message = tr(
            "{title} gives no embeddings over the protocol “{protocol}”. "
            "Choose “local”, or a model of an OpenAI-compatible server, Ollama or Gemini."
        )
        raise InputError(message.format(title=connection.title, protocol=connection.wire))


def embedding_request(connection: Connection, model: str, texts: Sequence[str]) -> Request:
    texts = [text or " " for text in texts]  # an empty one would fail the whole batch
    body: dict[str, Any] = {"model": model, "input": texts}
    path = "api/embed" if connection.wire == "ollama" else "embeddings"
    if connection.wire == "gemini":
        name = model.removeprefix("models/")
        path = f"models/{quote(name, safe='', errors='replace')}:batchEmbedContents"
        body = {"requests": [{"model": f"models/{name}", "content": {"parts": [{"text": text}]}} for text in texts]}
    return Request(side_url(connection, path), body, DEFAULT_TIMEOUT, model=model, streams=False)


def read_vectors(text: str, access: Access, expected: int) -> list[list[float]]:
    """In the order of the texts, and of length 1."""
    try:
        vectors = [_unit(row) for row in _rows(json.loads(text), access.connection.wire)]
    except (*MISSHAPEN, ZeroDivisionError):
        raise unreadable(text, access) from None
    if len(vectors) != expected or len(set(map(len, vectors))) != 1:
        raise unreadable(text, access)
    return vectors


def _rows(reply: Any, protocol: str) -> Any:
    if protocol == "ollama":
        return reply["embeddings"]
    if protocol == "gemini":
        return [row["values"] for row in reply["embeddings"]]
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index") or 0)]


def _unit(values: Sequence[float]) -> list[float]:
    length = math.hypot(*values)
    if not (values and math.isfinite(length)):
        raise ValueError(length)
    return [value / length for value in values]
