"""The wire formats that a connection can speak, by name."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.connections.connection import Connection


def protocol_names() -> list[str]:
    return ["openai-chat"]


def chat_url(connection: "Connection") -> str:
    """Where its requests go, to show beside its settings."""
    return connection.url("chat/completions")
