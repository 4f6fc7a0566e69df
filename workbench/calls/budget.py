"""A hard cap on spending: a call starts only if the most that it can cost still fits."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from workbench.calls.prepare import Call
from workbench.calls.prices import Pricer
from workbench.core.chunks import Chunk, Usage
from workbench.core.errors import InputError, ProviderError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json

LOST = ("timeout", "stream_error")  # failures that may come after the model has done its work

_MOST_TOKENS_AN_IMAGE = 50_000  # gpt-4o-mini counts up to 48,169
_TOKENS_OF_CHAT_TEMPLATE = 250  # what a server may put around the messages
_TOKENS_OF_TOOL_TEMPLATE = 750
_CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "num_predict")


class BudgetSpentError(Exception):
    """Not even one more call fits."""


class Budget:
    def __init__(self, dollars: float) -> None:
        self.dollars = dollars
        self._spent = self._held = 0.0
        self._holders = 0
        self._settled = asyncio.Event()

    async def hold(self, dollars: float) -> None:
        """Waits while calls that are under way may yet leave enough."""
        while dollars and self._spent + self._held + dollars > self.dollars:
            if not self._holders:
                raise BudgetSpentError
            self._settled.clear()
            await self._settled.wait()
        self._held += dollars
        self._holders += 1

    def settle(self, held: float, spent: float) -> None:
        self._held -= held
        self._holders -= 1
        self._spent += spent
        self._settled.set()


class Claim:
    """One call's part of a budget. A lost request may be billed all the same, so its retry needs room of its own."""

    def __init__(self, budget: Budget, most: float) -> None:
        self._budget, self._most = budget, most
        self._is_held = False

    async def hold(self) -> None:
        if not self._is_held:
            await self._budget.hold(self._most)
            self._is_held = True

    def settle(self, spent: float | None) -> None:
        """What is unknown may have been the most."""
        if self._is_held:
            self._is_held = False
            self._budget.settle(self._most, self._most if spent is None else spent)

    async def covering(self, attempt: AsyncGenerator[Chunk, None]) -> AsyncGenerator[Chunk, None]:
        async with aclosing(attempt):
            await self.hold()
            try:
                async for chunk in attempt:
                    yield chunk
            except ProviderError as error:
                if error.kind in LOST or (error.kind == "network" and error.passing):  # the server hung up
                    self.settle(None)
                raise


def highest_cost(call: Call, price: Pricer) -> float:
    """Raises `InputError` if there is no such bound. No token is shorter than a byte."""
    if price(Usage(1, 1)) == 0:
        return 0
    size = len(format_json(call.request.body, None).encode()) + _TOKENS_OF_CHAT_TEMPLATE
    size += _TOKENS_OF_TOOL_TEMPLATE * ("tools" in call.request.body)
    for image in (image for message in call.prompt.messages for image in message.images):
        size += _MOST_TOKENS_AN_IMAGE - len(image.data) * 4 // 3
    written = output_limit(call)
    # Writing to a provider's prompt cache is the dearest way to be read.
    usages = (Usage(size, written or 0), Usage(size, written or 0, cache_write_tokens=size))
    costs = [cost for cost in map(price, usages) if cost is not None]
    if not costs:
        message = tr("The price of {model} is unknown, so a cap on spending cannot be kept. Set its price first.")
        raise InputError(message.format(model=call.model))
    if written is None:
        message = tr("Without “max_tokens”, one answer of {model} could cost any amount. Set it to use a cap.")
        raise InputError(message.format(model=call.model))
    return max(costs)


def output_limit(call: Call) -> int | None:
    """Read from the request, as the catalogue and `extra` may have changed the parameter."""
    body = call.request.body
    holders = [body, *(value for value in body.values() if isinstance(value, dict))]
    limits = [holder[name] for holder in holders for name in _CAP_FIELDS if type(holder.get(name)) is int]
    samples = max([1, *(each[n] for each in holders for n in ("n", "candidateCount") if type(each.get(n)) is int)])
    return max(limits) * samples if limits and min(limits) > 0 else None
