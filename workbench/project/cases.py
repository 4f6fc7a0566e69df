"""A project's cases: typed into it, or linked from a file."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Field, StrictInt, Tag, ValidationError

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, parse_json
from workbench.core.phrases import labelled
from workbench.core.suggest import nearest_or_all
from workbench.project.base import Node
from workbench.project.checks import Check
from workbench.project.desk import TEXT_NAME
from workbench.project.validation import Finding, Place, findings

RESERVED = ("__id", "__tags", "__must_pass", "__checks", "__expected", "__turns", "__desk")
ID, TAGS, MUST_PASS, CHECKS, EXPECTED, TURNS, DESK = RESERVED
NO_SEPARATOR = "none"
MOST_CASES = 500_000  # in a file, or typed
MOST_CASE_COLUMNS = 1000
MOST_CHECKS = 1000  # in one list
MOST_OWN_CHECKS = 500_000  # of all cases together

_YES, _NO = ("true", "yes", "y", "1", "x", "是"), ("false", "no", "n", "0", "", "否")
_DESCRIBING = ("__description", "__metric", "__metadata")  # promptfoo's, which change no result
_UNSUPPORTED = ("__prefix", "__suffix", "__threshold", "__provideroutput", "__config")


def fold(name: str) -> str:
    """What is left of a column's name without its case and spacing."""
    plain = unicodedata.normalize("NFKC", name).casefold().strip("\ufeff\u200b \t\n")
    return "__" * plain.startswith("__") + re.sub(r"[\s_\-\ufeff\u200b]+", "", plain)


def reserved_name(name: str) -> str | None:
    """The usual spelling of a name that starts with `__`, or None if it only describes the case."""
    folded = fold(name)
    if usual := next((each for each in RESERVED if fold(each) == folded), None):
        return usual
    if re.fullmatch(EXPECTED + r"\d+", folded):
        return folded
    if folded.partition(":")[0] in _DESCRIBING:
        return None
    if folded.partition(":")[0] in _UNSUPPORTED:
        raise InputError(tr("promptfoo's “{name}” is not supported. Remove it, or leave its column out.", name=name))
    message = tr("Names that start with “__” are reserved, and “{name}” is not one of them.", name=name)
    raise InputError(message + nearest_or_all(name, RESERVED))


