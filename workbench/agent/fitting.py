"""Asks with a prompt that fits: shortened beforehand by our count, or afterwards by the provider's."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from workbench.agent.collapse import Collapse
from workbench.agent.events import Errand
from workbench.agent.ledger import Ledger
from workbench.calls.prepare import Call
from workbench.calls.send import assembler_for
from workbench.core.answer import Answer, Failure
from workbench.core.chunks import Finish
from workbench.core.errors import ContextTooLargeError
from workbench.core.i18n import tr
from workbench.rendering.prompt import estimate_size

_MOST_RETRIES = 4
_SURELY_OVER = 1.3  # our count is an estimate, so nearer the limit the provider decides
_MARGIN, _BLIND_CUT = 0.9, 0.7


def room_of(call: Call) -> int | None:
    """For the prompt, with some left for the answer."""
    size = call.context_size
    return size and size - min(call.composition.params.max_tokens or 0, size // 4)


def is_too_large(call: Call) -> bool:
    return (room := room_of(call)) is not None and estimate_size(call.composition.prompt) > room


async def ask_fitting(ledger: Ledger, collapse: Collapse, errand: Errand) -> Answer:
    call = await _prepared(ledger, collapse)
    if is_too_large(call) and await collapse.shorten(room_of(call) or 0):
        call = await _prepared(ledger, collapse)
    size, limit = estimate_size(call.composition.prompt), call.context_size
    if limit and size > limit * _SURELY_OVER and not call.connection.is_embedded:  # that one counts exactly, for free
        return _refused(call, size, limit)
    for attempt in range(_MOST_RETRIES + 1):
        answer, size = await ledger.ask(call, errand), estimate_size(call.composition.prompt)
        if not answer.error or answer.error.kind != "context_too_large":
            return answer
        current, target = ((answer.error.model_extra or {}).get(name) for name in ("current_size", "target_size"))
        share = target / current * _MARGIN if current and target and target < current else _BLIND_CUT
        if attempt == _MOST_RETRIES or not await collapse.shorten(int(size * share)):
            break
        call = await _prepared(ledger, collapse)
    assert answer.error
    sizes = {"current_size": current or size, "target_size": target or limit}
    return answer.model_copy(update={"error": Failure(**answer.error.model_dump() | sizes)})


async def _prepared(ledger: Ledger, collapse: Collapse) -> Call:
    """It fetches the embeddings that rendering asks for, and renders again."""
    stage = ledger.stage
    fetched: dict[tuple[str, tuple[str, ...]], list[list[float]] | None] = {}

    def vectors(model: str, texts: Sequence[str]) -> list[list[float]] | None:
        return fetched.setdefault((model, tuple(texts)), None)

    collapse.scene = replace(collapse.scene, vectors=vectors)
    composition = await asyncio.to_thread(collapse.compose)
    composition.prompt.check()
    if fetched:
        fetched |= {wanted: await stage.vectors.fetch(*wanted) for wanted in fetched}
        composition = await asyncio.to_thread(collapse.compose)
    return await asyncio.to_thread(stage.prepare, composition)


def _refused(call: Call, size: int, limit: int) -> Answer:
    message = tr("The prompt has about {size:,} tokens, and {model} takes {limit:,}. Nothing more can be shortened.")
    text, assembler = message.format(size=size, model=call.model, limit=limit), assembler_for(call)
    assembler.add(
        Finish("error", ContextTooLargeError(text, current_size=size, target_size=limit, model_name=call.model))
    )
    return assembler.answer()
