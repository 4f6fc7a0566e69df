"""promptfoo's `file://` references. Data is read from the configuration's folder; code is not."""

import re
from typing import Any

from workbench.core.errors import FileError, InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import is_data_file, parse_data
from workbench.exchange.imports.draft import Draft

FILE = "file://"
_CODE = re.compile(r"\.(?:py|[cm]?[jt]s|rb|go|sh)(?::[\w.]+)?$")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def file_names(draft: Draft, reference: str) -> list[str]:
    """A reference may be a pattern."""
    name = reference.removeprefix(FILE).strip()
    if _CODE.search(name) or name.startswith("exec:"):
        raise FileError(tr("{name} is code, which is not run.", name=name))
    if remote := re.match(r"(\w+)://", name):
        raise FileError(tr("What is at an address ({scheme}) is not fetched.", scheme=remote[1]))
    if "*" not in name or draft.folder is None or ".." in name or re.match(r"[/\\]|\w:", name):
        return [name]
    try:
        paths = sorted(path for path in draft.folder.glob(name) if path.is_file())
    except (ValueError, OSError):
        paths = []
    return [path.relative_to(draft.folder).as_posix() for path in paths] or [name]


def file_value(draft: Draft, reference: str) -> Any:
    name, *others = file_names(draft, reference)
    if others:
        raise FileError(tr("{name} stands for several files, where one value is needed.", name=reference))
    if name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp")):
        return name  # the message that shows it has it copied
    text = draft.companion_text(name)
    return parse_data(text, name) if is_data_file(name) else text.strip()


def with_files(draft: Draft, value: Any) -> Any:
    """With each reference replaced by its file's content, or by null and a note."""
    if isinstance(value, dict):
        return {name: with_files(draft, item) for name, item in value.items()}
    if isinstance(value, list):
        return [with_files(draft, item) for item in value]
    try:
        return file_value(draft, value) if is_reference(value) else value
    except InputError as error:
        draft.drop(tr("A file that it names is left out: {cause}", cause=error.message))
        return None
