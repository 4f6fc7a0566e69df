"""The examples that ship with the program."""

from pathlib import Path

from workbench.core.resources import resource_path

LANGUAGES = {"en": "English", "zh": "中文"}
_NAMES = (
    "sql-writer",
    "ticket-router",
    "chat",
    "code-edit",
    "returns-desk",
    "react-arithmetic",
    "desktop-actions",
    "rdf-triples",
)


def example_paths(language: str) -> list[Path]:
    return [resource_path("examples", language, f"{name}.json") for name in _NAMES]


def first_example() -> Path:
    return example_paths("en")[0]
