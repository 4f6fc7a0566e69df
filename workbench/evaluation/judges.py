"""Asks a judge like any other model: through the cache, and within the run's limits and budget."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from workbench.calls.bulk import BulkCaller
from workbench.calls.cache_keys import call_key
from workbench.calls.health import Health
from workbench.calls.plain import plain_brief
from workbench.calls.prepare import Call
from workbench.core.answer import Answer
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.evaluation.checks.marks import CheckError, NotYetError
from workbench.evaluation.job import Bench
from workbench.project.schema import split_model

T = TypeVar("T")

_MOST_TOKENS = 4096  # a model that reasons needs room before its verdict
_MOST_EMBEDDED_TOKENS = 256


class Judges:
    """Without a caller, only verdicts that are in the cache can be had."""

    def __init__(self, bench: Bench, caller: BulkCaller | None = None) -> None:
        self._bench, self._caller = bench, caller
        self._connection = cache(bench.connections.get)
        self._health: defaultdict[str, Health] = defaultdict(Health)

    def call(self, model: str, system: str, user: str) -> Call:
        """Blocks."""
        connection = self._connection(split_model(model)[0])
        most = _MOST_EMBEDDED_TOKENS if connection.is_embedded else _MOST_TOKENS
        brief = plain_brief(model, None, {"temperature": 0, "max_tokens": most}, system=system, purpose=user)
        composition = brief.compose(self._bench.templates)
        return self._bench.prepare(composition, connection)

    async def __call__(self, model: str, system: str, user: str, read: Callable[[str], T]) -> T:
        def is_readable(answer: Answer) -> bool:
            try:
                _verdict(answer, read)
            except CheckError:
                return False
            return True

        try:
            call = await asyncio.to_thread(self.call, model, system, user)
        except InputError as error:
            raise CheckError(error.message) from None
        key = call_key(call)
        if self._caller:
            return _verdict(await self._caller.shared_answer(call, key, self._health[model], is_readable), read)
        if known := await asyncio.to_thread(self._bench.cache.get, [key]):
            return _verdict(known[key], read)
        raise NotYetError


def _verdict(answer: Answer, read: Callable[[str], T]) -> T:
    if answer.error:
        raise CheckError(tr("The judge {model} failed: {cause}", model=answer.model, cause=answer.error.message))
    if answer.finish != "stop":  # a verdict in the middle of its reasoning may not be its last word
        raise CheckError(tr("The judge {model} did not finish its verdict.", model=answer.model))
    return read(answer.text)
