"""The checks of a project or a case."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, WithJsonSchema, model_validator

from workbench.core.i18n import tr
from workbench.core.params import whole_as_int
from workbench.core.phrases import listed
from workbench.core.suggest import nearest_or_all
from workbench.project.base import Lines, Node


class Kind(NamedTuple):
    """What a type of check takes, apart from `name` and `not`."""

    value: Literal["text", "list", "number", "json", "schema"] | None
    settings: tuple[str, ...] = ()
    needs: tuple[tuple[str, ...], ...] = (("value",),)  # at least one setting of each group of one or two

    def takes(self, field: str) -> bool:
        own = self.value is not None if field == "value" else field in self.settings
        return own or field in ("type", "name", "not")


_TEXT = ("ignore_case", "extract", "engine")
_SYNTAX = Kind(None, ("extract",), ())
_LIMIT = Kind(None, ("max",), (("max",),))

KINDS: dict[str, Kind] = {
    "equals": Kind("json", _TEXT),
    "contains": Kind("text", _TEXT),
    "contains-any": Kind("list", _TEXT),
    "contains-all": Kind("list", _TEXT),
    "starts-with": Kind("text", _TEXT),
    "regex": Kind("text", _TEXT),
    "one-of": Kind("list", _TEXT),
    "number": Kind("number", ("tolerance", "extract", "engine")),
    "length": Kind(None, ("min", "max", "unit", "extract"), (("min", "max"),)),
    "edit-distance": Kind("text", ("threshold", *_TEXT)),
    "similar": Kind("text", ("threshold", "extract", "engine")),
    "is-json": _SYNTAX,
    "json-schema": Kind("schema", ("file", "extract", "engine"), (("value", "file"),)),
    "json-path": Kind("json", ("path", *_TEXT), (("path",),)),
    "is-python": _SYNTAX,
    "is-xml": _SYNTAX,
    "is-turtle": _SYNTAX,
    "sql": Kind("text", ("setup", "file", "extract", "engine")),
    "tool-called": Kind("text", ("arguments", "ignore_case", "engine")),
    "cost": _LIMIT,
    "latency": _LIMIT,
    "python": Kind("text", ("extract",)),
    "rubric": Kind("text", ("model", "extract", "engine")),
    "pairwise": Kind("text", ("against", "model", "extract", "engine")),
}
DEFAULT_THRESHOLDS = {"edit-distance": 5, "similar": 0.75}

# promptfoo's names, where they mean the same as ours.
_OTHER_NAMES: dict[str, dict[str, Any]] = {
    "icontains": {"type": "contains", "ignore_case": True},
    "icontains-any": {"type": "contains-any", "ignore_case": True},
    "icontains-all": {"type": "contains-all", "ignore_case": True},
    "levenshtein": {"type": "edit-distance"},
    "llm-rubric": {"type": "rubric"},
}
TYPE_NAMES = tuple(prefix + name for prefix in ("", "not-") for name in (*KINDS, *_OTHER_NAMES))

_Amount = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False), AfterValidator(whole_as_int)]


class RegexPart(Node):
    regex: str = Field(description="Its first group is taken, or else the whole match. It is not a template.")


class FilePart(Node):
    file: str = Field(min_length=1, description="A file of the final desk.")


def _known_part(part: Any) -> Any:
    pattern = part.get("regex", part.get("file")) if isinstance(part, dict) else None
    if (
        part in (None, "code", "number", "json", "desk")
        or isinstance(part, RegexPart | FilePart)
        or (isinstance(pattern, str) and pattern)
    ):
        return part
    raise ValueError(tr('“extract” must be "code", "number", "json", {"regex": PATTERN}, "desk" or {"file": NAME}.'))


def split_function(reference: str) -> tuple[str, str]:
    file, _, function = reference.rpartition(":")
    if not file or not function.isidentifier():
        raise ValueError(
            tr("“{name}” is not a function. Write FILE:FUNCTION, such as checks.py:polite.", name=reference)
        )
    return file, function


class Check(Node):
    """A test of an answer. Its type decides which of the other fields it takes."""

    type: Annotated[str, WithJsonSchema({"enum": list(TYPE_NAMES)})]
    name: str = ""
    negated: StrictBool = Field(False, alias="not")
    path: str | None = Field(None, description="A JSONPath.")
    value: Any = None
    arguments: dict[str, Any] | str | None = Field(None, description="The tool may get others as well.")
    against: str | None = Field(None, description="A reference answer. Without it, the baseline's answer is the rival.")
    setup: Lines | None = Field(None, description="The SQL that creates and fills the tables.")
    file: str | None = Field(None, description="A file of the project that holds the schema or the set-up script.")
    model: str | None = Field(None, description="The judge.")
    threshold: _Amount | None = Field(None, description="The most edits, or the least similarity.")
    tolerance: _Amount | None = None
    min: _Amount | None = None
    max: _Amount | None = Field(None, description="A length, US dollars or seconds.")
    unit: Literal["characters", "words", "lines"] = "characters"
    ignore_case: StrictBool = False
    extract: Annotated[
        Literal["code", "number", "json", "desk"] | RegexPart | FilePart | None, BeforeValidator(_known_part)
    ] = None
    engine: Literal["jinja2", "static"] = "jinja2"

    @property
    def title(self) -> str:
        return self.name or (f"not-{self.type}" if self.negated else self.type)

    def given(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as a file holds them."""
        return self.model_dump(by_alias=True, exclude_defaults=True)

    @model_validator(mode="before")
    @classmethod
    def _own_name(cls, data: Any) -> Any:
        written = data.get("type") if isinstance(data, dict) else None
        if not isinstance(written, str) or written in KINDS:
            return data
        name = written.removeprefix("not-")
        if written not in TYPE_NAMES:
            raise ValueError(tr("“{name}” is not a type of check.", name=written) + nearest_or_all(name, KINDS))
        implied = _OTHER_NAMES.get(name, {"type": name}) | ({"not": True} if name != written else {})
        for field in implied.keys() & data.keys() - {"type"}:
            raise ValueError(tr("The type “{type}” already sets “{field}”. Remove one.", type=written, field=field))
        return data | implied

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        kind = KINDS[self.type]
        fields = {field.alias or name: (getattr(self, name), field.default) for name, field in _FIELDS.items()}
        given = [name for name, (value, default) in fields.items() if value != default]
        for name in given:
            if not kind.takes(name):
                takes = listed(field for field in fields if field != "type" and kind.takes(field))
                raise ValueError(
                    tr("“{type}” does not use “{field}”. It takes: {names}.", type=self.type, field=name, names=takes)
                )
        for group in kind.needs:
            if not any(name in given for name in group):
                one, other = group[0], group[-1]
                if one == other:
                    raise ValueError(tr("“{type}” needs “{field}”.", type=self.type, field=one))
                raise ValueError(tr("“{type}” needs “{one}” or “{other}”.", type=self.type, one=one, other=other))
        if problem := _value_problem(self, kind) or _settings_problem(self):
            raise ValueError(problem)
        return self


