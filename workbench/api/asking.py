"""The three ways to ask, which a prompt and a conversation share."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any, Unpack

from workbench.api.answering import Listener, Question, chunks_for
from workbench.api.callers import AsyncCaller, BlockingCaller, Caller
from workbench.api.errors import InputError, refusing_bad_input
from workbench.api.records import Answer, Chunk, Params
from workbench.api.values import Values, given_values
from workbench.core.i18n import tr


class Asking(ABC):
    def stream(
        self,
        values: Values = None,
        *,
        model: str | None = None,
        on_event: Listener | None = None,
        **params: Unpack[Params],
    ) -> AsyncGenerator[Chunk, None]:
        """The answer in pieces, the last of which has all of it. Leaving the stream closes the request.

        `values` are the variables by name, or the text of `input`. `model` is CONNECTION/MODEL, and by default the
        project's first. `on_event` hears what happens on the way. `params` override the project's parameters.

        Raises `InputError` if nothing was sent, and `ProviderError` if a call failed.
        """
        return self._chunks(values, model, on_event, params, AsyncCaller())

    def complete(
        self,
        values: Values = None,
        *,
        model: str | None = None,
        on_event: Listener | None = None,
        **params: Unpack[Params],
    ) -> Answer:
        """Like `stream`, but blocks for the whole answer. Any thread may call it, also one that runs an event loop."""
        caller = BlockingCaller()
        return caller.finish(_answer_in(self._chunks(values, model, on_event, params, caller)))

    async def async_complete(
        self,
        values: Values = None,
        *,
        model: str | None = None,
        on_event: Listener | None = None,
        **params: Unpack[Params],
    ) -> Answer:
        """Like `stream`, but gives the whole answer. Cancelling it closes the request."""
        return await _answer_in(self.stream(values, model=model, on_event=on_event, **params))

    def _chunks(
        self, values: Values, model: str | None, on_event: Listener | None, params: Mapping[str, Any], caller: Caller
    ) -> AsyncGenerator[Chunk, None]:
        if not (on_event is None or callable(on_event)):
            raise InputError(tr("“on_event” must be a function that takes an event."))
        with refusing_bad_input():
            return chunks_for(self._question(given_values(values), model, params), on_event, caller)

    @abstractmethod
    def _question(self, given: dict[str, Any], model: str | None, params: Mapping[str, Any]) -> Question: ...


async def _answer_in(chunks: AsyncGenerator[Chunk, None]) -> Answer:
    async with aclosing(chunks):
        [answer] = [chunk.answer async for chunk in chunks if chunk.answer]
    return answer
