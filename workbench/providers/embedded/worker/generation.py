"""Answers one request with a loaded model."""

from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.core.chunks import Chunk, Finish, FinishReason, Progress, Sent, TextDelta, Usage
from workbench.core.errors import ContextTooLargeError
from workbench.core.i18n import tr
from workbench.core.stops import StopScanner
from workbench.providers.embedded.catalogue import GRAPH, TOKENIZER, EmbeddedModel
from workbench.providers.embedded.request import Request, Settings
from workbench.providers.embedded.worker.chat_format import ChatFormat
from workbench.providers.embedded.worker.decoder import Decoder
from workbench.providers.embedded.worker.healing import Healer
from workbench.providers.embedded.worker.odds import OddsReporter
from workbench.providers.embedded.worker.prompt_cache import PromptCache
from workbench.providers.embedded.worker.sampling import Sampler

_READING_STEP = 32  # tokens between two chances to cancel
_LONG_PROMPT = 64  # tokens


class ChatModel:
    def __init__(self, model: EmbeddedModel, folder: Path) -> None:
        self._model = model
        self._format = ChatFormat(folder / TOKENIZER)
        self._healer = Healer(self._format.tokenizer)
        self._decoder = Decoder(folder / GRAPH)
        self._cache = PromptCache(self._decoder)

    def answer(self, request: Request, is_cancelled: Callable[[], bool]) -> Iterator[Chunk]:
        prompt = self._format.encode(request.turns, request.prefix)
        prompt_size = len(prompt)
        self._check_fit(prompt_size)
        yield Sent()
        loose_end = self._healer.loose_end(prompt[-1]) if request.prefix else ""
        if loose_end:
            prompt.pop()
        # The last token is fed when writing starts, since only that gives the logits that follow it.
        *start, last = prompt
        yield from self._read(start, is_cancelled)
        try:
            yield from self._write(last, loose_end, request.settings, prompt_size, is_cancelled)
        finally:
            # Written tokens are rounded differently from read ones. If a later prompt reused them, its answer
            # would depend on the calls before it, and a seed would no longer fix the text.
            self._decoder.rewind(len(start))

    def _check_fit(self, size: int) -> None:
        name, limit = self._model.name, self._model.context_size
        if size >= limit:
            message = tr("The prompt has {size:,} tokens, and {model} holds {limit:,}, including the answer.")
            message = message.format(size=size, model=name, limit=limit)
            raise ContextTooLargeError(message, current_size=size, target_size=limit, model_name=name)

    def _read(self, tokens: list[int], is_cancelled: Callable[[], bool]) -> Iterator[Progress]:
        done = self._cache.resume(tokens)
        while not is_cancelled():
            if len(tokens) >= _LONG_PROMPT:
                yield Progress(tr("Reading the prompt"), done, len(tokens))
            if done == len(tokens):
                return
            self._decoder.read(tokens[done : done + _READING_STEP])
            done = len(self._decoder.tokens)

    def _write(
        self, token: int, loose_end: str, settings: Settings, prompt_size: int, is_cancelled: Callable[[], bool]
    ) -> Iterator[Chunk]:
        sampler, stops = Sampler(settings), StopScanner(settings.stop)
        characters = self._format.tokenizer.decode_stream()  # holds back a character until all its bytes are there
        odds = OddsReporter(self._format.tokenizer, settings.top_logprobs)
        owed = repeated = loose_end
        written = 0
        reason: FinishReason = "length"
        while written != settings.max_tokens and len(self._decoder.tokens) + 1 < self._model.context_size:
            if is_cancelled():
                return
            logits = self._decoder.step(token)
            logits = self._healer.restricted(logits, owed) if owed else logits
            token = sampler.choose(logits)
            if token in self._format.end_tokens:
                written, reason = written + 1, "stop"
                break
            text = characters.step(token) or ""
            only_repeats = bool(text) and owed.startswith(text)
            written += not only_repeats
            text, repeated = text[len(repeated) :], repeated[len(text) :]
            if settings.logprobs and not only_repeats:
                odds.add(logits, token, text, owed)
            owed = self._healer.still_owed(owed, token)
            if passed := stops.feed(text):
                yield TextDelta(passed)
                yield from odds.release(passed)
            if stops.matched is not None:
                reason = "stop"
                break
        if held := stops.flush():
            yield TextDelta(held)
            yield from odds.release(held)
        yield from odds.flush()
        yield Usage(prompt_size, written)
        yield Finish(reason)