_FIELDS = Check.model_fields


def templates_of(check: Check) -> Iterator[str]:
    if check.engine == "static" or check.type == "python":
        return
    value = None if check.type == "json-schema" and isinstance(check.value, dict) else check.value
    waiting = [value, check.path, check.arguments, check.against, check.setup, check.file]
    while waiting:
        setting = waiting.pop()
        if isinstance(setting, str):
            yield setting
        elif isinstance(setting, list | dict):
            waiting.extend(setting.values() if isinstance(setting, dict) else setting)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _value_problem(check: Check, kind: Kind) -> str | None:
    value = check.value
    if value is None or kind.value == "json":
        return None
    if value in ("", []) or (kind.value == "list" and isinstance(value, list) and "" in value):
        return tr("“value” cannot be empty.")
    match kind.value:
        case "text" if not _is_scalar(value):
            return tr("The “value” of “{type}” must be a text.", type=check.type)
        case "list" if not all(map(_is_scalar, value if isinstance(value, list) else [value])):
            return tr("The “value” of “{type}” must be a list of texts.", type=check.type)
        case "number" if not _is_scalar(value):
            return tr("The “value” of “{type}” must be a number.", type=check.type)
        case "schema" if not isinstance(value, dict | str):
            return tr("The “value” of “{type}” must be an object.", type=check.type)
    return None


def _settings_problem(check: Check) -> str | None:
    for name in ("path", "against", "file", "arguments"):
        if getattr(check, name) == "":
            return tr("“{field}” cannot be empty.", field=name)
    inline = "setup" if check.type == "sql" else "value"
    if check.file is not None and getattr(check, inline) is not None:
        return tr("Give either “{field}” or “file”, not both.", field=inline)
    if check.min is not None and check.max is not None and check.min > check.max:
        return tr("“min” is more than “max”, so no answer could pass.")
    if check.model is not None and not all(check.model.partition("/")):
        return tr("“{name}” is not a model. Write CONNECTION/MODEL.", name=check.model)
    match check.type:
        case "similar" if (check.threshold or 0) > 1:
            return tr("The “threshold” of “similar” lies between 0 and 1.")
        case "edit-distance" if (check.threshold or 0) % 1:
            return tr("The “threshold” of “edit-distance” is a whole number of edits.")
        case "json-path" if check.ignore_case and check.value is None:
            return tr("“ignore_case” has no use without a “value”.")
        case "pairwise" if check.negated and check.against is None:
            return tr("Without “against”, “pairwise” neither passes nor fails, so it cannot be negated.")
        case "python":
            split_function(str(check.value))
    return None
