"""The formats, and the one way to an export."""

import keyword
import re
import sys
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.suggest import nearest_or_all

if TYPE_CHECKING:
    from workbench.evaluation.job import Bench
    from workbench.exchange.exports.outline import Order
    from workbench.exchange.exports.result import Export


class Format(NamedTuple):
    """Its module has `write(outline: Outline) -> Export`, and tells `outline.drop` what it cannot carry."""

    english_title: str
    module: str
    suffix: str
    language: str  # for highlighting, as Pygments names it
    has_test: bool = False
    leaves_cases: bool = False  # it takes the project's place, but has none for cases and checks

    @property
    def title(self) -> str:
        """The others are names of products."""
        return {"Messages": tr("Messages"), "Batch": tr("Batch")}.get(self.english_title, self.english_title)


FORMATS = {
    "python": Format("Python", "python", ".py", "python", has_test=True),
    "typescript": Format("TypeScript", "typescript", ".ts", "typescript", has_test=True),
    "curl": Format("curl", "curl", ".sh", "bash"),
    "messages": Format("Messages", "messages", ".messages.json", "json"),
    "batch": Format("Batch", "batch", ".jsonl", "json"),
    "deskllm": Format("DeskLLM", "deskllm", ".deskllm.json", "json", leaves_cases=True),
    "langchain": Format("LangChain", "langchain", ".langchain.json", "json", leaves_cases=True),
    "promptfoo": Format("promptfoo", "promptfoo", ".promptfoo.yaml", "yaml"),
    "prompty": Format("Prompty", "prompty", ".prompty", "jinja", leaves_cases=True),
    "dotprompt": Format("Dotprompt", "dotprompt", ".prompt", "handlebars", leaves_cases=True),
    "langfuse": Format("Langfuse", "langfuse", ".langfuse.json", "json", leaves_cases=True),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(tr("“{name}” is not an export format.", name=name) + nearest_or_all(name, FORMATS))
    return FORMATS[name]


def file_name(stem: str, format_name: str) -> str:
    if format_name == "python":  # so that it can be imported
        stem = re.sub(r"^(?=\d)", "prompt_", re.sub(r"\W+", "_", stem))
        stem += "_prompt" * is_taken_by_python(stem)
    return stem + format_named(format_name).suffix


def is_taken_by_python(module: str) -> bool:
    """A file called email.py would stand in for the package that its own imports need."""
    return module in sys.stdlib_module_names or keyword.iskeyword(module)


def export(name: str, order: "Order", bench: "Bench") -> "Export":
    """Blocks, sends nothing and reads no key. Raises `InputError`."""
    from workbench.exchange.exports.left_behind import left_behind
    from workbench.exchange.exports.outline import Outline

    chosen = format_named(name)
    if order.with_test and not chosen.has_test:
        raise InputError(tr("Only the Python and TypeScript exports come with a test."))
    outline = Outline(order, bench, chosen.title)
    written: Export = import_module(f"{__package__}.{chosen.module}").write(outline)
    return replace(written, dropped=(*left_behind(outline, chosen.leaves_cases), *outline.dropped))
