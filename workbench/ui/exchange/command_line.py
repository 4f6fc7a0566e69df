"""The commands that the export dialog offers: one writes what it shows, and one runs what was saved."""

import ast
import json
import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from workbench.core.i18n import tr
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import file_name
from workbench.exchange.exports.result import Export
from workbench.project.edits import model_entry
from workbench.project.schema import ModelEntry
from workbench.ui.projects.document import Document

_LONGEST_SAMPLE = 200
_REQUIRED_MEMBER = re.compile(r'^  ("[^"]+"|[^\s?:]+):', re.MULTILINE)


def settings_of(entry: ModelEntry) -> str:
    """Equal for columns that differ in nothing but their variant."""
    return repr((entry.model, sorted(entry.params.given().items()), entry.mode, entry.prefix, entry.own_stops))


def usual_name(document: Document, format_name: str) -> str:
    return file_name(document.path.stem if document.path else document.file_stem, format_name)


def command_for(document: Document, format_name: str, order: Order, out: Path | None) -> str:
    """Its paths start at the project's folder, so that it also works in another checkout."""
    project = document.path.resolve().name if document.path else f"{document.file_stem}.json"
    target = _seen_from(document.folder, out) if out and document.path else str(out or order.file_name)
    words = ["workbench", "export", f"./{project}" if project.startswith("-") else project]
    words += ["--to", format_name, "--out", target]
    if order.entry.model != document.stored.columns()[0].model:
        words += ["--model", order.entry.model]
    if order.entry.variant_name != _column_by_name(order).variant_name:
        words += ["--variant", order.entry.variant_name]
    words += ["--locale", order.project.locale or ""] if order.project.locale or document.stored.locale else []
    words += ["--freeze"] * order.freeze + ["--with-test"] * order.with_test
    return _joined(words)


def command_to_try(format_name: str, made: Export, path: Path, samples: Mapping[str, Any]) -> str:
    """Empty for a format that is no program."""
    if format_name == "curl":
        return _joined(["sh", str(path)])
    if format_name == "python" and path.suffix == ".py" and path.stem.isidentifier():
        words = _python_trial(made.text, path, samples)
    elif format_name == "typescript" and path.suffix in (".ts", ".mts"):
        words = _node_trial(made.text, path, samples)
    else:
        return ""
    return f"{_joined(['cd', str(path.parent)])} && {_joined(words)}"


def _python_trial(module: str, path: Path, samples: Mapping[str, Any]) -> list[str]:
    values = ", ".join(f"{name}={_written(samples.get(name))}" for name in _required_names(module))
    code = f"from {path.stem} import complete; print(complete({values}))"
    return ["python" if os.name == "nt" else "python3", "-c", code]


def _node_trial(module: str, path: Path, samples: Mapping[str, Any]) -> list[str]:
    members = module.partition("\nexport interface Variables {")[2].partition("\n}")[0]
    names = (json.loads(key) if key.startswith('"') else key for key in _REQUIRED_MEMBER.findall(members))
    values = json.dumps({name: _sample(samples.get(name)) for name in names}, ensure_ascii=False)
    code = f'import("./{quote(path.name)}").then((prompt) => prompt.complete({values})).then(console.log)'
    return ["node", "-e", code]


def _required_names(module: str) -> list[str]:
    functions = (node for node in ast.parse(module).body if isinstance(node, ast.FunctionDef))
    takes = next(function.args for function in functions if function.name == "complete")
    return [each.arg for each, default in zip(takes.kwonlyargs, takes.kw_defaults, strict=True) if default is None]


def _written(sample: Any) -> str:
    """A text is in double quotes, which a POSIX shell's single ones hold without escapes."""
    value = _sample(sample)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _sample(value: Any) -> Any:
    return (value or "Hello")[:_LONGEST_SAMPLE] if value is None or isinstance(value, str) else value


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def why_command_differs(document: Document, order: Order) -> str:
    """Empty if the command would write the same bytes."""
    if settings_of(order.entry) != settings_of(_column_by_name(order)):
        return tr("This command would take the settings of the first column that has this model, not of this one.")
    if document.path is None or document.is_edited:
        return tr("This command reads the project's file, so save the project first.")
    return ""


def _column_by_name(order: Order) -> ModelEntry:
    """The one that `--model` finds."""
    named = (each for each in order.project.columns() if each.model == order.entry.model)
    return next(named, None) or model_entry(order.entry.model)


def _seen_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix()
    except ValueError:  # on another drive
        return str(path)
