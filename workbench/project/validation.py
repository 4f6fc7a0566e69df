"""Turns what is wrong with project data into sentences that name the place and the cause."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.phrases import labelled, listed
from workbench.core.suggest import did_you_mean
from workbench.project.base import Node

Place = tuple[str | int, ...]

MOST_FINDINGS = 8
_MOST_FAULTS = 200_000  # pydantic hands over all or none, at a kilobyte each


class Finding(NamedTuple):
    place: Place
    cause: str

    def __str__(self) -> str:
        return labelled(dotted(self.place), self.cause)


def dotted(place: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).removeprefix(".")


def findings(error: ValidationError) -> list[Finding]:
    """The first few."""
    if error.error_count() > _MOST_FAULTS:
        return [Finding((), tr("It has more than {most:,} faults, too many to name.", most=_MOST_FAULTS))]
    by_place: dict[Place, str] = {}
    for details in error.errors(include_url=False):
        place = tuple(step for step in details["loc"] if not _is_branch_name(step))
        by_place.setdefault(place, _cause(details))
        if len(by_place) == MOST_FINDINGS:
            break
    return [Finding(*item) for item in by_place.items()]


def _is_branch_name(step: str | int) -> bool:
    """Pydantic names the member of a union that it tried, which is no place in the file."""
    return isinstance(step, str) and (step.startswith(("<", "list[", "dict[")) or step == "str")


def _cause(details: ErrorDetails) -> str:
    context, kind = details.get("ctx", {}), details["type"]
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return tr("This is required, but missing.")
    if kind == "extra_forbidden":
        return tr("This field is unknown.")
    given = format_json(details["input"], indent=None)
    return tr(
        "{given} is not allowed; {rule}.", given=given if len(given) < 40 else given[:37] + "…", rule=_rule(details)
    )


def _rule(details: ErrorDetails) -> str:
    context = details.get("ctx", {})
    match details["type"]:
        case "less_than_equal":
            return tr("the most is {limit:g}", limit=context["le"])
        case "greater_than_equal":
            return tr("the least is {limit:g}", limit=context["ge"])
        case "greater_than":
            return tr("it must be more than {limit:g}", limit=context["gt"])
        case "literal_error":
            return tr("it must be one of {choices}", choices=listed(re.split(", | or ", context["expected"])))
        case "float_type" | "float_parsing" | "finite_number":
            return tr("it must be a number")
        case "int_type" | "int_parsing" | "int_from_float":
            return tr("it must be a whole number")
        case "bool_type" | "bool_parsing":
            return tr("it must be true or false")
        case "string_type":
            return tr("it must be a text")
        case "list_type" | "tuple_type":
            return tr("it must be a list")
        case "dict_type" | "model_type":
            return tr("it must be an object")
        case "string_too_short" | "too_short" if context["min_length"] == 1:
            return tr("it cannot be empty")
        case "too_short":
            return tr("it needs {limit} or more entries", limit=context["min_length"])
        case "too_long":
            return tr("it takes {limit} entries or fewer", limit=context["max_length"])
        case "string_pattern_mismatch":
            return tr("it must match the pattern {pattern}", pattern=context["pattern"])
        case "pattern_type" | "pattern_regex":
            return tr("it must be a regular expression")
    return details["msg"][0].lower() + details["msg"][1:]


def unknown_fields(value: Any, place: Place = ()) -> Iterator[Finding]:
    if isinstance(value, Node):
        names = {field.alias or name: name for name, field in type(value).model_fields.items()}
        for name in value.model_extra or {}:
            yield Finding(
                (*place, name), tr("This field is unknown; it is kept but not used.") + did_you_mean(name, names)
            )
        for written, name in names.items():
            yield from unknown_fields(getattr(value, name), (*place, written))
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from unknown_fields(item, (*place, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, BaseModel | tuple):
                yield from unknown_fields(item, (*place, key))
