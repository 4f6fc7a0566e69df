"""What all protocols share in turning the events of a stream, or one whole body, into chunks."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from workbench.connections.access import Access
from workbench.core.chunks import Chunk, Finish, FinishReason, Note, ReasoningDelta, TextDelta, TokenOdds, ToolCallDelta
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr
from workbench.providers import limits
from workbench.providers.base import Request
from workbench.providers.carrying import Keeper
from workbench.providers.failures import shortened, stream_failure, unreadable

# What reading JSON of an unexpected shape raises.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

Event = dict[str, Any]

_LONGEST_REFUSAL = 100_000  # far more than is quoted, so that no half of a key is


class Reader(ABC):
    """Reads one reply."""

    finishes: ClassVar[Mapping[str, FinishReason]] = {}  # by the server's reason; "error" fails the call
    protocol: ClassVar[str] = ""  # marks what it carries, as a connection's protocol may be changed

    def __init__(self, request: Request, access: Access) -> None:
        self.request, self.access = request, access
        self.reason: str | None = None
        self.refusal = ""
        self.saw_end_mark = False
        self.tool_calls: set[int] = set()
        self.kept = Keeper(self.protocol)
        self.size = limits.AnswerSize()

    @abstractmethod
    def chunks(self, event: Event) -> Iterator[Chunk]: ...

    def failure(self, event: Event, data: str) -> ProviderError | None:
        failed = event.get("error") or "error" in (event.get("object"), event.get("type"))
        return stream_failure(data, self.access, self.request) if failed else None

    def read(self, data: str) -> list[Chunk]:
        if data.strip() == "[DONE]":
            self.saw_end_mark = True
            return []
        chunks: list[Chunk] = []
        try:
            parsed = json.loads(data)
            for event in parsed if isinstance(parsed, list) else [parsed]:
                if failure := self.failure(event, data):
                    raise failure
                for chunk in self.chunks(event):
                    self.size.add(chunk)
                    chunks.append(chunk)
        except MISSHAPEN:
            raise unreadable(data, self.access) from None
        if not chunks:
            self.size.add(None)
        return chunks

    def refuse(self, words: Any) -> None:
        if words and len(self.refusal) < _LONGEST_REFUSAL:
            self.refusal += string(words)

    def tool_call(self, index: int | None, name: Any, arguments: Any, call_id: Any = None) -> ToolCallDelta:
        """Without an index, it is a whole call of its own."""
        index = len(self.tool_calls) if index is None else int(index)
        self.tool_calls.add(index)
        if len(self.tool_calls) > limits.TOOL_CALLS:
            raise limits.exceeded(tr("The answer was cut off at {limit} tool calls."), limits.TOOL_CALLS)
        return ToolCallDelta(index, string(name), json_text(arguments), identifier(call_id))

    def ending(self) -> Iterator[Chunk]:
        if self.reason is None and not self.saw_end_mark:
            raise cut_short()
        finish = "filtered" if self.refusal else self.finishes.get(self.reason or "", "stop")
        if finish == "error":
            raise ProviderError("stream_error", tr("The server gave up on the answer ({reason}).", reason=self.reason))
        if self.refusal:
            yield Note(tr("The model refused: {words}", words=shortened(self.refusal, self.access)))
        elif finish == "filtered":
            yield Note(tr("The provider withheld the answer, or the rest of it ({reason}).", reason=self.reason))
        elif self.reason and self.reason not in self.finishes:
            reason = shortened(self.reason, self.access)
            yield Note(tr("The server's reason for finishing was “{reason}”.", reason=reason))
        if self.tool_calls:
            yield from self.kept.carried()
        yield Finish("tool_calls" if finish == "stop" and self.tool_calls else finish)


def decoded(data: bytes, access: Access) -> str:
    """To replace what is not valid would pass a damaged answer off as the model's."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        message = tr("{title} sent text that is not valid UTF-8.", title=access.connection.title)
        raise ProviderError("stream_error", message) from None


def cut_short() -> ProviderError:
    return ProviderError("stream_error", tr("The stream ended before the answer did."))


def is_cut_short(data: bytes) -> bool:
    """Whether it is the start of some JSON, which that of “[DONE]” passes for."""
    text = data.decode(errors="replace").strip()
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        wants_more = error.pos == len(text) or error.msg.startswith("Unterminated") or not text.endswith("}")
        return text.startswith(("{", "[")) and wants_more
    except MISSHAPEN:
        pass
    return False


def string(value: Any) -> str:
    if not isinstance(value, str | None):
        raise TypeError(value)
    return value or ""


def json_text(value: Any) -> str:
    return string(value) if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def identifier(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else ""


def written(text: Any = None, reasoning: Any = None) -> Iterator[Chunk]:
    if string(reasoning):
        yield ReasoningDelta(reasoning)
    if string(text):
        yield TextDelta(text)


def count(source: Any, *path: str) -> int | None:
    for name in path:
        source = source.get(name) if isinstance(source, dict) else None
    return source if type(source) is int and 0 <= source < 10**12 else None


def total(*counts: int | None) -> int | None:
    known = [each for each in counts if each is not None]
    return sum(known) if known else None


def odds(token: Any, logprob: Any, alternatives: list[tuple[Any, Any]]) -> TokenOdds:
    return TokenOdds(string(token), _logprob(logprob), tuple((string(t), _logprob(p)) for t, p in alternatives))


def listed_odds(rows: Any) -> Iterator[TokenOdds]:
    """OpenAI's shape, which Ollama shares."""
    for row in rows or ():
        others = [(other.get("token"), other.get("logprob")) for other in row.get("top_logprobs") or ()]
        yield odds(row.get("token"), row.get("logprob"), others)


def _logprob(value: Any) -> float:
    # JSON has no minus infinity, so servers write null, and OpenAI this number.
    return float(value) if value is not None and math.isfinite(value) else -9999.0
