"""Takes in what a program passes: a copy in plain JSON types, which it can no longer change under a running call."""

import math
from collections.abc import Mapping
from enum import Enum
from numbers import Integral
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH
from workbench.project.validation import Place, dotted, findings, unknown_fields

M = TypeVar("M", bound=BaseModel)
Values = Mapping[str, Any] | str | None

_MOST_BITS = 14_000  # Python writes no longer number


def given_values(values: Values) -> dict[str, Any]:
    if isinstance(values, str):
        values = {"input": values}
    if not isinstance(values, Mapping | None):
        message = tr("The values must be a dict of variables, or the text of “input”, not of the type {type}.")
        raise InputError(message.format(type=type(values).__name__))
    return dict(plain(values or {}))


def validated(kind: type[M], data: Mapping[str, Any]) -> M:
    """Unlike a file, code cannot come from a newer version, so a field that is unknown is a mistake."""
    try:
        made = kind.model_validate(plain(data))
    except ValidationError as error:
        raise InputError("\n".join(map(str, findings(error)))) from None
    for finding in unknown_fields(made):
        raise InputError(tr("The field “{name}” is unknown.", name=dotted(finding.place)))
    return made


def plain(value: Any, place: Place = ()) -> Any:
    if len(place) > VALUE_DEPTH:
        message = tr("“{name}” holds itself, or is nested more than {depth} levels deep.")
        raise InputError(message.format(name=place[0], depth=VALUE_DEPTH))
    match value:
        case None | bool():
            return value
        case Enum():
            return plain(value.value, place)
        case str():
            return str.__str__(value)
        case Integral() if int(value).bit_length() <= _MOST_BITS:
            return int(value)
        case float() if math.isfinite(value):
            return float(value)
        case Integral() | float():
            raise InputError(tr("“{name}” is not a number that JSON can hold.", name=dotted(place)))
        case list() | tuple():
            return [plain(item, (*place, index)) for index, item in enumerate(value)]
        case Mapping():
            return {_key(key, place): plain(item, (*place, _key(key, place))) for key, item in value.items()}
    message = tr("“{name}” has the type {type}. Give a text, a number, True, False, None, a list or a dict.")
    raise InputError(message.format(name=dotted(place), type=type(value).__name__))


def _key(key: object, place: Place) -> str:
    if not isinstance(key, str):
        message = tr("The key {key} in “{name}” is not a text.") if place else tr("The name {key} is not a text.")
        raise InputError(message.format(key=repr(key), name=dotted(place)))
    return str.__str__(key)
