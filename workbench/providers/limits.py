"""How much a server may send. Each limit is far above real use, and docs/providers.md lists them."""

import re
from itertools import islice

from workbench.core.chunks import Chunk, ReasoningDelta, TextDelta, TokenOdds, ToolCallDelta
from workbench.core.errors import ProviderError
from workbench.core.i18n import tr

REPLY_BYTES = 128 * 2**20
REPLY_LINES = 5_000_000
EVENT_BYTES = 32 * 2**20
EVENT_TOKENS = 5_000_000  # parsed, each may take 30 times its size
COMPLAINT_BYTES = 2**20
COMPLAINT_SECONDS = 5
ANSWER_CHARACTERS = 16_000_000
ANSWER_CHUNKS = 1_500_000
TOOL_CALLS = 1_000
MODELS = 20_000
PATIENCE = 5  # times the timeout, for a server that sends only signs of life. Gateways do so while a model thinks

_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


def exceeded(message: str, limit: int) -> ProviderError:
    return ProviderError("stream_error", message.format(limit=f"{limit:,}"))


class ReplySize:
    """Of a body, after it is unpacked."""

    def __init__(self) -> None:
        self._bytes = self._lines = self._last_event_at = 0

    def add(self, data: bytes) -> None:
        self._bytes += len(data)
        self._lines += max(data.count(b"\n"), data.count(b"\r"))
        if self._bytes - self._last_event_at > EVENT_BYTES:
            raise exceeded(tr("One line, event or body of the reply is longer than {limit} MB."), EVENT_BYTES >> 20)
        if self._bytes > REPLY_BYTES:
            raise exceeded(tr("The reply was cut off at {limit} MB."), REPLY_BYTES >> 20)
        if self._lines > REPLY_LINES:
            raise exceeded(tr("The reply was cut off at {limit} lines."), REPLY_LINES)

    def end_event(self, data: bytes) -> bytes:
        self._last_event_at = self._bytes
        if len(data) > EVENT_TOKENS and next(islice(_TOKEN.finditer(data), EVENT_TOKENS, None), None):
            raise exceeded(tr("The reply's JSON has more than {limit} parts."), EVENT_TOKENS)
        return data


class AnswerSize:
    def __init__(self) -> None:
        self.characters = 0
        self._chunks = 0

    def add(self, chunk: Chunk | None) -> None:
        """None stands for an event that brought nothing."""
        self._chunks += 1
        if isinstance(chunk, (TextDelta, ReasoningDelta)):
            self.characters += len(chunk.text)
        elif isinstance(chunk, ToolCallDelta):
            self.characters += len(chunk.arguments) + len(chunk.name) + len(chunk.id)
        elif isinstance(chunk, TokenOdds):
            self._chunks += len(chunk.alternatives)
        if self.characters > ANSWER_CHARACTERS:
            raise exceeded(tr("The answer was cut off at {limit} characters."), ANSWER_CHARACTERS)
        if self._chunks > ANSWER_CHUNKS:
            raise exceeded(tr("The answer was cut off at {limit} chunks."), ANSWER_CHUNKS)