def read_id(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(tr("“__id” must be a text or a whole number."))
    return str(value).strip()


def read_tags(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = parse_json(value) if re.match(r'\s*\[\s*["\]]', value) else re.split("[,;，；]", value)
    if not isinstance(value, list) or not all(isinstance(tag, str | int) for tag in value):
        raise InputError(tr("“__tags” must be a list of texts, or one text with commas between the tags."))
    return tuple(dict.fromkeys(filter(None, (str(tag).strip() for tag in value))))


def read_yes_no(value: Any, name: str) -> bool:
    text = str(value).strip().lower()
    if text not in _YES + _NO:
        raise InputError(tr("“{name}” takes true or false, not “{value}”.", name=name, value=str(value)[:40]))
    return text in _YES


def read_checks(value: Any) -> tuple[Check, ...]:
    if isinstance(value, str):
        try:
            value = parse_json(value, deepest=VALUE_DEPTH) if value.strip() else []
        except InputError as error:
            raise InputError(labelled(CHECKS, error.message)) from None
    if isinstance(value, list) and len(value) > MOST_CHECKS:
        raise InputError(tr("“__checks” holds more than the limit of {most:,} checks.", most=MOST_CHECKS))
    items = value if isinstance(value, list) else [value]
    return tuple(read_check(item, (CHECKS, index)) for index, item in enumerate(items))


def read_check(fields: Any, place: Place = ()) -> Check:
    try:
        return Check.model_validate(fields)
    except ValidationError as error:
        finding = findings(error)[0]
    except UnicodeError:  # pydantic cannot even quote it
        finding = Finding((), tr("A name in it holds half of a character, such as \\ud800."))
    raise InputError(str(finding._replace(place=(*place, *finding.place))))


def check_count(cases: Iterable[Mapping[str, Any]], targets: Mapping[str, str]) -> int:
    """How many checks they hold, without reading any. `targets` gives the name that each column fills."""
    lists = {column for column, name in targets.items() if fold(name) == CHECKS}
    columns = lists | {column for column, name in targets.items() if fold(name).startswith(EXPECTED)}
    cells = ((name, case[name]) for case in (cases if columns else ()) for name in case.keys() & columns)
    return sum(_list_length(cell) if name in lists else 1 for name, cell in cells if cell not in (None, ""))


def _list_length(cell: Any) -> int:
    if isinstance(cell, str):  # an object that follows another may also be part of one check's value
        return 1 + len(re.findall(r"\}\s*+,\s*+\{", cell))
    return len(cell) if isinstance(cell, list) else 1


def read_turns(value: Any) -> tuple[str, ...]:
    """A text holds a JSON list, or one turn a line."""
    if isinstance(value, str):
        value = parse_json(value) if re.match(r'\s*\[\s*["\]]', value) else list(filter(str.strip, value.split("\n")))
    if not isinstance(value, list) or not all(
        isinstance(turn, str | int | float) and str(turn).strip() for turn in value
    ):
        raise InputError(tr("“__turns” must be a list of texts, none of them empty."))
    return tuple(map(str, value))


def read_desk(value: Any) -> dict[str, str] | None:
    if isinstance(value, str):
        value = {TEXT_NAME: value} if value else {}
    if not isinstance(value, dict) or not all(isinstance(text, str) for text in value.values()):
        raise InputError(tr("“__desk” must be a text, or an object of file names and their texts."))
    return {name: text.replace("\r\n", "\n") for name, text in value.items()} or None


def checked_case(case: dict[str, Any]) -> dict[str, Any]:
    """The case itself, so that it is saved as it was written."""
    for name, value in case.items():
        reserved = reserved_name(name) if name.lstrip().startswith("__") else None
        if value is None:
            continue
        if reserved == ID:
            read_id(value)
        elif reserved == TAGS:
            read_tags(value)
        elif reserved == MUST_PASS:
            read_yes_no(value, MUST_PASS)
        elif reserved == CHECKS:
            read_checks(value)
        elif reserved == TURNS:
            read_turns(value)
        elif reserved == DESK:
            read_desk(value)
    return case


def _separator(value: str) -> str:
    if value != NO_SEPARATOR and (len(value) != 1 or value in '"\r\n'):
        raise ValueError(tr("A separator is one character, or “none” for a file of one column."))
    return value


StoredCase = Annotated[dict[str, Any], AfterValidator(checked_case)]


class CaseFile(Node):
    """A linked file. What is not said about how to read it is guessed."""

    file: str
    encoding: str | None = None
    separator: Annotated[str, AfterValidator(_separator)] | None = None
    sheet: str | None = None
    header_row: Annotated[StrictInt, Field(ge=0)] | None = Field(None, description="From 1; 0 if there is no header.")
    map: dict[str, str] = Field({}, description="Variables by column. An empty name leaves the column out.")
    more: list[StoredCase] = Field([], description="Typed cases, which follow those of the file.")


def _form(value: Any) -> str:
    return "<path>" if isinstance(value, str) else "<file>" if isinstance(value, dict | CaseFile) else "<list>"


StoredCases = Annotated[
    Annotated[list[StoredCase], Tag("<list>")] | Annotated[str, Tag("<path>")] | Annotated[CaseFile, Tag("<file>")],
    Discriminator(_form),
]


def linked_file(cases: StoredCases) -> CaseFile | None:
    if isinstance(cases, list):
        return None
    return CaseFile(file=cases) if isinstance(cases, str) else cases


def typed_cases(cases: StoredCases) -> list[StoredCase]:
    if isinstance(cases, str):
        return []
    return cases if isinstance(cases, list) else cases.more
