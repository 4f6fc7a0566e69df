"""The sources of a tool's results, in the window's words."""

from typing import NamedTuple

from workbench.core.i18n import tr


class Words(NamedTuple):
    title: str
    explanation: str


def source_words() -> dict[str, Words]:
    return {
        "mock": Words(tr("Mock"), tr("A template gives the result. Each argument is a variable in it.")),
        "table": Words(tr("Table"), tr("The first row that fits the arguments gives the result.")),
        "ask": Words(tr("Ask me"), tr("You type the result when the model calls it.")),
        "python": Words(tr("Python function"), tr("A function in the project's folder runs, once you allow it.")),
        "mcp": Words(
            tr("MCP server"), tr("A server offers the tools. Without a name, this entry stands for all of them.")
        ),
    }


def builtin_words() -> dict[str, Words]:
    return {
        "calculator": Words(tr("Calculator"), tr("Built in. It does exact arithmetic, and runs no code.")),
        "read_file": Words(tr("Read a file"), tr("Built in. It reads or lists the files on the desk, and no others.")),
        "save_file": Words(tr("Save a file"), tr("Built in. It saves to the desk, and leaves your own files alone.")),
        "terminal": Words(
            tr("Terminal"), tr("Built in. Each command runs in a copy of the desk, once you approve it.")
        ),
    }


def kind_words() -> dict[str, Words]:
    none = Words(tr("None"), tr("The model is told of it, but a call gets an error as its result."))
    return source_words() | builtin_words() | {"": none}
