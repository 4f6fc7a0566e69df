"""An answer, and the one assembler that builds it from chunks."""

import json
import secrets
import time
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, ConfigDict

from workbench.core import chunks
from workbench.core.chunks import Chunk, FinishReason
from workbench.core.errors import InputError, ProviderError
from workbench.core.jsontext import VALUE_DEPTH, parse_json

_LEAST_LOGPROB = -9999.0
_NOT_PRINTED: Any = {
    **dict.fromkeys(("prefix_length", "timing", "prompt", "tokens", "favourite", "variant", "carried", "desk"), True),
    "tool_calls": {"__all__": {"id", "result"}},
    "usage": {"cached_tokens", "cache_write_tokens", "reasoning_tokens"},
}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


class CalledTool(_Record):
    name: str
    arguments: Any  # an object, or the raw text when that is not valid JSON
    id: str = ""
    result: str | None = None  # where the loop ran it


class CarriedData(_Record):
    model: str  # no other can read it
    data: str


class TokenUsage(_Record):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class Failure(_Record):
    kind: str
    message: str

    @property
    def refused(self) -> str | None:
        return (self.model_extra or {}).get("refused")


class Token(_Record):
    token: str
    logprob: float
    alternatives: tuple[tuple[str, float], ...] = ()


class Timing(_Record):
    """Seconds since the request was sent."""

    first_token: float | None = None
    last_token: float | None = None


class Answer(_Record):
    id: str
    model: str
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[CalledTool, ...] = ()
    finish: FinishReason
    usage: TokenUsage = TokenUsage.model_construct()
    notes: tuple[str, ...] = ()
    error: Failure | None = None
    prefix_length: int = 0  # how many characters of `text` are the prefix that the model continued
    timing: Timing = Timing.model_construct()
    prompt: str = ""  # the fingerprint of the request that it answers
    cost: float | None = None  # in US dollars; None if the price is unknown
    tokens: tuple[Token, ...] = ()  # where log probabilities were asked for and given
    favourite: bool = False
    variant: str | None = None  # the one that it answers, if not main
    carried: str = ""  # see `chunks.Carried`
    desk: dict[str, str] | None = None  # the files after a test's last round

    def as_json(self) -> dict[str, Any]:
        """The shape that `--json` prints."""
        return self.model_dump(mode="json", exclude=_NOT_PRINTED)


class Assembler:
    def __init__(self, model: str, prompt: str = "", notes: Iterable[str] = ()) -> None:
        self._id = secrets.token_hex(6)
        self._model, self._prompt, self._notes = model, prompt, list(notes)
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._tool_names: dict[int, str] = {}
        self._tool_ids: dict[int, str] = {}
        self._carried = ""
        self._tool_arguments: dict[int, list[str]] = {}
        self._usage = chunks.Usage()
        self._tokens: list[chunks.TokenOdds] = []
        self._cost: float | None = None
        self._finish: chunks.Finish | None = None
        self._sent_at = time.monotonic()
        self._last_token_after: float | None = None
        self.prefix = ""
        self.first_token_after: float | None = None

    def add(self, chunk: Chunk, at: float | None = None) -> None:
        """`at` is when it arrived, in seconds on any one clock. Only a replay needs to give it."""
        at = time.monotonic() if at is None else at
        match chunk:
            case chunks.TextDelta():
                self._text.append(chunk.text)
            case chunks.ReasoningDelta():
                self._reasoning.append(chunk.text)
            case chunks.ToolCallDelta():
                self._tool_names[chunk.index] = self._tool_names.get(chunk.index) or chunk.name
                self._tool_ids[chunk.index] = self._tool_ids.get(chunk.index) or chunk.id
                self._tool_arguments.setdefault(chunk.index, []).append(chunk.arguments)
            case _:
                return self._add_fact(chunk, at)
        self._last_token_after = round(at - self._sent_at, 3)
        if self.first_token_after is None:
            self.first_token_after = self._last_token_after
        return None

    def _add_fact(self, chunk: Chunk, at: float) -> None:
        match chunk:
            case chunks.Recorded():
                self._id = chunk.id
            case chunks.Sent():
                self._sent_at = at
            case chunks.TokenOdds():
                self._tokens.append(chunk)
            case chunks.Carried():
                self._carried = chunk.data
            case chunks.Cost():
                self._cost = chunk.dollars
            case chunks.Prefix():
                self.prefix = chunk.text
            case chunks.Usage():
                self._usage = chunk
            case chunks.Note():
                self._notes.append(chunk.text)
            case chunks.Finish():
                self._finish = chunk

    @property
    def text(self) -> str:
        return self.prefix + _mended("".join(self._text))

    @property
    def reasoning(self) -> str:
        return _mended("".join(self._reasoning))

    def answer(self) -> Answer:
        """The answer so far. One whose stream never finished was cancelled."""
        finish = self._finish or chunks.Finish("cancelled")
        return Answer(
            id=self._id,
            model=self._model,
            text=self.text,
            reasoning=self.reasoning,
            tool_calls=tuple(
                CalledTool(
                    name=_mended(name),
                    arguments=_arguments(_mended("".join(self._tool_arguments[index]))),
                    id=_mended(self._tool_ids[index]),
                )
                for index, name in self._tool_names.items()
            ),
            finish=finish.reason,
            usage=TokenUsage(**asdict(self._usage)),
            notes=tuple(dict.fromkeys(map(_mended, self._notes))),
            error=_failure(finish.error) if finish.error else None,
            prefix_length=len(self.prefix),
            timing=Timing(first_token=self.first_token_after, last_token=self._last_token_after),
            prompt=self._prompt,
            cost=self._cost,
            carried=self._carried,
            tokens=tuple(map(_token, self._tokens)),
        )


def keepable(value: Any) -> Any:
    """A JSON value as an answer can hold it, without half an emoji. Raises `InputError` for one that it cannot."""
    return parse_json(_mended(json.dumps(value, ensure_ascii=False)), deepest=VALUE_DEPTH)


def _failure(error: ProviderError) -> Failure:
    return Failure(**error.as_json() | {"message": _mended(error.message)})


def _token(odds: chunks.TokenOdds) -> Token:
    def storable(logprob: float) -> float:
        return round(max(_LEAST_LOGPROB, min(0.0, logprob)), 4)  # JSON has no infinity

    alternatives = tuple((_mended(token), storable(logprob)) for token, logprob in odds.alternatives)
    return Token(token=_mended(odds.token), logprob=storable(odds.logprob), alternatives=alternatives)


def _mended(text: str) -> str:
    """Rejoins an emoji that a server split into two escapes in two chunks."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _arguments(text: str) -> Any:
    try:
        value = parse_json(text or "{}", deepest=VALUE_DEPTH)
        return keepable(value) if "\\u" in text else value
    except InputError:
        return text
