"""What the workbench does to a provider's chunks: the prefix, our own stop texts, and masking."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.calls.prepare import Call
from workbench.calls.thinking import ThinkSplitter
from workbench.core.chunks import (
    Carried,
    Chunk,
    Finish,
    Note,
    Prefix,
    ReasoningDelta,
    TextDelta,
    TokenOdds,
    ToolCallDelta,
)
from workbench.core.i18n import tr
from workbench.core.secrets import StreamMask, masked
from workbench.core.stops import StopScanner


class _EchoRemover:
    """Drops the prefix from the start of a reply that repeats it."""

    def __init__(self, echo: str) -> None:
        self._echo, self._dropped = echo, 0

    def feed(self, piece: str) -> str:
        if not self._echo:
            return piece
        awaited = self._echo[self._dropped : self._dropped + len(piece)]
        if piece.startswith(awaited):
            self._dropped += len(awaited)
            return piece[len(awaited) :]
        text, self._echo = self._echo[: self._dropped] + piece, ""
        return text


class Shaper:
    def __init__(self, call: Call, secrets: list[str]) -> None:
        self._secrets = secrets
        native = call.prefix if call.prefix_mode == "native" else ""
        self._unsent_prefix = native
        self._expected_start = "" if native else call.prefix.strip()
        self._start: list[str] = []
        self._start_lacks = len(self._expected_start)
        self._echo = _EchoRemover(native if call.echoes_prefix else "")
        self._thinking = ThinkSplitter(enabled=not native)  # after a prefix, the tag would not be leading
        self._argument_masks: dict[int, StreamMask] = {}
        self._odds: list[TokenOdds] = []
        self._stops = StopScanner(call.own_stops)
        self._text_mask, self._reasoning_mask = StreamMask(secrets), StreamMask(secrets)

    def shape(self, chunk: Chunk) -> Iterator[Chunk]:
        match chunk:
            case TextDelta():
                for part in self._thinking.feed(self._echo.feed(chunk.text)):
                    yield from self._words(part)
                if self._stops.matched is not None:
                    yield Note(tr("The stream was closed at a stop text, before the server reported its usage."))
                    yield from self.shape(Finish("stop"))
            case ReasoningDelta():
                yield from self._words(chunk)
            case ToolCallDelta():
                if (mask := self._argument_masks.get(chunk.index)) is None:
                    mask = self._argument_masks[chunk.index] = StreamMask(self._secrets)
                name, call_id = masked(chunk.name, self._secrets), masked(chunk.id, self._secrets)
                yield replace(chunk, name=name, arguments=mask.feed(chunk.arguments), id=call_id)
            case Carried():
                yield Carried(masked(chunk.data, self._secrets))
            case TokenOdds() if self._secrets:
                self._odds.append(chunk)  # together they may spell a secret, which shows only at the end
            case Note():
                yield Note(masked(chunk.text, self._secrets))
            case Finish():
                yield from self._ending(chunk)
            case _:
                yield chunk

    def _words(self, part: TextDelta | ReasoningDelta) -> Iterator[Chunk]:
        if isinstance(part, TextDelta):
            yield from self._text(self._text_mask.feed(self._stops.feed(part.text)))
        elif reasoning := self._reasoning_mask.feed(part.text):
            yield ReasoningDelta(reasoning)

    def _text(self, text: str, *, even_if_empty: bool = False) -> Iterator[Chunk]:
        # The prefix waits for the model, so that a call that fails is not left with it as its answer.
        if self._unsent_prefix and (text or even_if_empty):
            yield Prefix(self._unsent_prefix)
            self._unsent_prefix = ""
        if text:
            if self._start_lacks > 0 and (start := text if self._start else text.lstrip()):
                self._start.append(start)
                self._start_lacks -= len(start)
            yield TextDelta(text)

    def _ending(self, finish: Finish) -> Iterator[Chunk]:
        for index, mask in self._argument_masks.items():
            if arguments := mask.flush():
                yield ToolCallDelta(index, "", arguments)
        others = (token for odds in self._odds for token, _ in odds.alternatives)
        spelt = "".join(odds.token for odds in self._odds) + "\n".join(others)
        yield from self._odds if masked(spelt, self._secrets) == spelt else ()
        for part in self._thinking.flush():
            yield from self._words(part)
        if reasoning := self._reasoning_mask.flush():
            yield ReasoningDelta(reasoning)
        held = self._text_mask.feed(self._stops.flush()) + self._text_mask.flush()
        yield from self._text(held, even_if_empty=finish.reason in ("stop", "length"))
        if finish.reason in ("stop", "length") and not "".join(self._start).startswith(self._expected_start):
            yield Note(tr("The model did not start its answer with the prefix."))
        if self._text_mask.has_masked:
            yield Note(tr("The answer held a key or a header of its connection, which was masked."))
        if finish.reason == "length":
            yield Note(tr("The answer was cut off at the token limit."))
        if finish.error:
            finish.error.message = masked(finish.error.message, self._secrets)
        yield finish
