"""A hard cap on spending: a call starts only if the most that it can cost still fits."""

import asyncio

from workbench.calls.prepare import Call
from workbench.calls.prices import Pricer
from workbench.core.chunks import Usage
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json

_MOST_TOKENS_AN_IMAGE = 50_000  # gpt-4o-mini counts up to 48,169
_TOKENS_OF_CHAT_TEMPLATE = 1000  # what a server may put around the messages, as for tools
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


def highest_cost(call: Call, price: Pricer) -> float:
    """Raises `InputError` if there is no such bound. No token is shorter than a byte."""
    if price(Usage(1, 1)) == 0:
        return 0
    size = len(format_json(call.request.body, None).encode()) + _TOKENS_OF_CHAT_TEMPLATE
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
