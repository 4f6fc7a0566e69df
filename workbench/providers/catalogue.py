"""What each model can take: the rules of `resources/catalogue/models.json`, then those of the user's own file."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from workbench.connections.connection import Connection
from workbench.connections.presets import presets
from workbench.connections.protocols import is_protocol, protocol_names
from workbench.core.errors import InputError
from workbench.core.files import file_stamp
from workbench.core.folders import Folders
from workbench.core.formats import read_settings
from workbench.core.i18n import tr
from workbench.core.params import Effort
from workbench.core.resources import resource_path
from workbench.core.suggest import nearest_or_all
from workbench.project.validation import findings

USER_FILE = "catalogue.json"
_FORMAT = 1

Refusable = Literal[
    "temperature", "top_p", "max_tokens", "stop", "seed", "reasoning", "logprobs", "prefix", "output_schema", "tools"
]
_STRICT = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)
_Stamp = tuple[int, ...] | None
_Positive = Annotated[int, Field(ge=1)]


class Abilities(BaseModel):
    """docs/providers.md explains each field."""

    model_config = _STRICT

    prefix: bool = False
    trailing_whitespace: bool = True
    one_system: bool = False
    alternating_roles: bool = False
    cache_marks: bool = False
    user_after_result: bool = True
    call_ids: re.Pattern[str] | None = None
    calls_need_reasoning: bool = False
    lacks: list[Refusable] = []  # the protocol has no such field; kept apart so that a model's rule adds to it
    refuses: list[Refusable] = []
    refuses_while_reasoning: list[Refusable] = []
    temperature_excludes_top_p: bool = False
    temperature_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    most_stops: Annotated[int, Field(ge=0)] | None = None
    default_max_tokens: _Positive | None = None
    reasons_by_default: bool = False
    efforts: Annotated[list[Effort], Field(min_length=1)] | None = None
    reasoning_on: dict[str, Any] | None = None
    reasoning_off: dict[str, Any] | None = None
    context_size: _Positive | None = None
    most_embedded: _Positive = 32
    successor: str | None = None
    endpoint: str | None = None
    warning: str | None = None


class _Rule(Abilities):
    presets: list[str] | None = None
    protocols: list[str] | None = None
    models: list[str] | None = None

    @field_validator("presets", "protocols")
    @classmethod
    def _known(cls, names: list[str] | None, field: ValidationInfo) -> list[str] | None:
        """A rule for a misspelt name would never apply, and nothing would say so."""
        for name in names or ():
            if not (name in presets() if field.field_name == "presets" else name == "embedded" or is_protocol(name)):
                known = list(presets()) if field.field_name == "presets" else protocol_names()
                raise ValueError(tr("“{name}” is unknown.", name=name) + nearest_or_all(name, known))
        return names

    def covers(self, preset: str, protocol: str, model: str) -> bool:
        return (
            (self.presets is None or preset in self.presets)
            and (self.protocols is None or protocol in self.protocols)
            and (self.models is None or any(fnmatchcase(model.lower(), each.lower()) for each in self.models))
        )


class _File(BaseModel):
    model_config = _STRICT

    format: int
    rules: list[_Rule]


def abilities(connection: Connection | None, model: str, protocol: str = "") -> Abilities:
    """`protocol` is for a call that does not use the connection's own."""
    preset, protocol = (connection.preset, protocol or connection.wire) if connection else ("", protocol)
    return _abilities(preset, protocol, model, *_own_file())


@lru_cache(maxsize=256)
def _abilities(preset: str, protocol: str, model: str, own: Path, stamp: _Stamp) -> Abilities:
    facts: dict[str, Any] = {}
    for rule in _rules(own, stamp):
        if rule.covers(preset, protocol, model):
            facts |= {name: getattr(rule, name) for name in rule.model_fields_set if name in Abilities.model_fields}
    return Abilities.model_construct(**facts)


def check_own_rules() -> None:
    """Raises `FileError`, as each call then would."""
    _rules(*_own_file())


def retirement_hint(able: Abilities, model: str) -> str | None:
    successor = able.successor
    return tr("“{model}” is retired. Try “{successor}”.", model=model, successor=successor) if successor else None


def models_with_endpoints() -> list[str]:
    return list(dict.fromkeys(name for rule in _rules(*_own_file()) if rule.endpoint for name in rule.models or ()))


@lru_cache(maxsize=1)
def _own_path(folders: Folders) -> Path:
    return folders.config / USER_FILE


def _own_file() -> tuple[Path, _Stamp]:
    own = _own_path(Folders.for_user())
    return own, file_stamp(own)


def _rules(own: Path, stamp: _Stamp) -> list[_Rule]:
    rules = _read(resource_path("catalogue", "models.json"), ())
    return rules if stamp is None else rules + _read(own, stamp)


@lru_cache(maxsize=8)
def _read(path: Path, _version: tuple[int, ...]) -> list[_Rule]:
    return read_settings(path, _FORMAT, _checked_rules)


def _checked_rules(data: dict[str, Any]) -> list[_Rule]:
    try:
        return _File.model_validate(data).rules
    except ValidationError as error:
        raise InputError(str(findings(error)[0])) from None
