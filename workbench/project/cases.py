"""A project's cases: typed into it, or linked from a file."""

from typing import Any

from workbench.project.base import Node

StoredCase = dict[str, Any]


class CaseFile(Node):
    file: str
    map: dict[str, str] = {}
    more: list[StoredCase] = []


StoredCases = str | CaseFile | list[StoredCase]
