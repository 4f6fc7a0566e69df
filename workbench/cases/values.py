"""The kind of a case's value, and the identity that its values give it."""

import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, parse_json, parse_number
from workbench.core.phrases import appended
from workbench.project.cases import fold, read_yes_no

_folded = lru_cache(maxsize=1024)(fold)


def like_sample(name: str, text: str, sample: Any) -> Any:
    """Text takes the kind of the project's own value, so that "false" is not true. `007` is no number."""
    if isinstance(sample, bool):
        return read_yes_no(text, name)
    if isinstance(sample, int | float):
        return exact_number(text)
    if not isinstance(sample, list | dict):
        return text
    try:
        value = parse_json(text, deepest=VALUE_DEPTH) if text.strip() else type(sample)()
    except InputError as error:
        cause = appended(error.message)
    else:
        if isinstance(value, list | dict):
            return value
        cause = ""
    raise InputError(tr("“{name}” is a list or an object in the project, so write it as JSON.", name=name) + cause)


def exact_number(text: str) -> int | float | str:
    """The number that prints as `text`, or else the text."""
    try:
        number = parse_number(text)
    except ValueError:  # also for more digits than Python converts
        return text
    return number if str(number) == text else text


def identity(values: Mapping[str, Any]) -> str:
    """The same in every format: 7 is "7", and an empty cell is a missing one."""
    fields = sorted([_folded(name), _plain(value)] for name, value in values.items() if value != "")
    return hashlib.blake2b(json.dumps(fields).encode(), digest_size=8).hexdigest()


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
