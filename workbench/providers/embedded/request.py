"""Reads a body in OpenAI's chat shape into what the model can take."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.core.phrases import listed
from workbench.project.validation import findings
from workbench.providers.embedded.catalogue import EmbeddedModel

_ROLES = ("system", "user", "assistant")
_NOT_SETTINGS = ("model", "messages", "stream", "stream_options", "add_generation_prompt")


class Turn(NamedTuple):
    role: str
    text: str


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    temperature: Annotated[float, Field(ge=0)] = 1.0
    top_p: Annotated[float, Field(ge=0, le=1)] = 1.0
    top_k: Annotated[int, Field(ge=-1)] = 0  # servers differ on whether 0 or -1 turns it off, so both do
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    stop: list[str] = []
    seed: int | None = None
    logprobs: bool = False
    top_logprobs: Annotated[int, Field(ge=0, le=20)] = 0
    continue_final_message: bool = False

    @field_validator("stop", mode="before")
    @classmethod
    def _one_or_many(cls, stop: Any) -> Any:
        return [stop] if isinstance(stop, str) else stop


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    turns: list[Turn]
    prefix: str  # the start of the answer
    settings: Settings


def read_request(body: Mapping[str, Any], model: EmbeddedModel) -> tuple[Request, list[str]]:
    """The request, and a note for each way in which it differs from the body."""
    given = {key: value for key, value in body.items() if value is not None and key not in _NOT_SETTINGS}
    settings = _settings(given)
    notes = [
        tr("The embedded model does not support “{name}”, so it was ignored.", name=key)
        for key in given
        if key not in Settings.model_fields
    ]
    messages = body.get("messages")
    if not isinstance(messages, list | tuple) or not messages:
        raise _refusal(tr("The request has no messages."))
    turns = [_turn(message) for message in messages]
    if turns[0].role != "system":
        turns.insert(0, Turn("system", model.default_system))
        note = tr("The prompt does not start with a system message, so the model's chat template added “{text}”.")
        notes.append(note.format(text=model.default_system))
    prefix = ""
    if settings.continue_final_message:
        if turns[-1].role != "assistant":
            raise _refusal(tr("Only an assistant message can be continued, and the last message is not one."))
        prefix = turns.pop().text
    return Request(turns=turns, prefix=prefix, settings=settings), notes


def _settings(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise _refusal(str(findings(error)[0])) from None


def _turn(message: Any) -> Turn:
    role = message.get("role") if isinstance(message, Mapping) else None
    if role == "tool" or (role and message.get("tool_calls")):
        raise _refusal(tr("The embedded model cannot read tool calls or their results. Choose another model."))
    if role not in _ROLES:
        raise _refusal(tr("Each message needs one of these roles: {roles}.", roles=listed(_ROLES)))
    content = message.get("content")
    parts = content if isinstance(content, list | tuple) else [] if content is None else [content]
    text = "".join(map(_text, parts))
    try:
        text.encode()
    except UnicodeEncodeError:
        raise _refusal(tr("A message holds half of a character, which the embedded model cannot read.")) from None
    return Turn(role, text)


def _text(part: Any) -> str:
    match part:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case {"type": "image_url"}:
            raise _refusal(tr("The embedded model cannot see images. Remove the image or choose another model."))
    raise _refusal(tr("The embedded model reads only text, and a message holds something else."))


def _refusal(reason: str) -> ProviderError:
    return ProviderError("bad_request", reason)
