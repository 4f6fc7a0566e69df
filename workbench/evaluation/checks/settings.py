"""One check's settings, rendered for one case."""

import ast
import csv
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.core.encodings import read_project_text
from workbench.core.errors import InputError
from workbench.core.files import file_stamp, path_inside
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text, parse_json
from workbench.core.suggest import did_you_mean
from workbench.evaluation.checks.extraction import read_number
from workbench.evaluation.checks.findings import quoted
from workbench.evaluation.checks.runtime import CheckRuntime
from workbench.project.checks import DEFAULT_THRESHOLDS, Check
from workbench.rendering.templates import Templates

_ONE_VARIABLE = re.compile(r"\{\{\s*(?!(?:[Tt]rue|[Ff]alse|[Nn]one)\b)([^\W\d]\w*)\s*\}\}")
_LONGEST_LITERAL = 100_000


@dataclass(slots=True)
class Settings:
    check: Check
    values: Mapping[str, Any]
    runtime: CheckRuntime
    folder: Path
    templates: Templates
    judge: str

    def rendered(self, setting: Any) -> Any:
        """Renders each text in it once. A template that is just one variable gives the value as it is."""
        if self.check.engine == "static":
            return setting
        if isinstance(setting, list):
            return [self.rendered(item) for item in setting]
        if isinstance(setting, dict):
            return {key: self.rendered(item) for key, item in setting.items()}
        if not isinstance(setting, str):
            return setting
        if (alone := _ONE_VARIABLE.fullmatch(setting)) and self.values.get(alone[1]) is not None:
            return self.values[alone[1]]
        known = {name: value for name, value in self.values.items() if value is not None}
        outcome = self.templates.render("jinja2", setting, known, self.folder)
        for fault in outcome["faults"]:
            raise InputError(fault["message"] + (did_you_mean(fault["missing"], known) if "missing" in fault else ""))
        return "".join(piece.text or "" for piece in outcome["pieces"] or ())

    def text(self, field: str = "value") -> str:
        """Never blank, unless it was written so: an empty cell would be found in every answer."""
        setting = getattr(self.check, field)
        text = as_text(self.rendered(setting))
        if not text.strip() and text != setting:
            raise self.empty(field)
        return text

    def expected(self) -> Any:
        """A value to be equal to. An answer may be expected to be empty, but nearly any differs from an empty cell."""
        value = self.rendered(self.check.value)
        if self.check.negated and isinstance(value, str) and not value.strip() and value != self.check.value:
            raise self.empty("value")
        return value

    def texts(self) -> list[str]:
        setting = self.check.value
        value = self.rendered(setting)
        items = value if isinstance(value, list) else _split(value) if isinstance(value, str) else [value]
        written = setting if isinstance(setting, list) else ()
        texts = [as_text(item) for item in items if item is not None]
        texts = [text for text in texts if text.strip() or text in written]
        if not texts:
            raise self.empty("value")
        return texts

    def number_and_tolerance(self) -> tuple[Decimal, Decimal]:
        written = self.text().strip()
        number, tolerance = read_number(written), read_number(str(self.check.tolerance or 0))
        if number is None or tolerance is None:
            raise InputError(tr("{text} is not a number. Write it like 12 or 0.5.", text=quoted(written)))
        return number, tolerance

    @property
    def threshold(self) -> float:
        return DEFAULT_THRESHOLDS[self.check.type] if self.check.threshold is None else self.check.threshold

    def schema(self) -> str:
        """One written as an object is no template, as its patterns and descriptions are full of braces."""
        if self.check.file:
            return self.file()
        return self.text() if isinstance(self.check.value, str) else as_text(self.check.value)

    def file(self) -> str:
        name = self.text("file")
        return _read(self.folder, name, file_stamp(path_inside(self.folder, name)))

    def empty(self, field: str) -> InputError:
        return InputError(tr("Its “{field}” is empty, so it would prove nothing.", field=field))


@lru_cache(maxsize=16)
def _read(folder: Path, name: str, _stamp: object) -> str:
    return read_project_text(folder, name).text


def _split(cell: str) -> list[Any]:
    """A list as a spreadsheet's cell holds one: in brackets, one item a line, or with commas."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]") and len(cell) < _LONGEST_LITERAL:
        with suppress(InputError):
            return list(parse_json(cell))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):  # as pandas writes it
            items = ast.literal_eval(cell)
            if all(isinstance(item, str | int | float) for item in items):
                return list(items)
    if len(lines := cell.splitlines()) != 1:
        return [line.strip() for line in lines]
    try:
        return [item.strip() for item in next(csv.reader(lines, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(tr("Its “value” cannot be read as a list: {cause}.", cause=error)) from None
