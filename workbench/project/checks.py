"""The checks of a project or a case."""

from typing import Any

from workbench.project.base import Node


class Check(Node):
    type: str
    value: Any = None
