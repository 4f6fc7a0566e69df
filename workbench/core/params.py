"""The parameters of a call. What is unset is not sent."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.core.suggest import nearest_or_all

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)

DEFAULT_TIMEOUT = 120
DEFAULT_RETRIES = 2
_DEFAULT_ALTERNATIVES = 5


def whole_as_int(number: float) -> float:
    """Keeps 0 from turning into 0.0 in files and requests."""
    return int(number) if number.is_integer() else number


def _whole(value: Any) -> Any:
    """To JSON, 256.0 is as whole as 256."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


_WHOLE = BeforeValidator(_whole)


def _stop_texts(value: Any) -> Any:
    stops = [value] if isinstance(value, str) else value
    if isinstance(stops, list) and "" in stops:
        raise ValueError(tr("A stop text cannot be empty."))
    return stops


def _alternatives(value: Any) -> Any:
    return (_DEFAULT_ALTERNATIVES if value else None) if isinstance(value, bool) else _whole(value)


def _refuse_response_format(names: dict[str, Any]) -> None:
    if "response_format" in names:
        raise ValueError(
            tr(
                "“response_format” is not supported: answers are plain text. "
                "Start the answer with { in the prefix layer, and verify it with the JSON checks."
            )
        )


class Params(BaseModel):
    """In an override, null unsets the value that would be inherited."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    temperature: Annotated[float, Field(ge=0, le=2), AfterValidator(whole_as_int)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1), AfterValidator(whole_as_int)] | None = None
    max_tokens: Annotated[int, Field(ge=1), _WHOLE] | None = None
    stop: Annotated[list[str] | None, BeforeValidator(_stop_texts, json_schema_input_type=str | list[str] | None)] = (
        None
    )
    seed: Annotated[int, _WHOLE] | None = None
    reasoning: Effort | None = None
    logprobs: Annotated[
        Annotated[int, Field(ge=0, le=20)] | None,
        BeforeValidator(_alternatives, json_schema_input_type=bool | int | None),
    ] = None
    timeout: Annotated[float, Field(gt=0, le=86_400), AfterValidator(whole_as_int)] | None = None
    retries: Annotated[int, Field(ge=0, le=100), _WHOLE] | None = None
    stream: bool | None = None
    extra: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_names_only(cls, data: Any) -> Any:
        if isinstance(data, dict):
            _refuse_response_format(data)
            for name in data:
                if name not in cls.model_fields:
                    unknown = tr("“{name}” is not a parameter.", name=name) + nearest_or_all(name, cls.model_fields)
                    raise ValueError(sentences(unknown, tr("A provider's own fields go under “extra”.")))
        return data

    @field_validator("extra")
    @classmethod
    def _plain_text_answers(cls, extra: dict[str, Any] | None) -> dict[str, Any] | None:
        _refuse_response_format(extra or {})
        return extra

    def given(self) -> dict[str, Any]:
        """The parameters that were written down, in the order of the fields."""
        return {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}

    def overridden_by(self, other: "Params") -> Self:
        return self.model_copy(update=other.given())
