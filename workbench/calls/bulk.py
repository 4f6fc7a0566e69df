"""Many calls at once: within each connection's limits and a budget, and each answered only once."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, field
from functools import partial

from workbench.calls.budget import LOST, Budget, BudgetSpentError, Claim, highest_cost
from workbench.calls.health import Health
from workbench.calls.pacing import Pace
from workbench.calls.prepare import Call
from workbench.calls.prices import Pricer, Prices
from workbench.calls.send import Stream, assembler_for, send
from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.answer import Answer, Assembler
from workbench.core.chunks import Cost, Finish, Progress, Usage
from workbench.core.errors import ProviderError
from workbench.history.cache import AnswerCache
from workbench.project.schema import split_model

_BILLING_SECONDS = 1.0
_REMARK_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Limits:
    concurrency: int | None = None  # for all connections together, in place of their own
    dollars: float | None = None
    fresh: bool = False  # earlier answers are not used, and get replaced
    calls: int | None = None


@dataclass(slots=True)
class _Lane:
    slots: asyncio.Semaphore
    pace: Pace
    access: "asyncio.Future[Access]"  # read once, as the keyring is slow and may ask the user


@dataclass(slots=True)
class Tally:
    calls: int = 0
    dollars: float = 0
    unpriced: int = 0
    _remark: tuple[float, Progress | None] = field(default=(0, None))

    @property
    def remark(self) -> Progress | None:
        """What a call is waiting for just now, such as a download or a rate limit."""
        at, progress = self._remark
        return progress if time.monotonic() - at < _REMARK_SECONDS else None

    def say(self, progress: Progress) -> None:
        self._remark = time.monotonic(), progress


class BulkCaller:
    """Serves one run. `bill` is given the answers that were paid for, some at a time."""

    def __init__(
        self,
        connections: ConnectionStore,
        prices: Prices,
        cache: AnswerCache,
        limits: Limits,
        bill: Callable[[list[Answer]], object],
    ) -> None:
        self._connections, self._prices, self._cache, self._bill = connections, prices, cache, bill
        self.limits, self.tally = limits, Tally()
        self._budget = None if limits.dollars is None else Budget(limits.dollars)
        self._all_slots = asyncio.Semaphore(limits.concurrency) if limits.concurrency else nullcontext()
        self._lanes: dict[str, _Lane] = {}
        self._pricers: dict[str, Pricer] = {}
        self._under_way: dict[bytes, asyncio.Event] = {}
        self._asked: dict[bytes, Answer | None] = {}  # the shared calls of this run; None if the cache has the answer
        self._unbilled: list[Answer] = []
        self._billed_at = time.monotonic()
        self._begun = 0

    def set_limits(self, limits: Limits) -> None:
        """Moves the caps, to which all that was spent so far still counts."""
        self.limits = limits
        if self._budget and limits.dollars is not None:
            self._budget.dollars = limits.dollars

    def most_at_once(self, connection: Connection) -> int:
        return 1 if connection.is_embedded else self.limits.concurrency or connection.most_at_once

    async def answer(
        self, call: Call, key: bytes, health: Health, keep: Callable[[Answer], bool] | None = None
    ) -> Answer:
        """Sends the call, and caches a finished answer unless `keep` objects. May raise `BudgetSpentError`."""
        lane = self._lane(call.connection)
        async with lane.slots, self._all_slots:
            answer = _refused(call, health.fault) if health.fault else await self._paid_for(call, lane, health)
        if not answer.error and (keep is None or keep(answer)):
            await self._cache.put(key, answer)
        return answer

    async def shared_answer(
        self, call: Call, key: bytes, health: Health, keep: Callable[[Answer], bool] | None = None
    ) -> Answer:
        """Like `answer`, for a call that the cache or another part of this run may have answered."""
        while earlier := self._under_way.get(key):
            await earlier.wait()
        ended = self._under_way[key] = asyncio.Event()
        try:
            answer = self._asked.get(key)
            if answer is None and (key in self._asked or not self.limits.fresh):
                answer = (await asyncio.to_thread(self._cache.get, [key])).get(key)
            if answer is None:
                answer = await self.answer(call, key, health, keep)
                self._asked[key] = answer if answer.error or (keep and not keep(answer)) else None
            return answer
        finally:
            del self._under_way[key]
            ended.set()

    def close(self) -> None:
        self._send_bill()
        for lane in self._lanes.values():
            if not lane.access.cancel():
                lane.access.exception()  # a fault that nobody waited for is not worth a warning

    def _lane(self, connection: Connection) -> _Lane:
        if connection.name not in self._lanes:
            most = self.most_at_once(connection)
            access = asyncio.ensure_future(asyncio.to_thread(self._connections.access, connection))
            pace = Pace(most, connection.requests_per_minute)
            self._lanes[connection.name] = _Lane(asyncio.Semaphore(most), pace, access)
        return self._lanes[connection.name]

    async def _paid_for(self, call: Call, lane: _Lane, health: Health) -> Answer:
        if self.limits.calls is not None and self._begun >= self.limits.calls:
            raise BudgetSpentError
        self._begun += 1
        if call.model not in self._pricers:
            model = split_model(call.model)[1]
            self._pricers[call.model] = await asyncio.to_thread(self._prices.pricer, call.connection, model)
        price, assembler = self._pricers[call.model], assembler_for(call)
        claim = Claim(self._budget, highest_cost(call, price)) if self._budget else None

        def paced(attempt: Stream) -> Stream:
            stream = lane.pace.paced(_unless_given_up(attempt, health))
            return claim.covering(stream) if claim else stream

        if claim:
            await claim.hold()
        try:
            await self._read(send(call, partial(asyncio.shield, lane.access), paced), health, price, assembler)
        finally:
            answer = assembler.answer()
            self._count(
                answer.model_copy(update={"cost": 0}) if answer.cost is None and price(Usage()) == 0 else answer, claim
            )
        return answer

    async def _read(self, chunks: Stream, health: Health, price: Pricer, assembler: Assembler) -> None:
        usage, is_priced = Usage(), False
        async with aclosing(chunks):
            async for chunk in chunks:
                assembler.add(chunk)
                match chunk:
                    case Usage():
                        usage = chunk
                    case Cost():
                        is_priced = True
                    case Progress():
                        self.tally.say(chunk)
                    case Finish():
                        health.note(chunk.error)
        if not is_priced and (dollars := price(usage)) is not None:
            assembler.add(Cost(dollars))

    def _count(self, answer: Answer, claim: Claim | None) -> None:
        was_turned_away = answer.error and answer.error.kind not in LOST and answer.timing.first_token is None
        self.tally.calls += 1
        self.tally.dollars += answer.cost or 0
        self.tally.unpriced += answer.cost is None and not was_turned_away
        if claim:
            # An answer that broke off has at best the counts of its start.
            claim.settle((answer.cost or 0) if was_turned_away else None if answer.error else answer.cost)
        self._unbilled.append(answer)
        if time.monotonic() - self._billed_at > _BILLING_SECONDS:
            self._send_bill()

    def _send_bill(self) -> None:
        if self._unbilled:
            self._bill(self._unbilled)
        self._unbilled, self._billed_at = [], time.monotonic()


async def _unless_given_up(attempt: Stream, health: Health) -> Stream:
    async with aclosing(attempt):
        if health.fault:
            raise ProviderError(health.fault.kind, health.fault.message)
        async for chunk in attempt:
            yield chunk


def _refused(call: Call, fault: ProviderError) -> Answer:
    assembler = Assembler(call.model)
    assembler.add(Finish("error", fault))
    return assembler.answer()
