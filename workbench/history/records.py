"""What goes into the history, and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from workbench.core.chunks import Chunk, FinishReason
from workbench.core.errors import FileError
from workbench.project.schema import ModelEntry, Project

TimedChunk = tuple[float, Chunk]  # seconds since the call began
SortKey = Literal["time", "project", "model", "answer", "tokens", "cost"]


class HistoryError(FileError):
    """The database cannot be used."""


@dataclass(frozen=True, slots=True)
class Version:
    """The prompt that a call was made from."""

    project: Project  # with the column's variant applied
    entry: ModelEntry
    given: Mapping[str, Any]  # values that override the project's


@dataclass(frozen=True, slots=True)
class Asked:
    """All that is known of a call before it is sent. Headers are left out, as they hold the key."""

    version: Version
    url: str
    body: Mapping[str, Any]
    fingerprint: str
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Summary:
    """A run as a list shows it."""

    number: int  # rises with time, and is never used again
    id: str
    started: float
    project_name: str
    project_path: str | None
    starred: bool
    note: str
    model: str
    variant: str | None
    version: str  # the same for runs whose rendered prompt and parameters were the same
    finish: FinishReason | None  # None while it runs, and after its process was killed
    excerpt: str
    input_tokens: int | None
    output_tokens: int | None
    dollars: float | None


@dataclass(frozen=True, slots=True)
class StoredCall:
    asked: Asked
    chunks: tuple[TimedChunk, ...]


@dataclass(frozen=True, slots=True)
class StoredRun:
    summary: Summary
    calls: tuple[StoredCall, ...]


@dataclass(frozen=True, slots=True)
class Owner:
    """Tells a project's runs from the others. Any one match is enough."""

    id: str | None
    path: Path | None
    runs: tuple[str, ...] = ()  # for those made while it had neither an id nor a file


@dataclass(frozen=True, slots=True)
class Search:
    words: str = ""
    owner: Owner | None = None
    starred_only: bool = False
    sort_by: SortKey = "time"
    descending: bool = True


@dataclass(frozen=True, slots=True)
class Totals:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0
    unpriced_calls: int = 0  # those that a model answered at an unknown cost, which `dollars` lacks
