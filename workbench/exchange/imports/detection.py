"""Tells a text's format: by its content, and where that leaves a doubt, by the file's name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.core.jsontext import parse_json
from workbench.exchange.imports.documents import Headed
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.request import read_messages, read_request
from workbench.exchange.imports.text import read_text


class Found(NamedTuple):
    format: str
    read: Callable[[Any, Draft], None]
    document: Any


def detect(text: str, file_name: str, source: str) -> Found:
    if not text.lstrip().startswith(("[", "{")):
        return Found("text", read_text, Headed({}, text))
    data = parse_json(text)
    return Found("messages", read_messages, data) if isinstance(data, list) else Found("request", read_request, data)
