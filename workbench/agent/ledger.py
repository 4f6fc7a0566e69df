"""Makes the calls of one round, and adds up what they used."""

import asyncio
from collections.abc import Sequence

from workbench.agent.events import CallStarted, Errand, Event, Streamed, log
from workbench.agent.stage import Stage
from workbench.calls.plain import plain_brief
from workbench.calls.prepare import Call
from workbench.calls.send import assembler_for
from workbench.core.answer import Answer, Assembler, Timing, TokenUsage
from workbench.core.chunks import Chunk
from workbench.project.schema import Project


class Ledger:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.answers: list[Answer] = []
        self.streaming: Assembler | None = None  # the round's own answer, while it arrives

    def tell(self, event: Event) -> None:
        log(event)
        self.stage.listen(event)

    async def ask(self, call: Call, errand: Errand) -> Answer:
        assembler = assembler_for(call)

        def add(chunk: Chunk) -> None:
            assembler.add(chunk)
            self.tell(Streamed(chunk, errand))

        self.streaming = assembler if errand == "answer" else None
        self.tell(CallStarted(call, errand))
        self.answers.append(await self.stage.ask(call, add))
        self.streaming = None
        return self.answers[-1]

    async def ask_aside(self, model: str, owner: Project, system: str, user: str, most_tokens: int) -> Answer:
        brief = plain_brief(model, owner, {"temperature": 0, "max_tokens": most_tokens}, system=system, purpose=user)
        call = await asyncio.to_thread(lambda: self.stage.prepare(brief.compose(self.stage.templates)))
        return await self.ask(call, "memory")


def summed(last: Answer, answers: Sequence[Answer]) -> Answer:
    """`last` with the usage, cost and time of all. What one of them lacks, the sum lacks too."""
    paid = [each for each in answers if not each.error or each.text or each.usage.input_tokens]
    if not paid or [each.id for each in answers] == [last.id]:
        return last
    counts = {name: [getattr(each.usage, name) for each in paid] for name in TokenUsage.model_fields}
    usage = TokenUsage(**{name: sum(found) for name, found in counts.items() if None not in found})
    costs, times = [each.cost for each in paid], [each.timing.last_token for each in paid]
    timing = Timing(
        first_token=paid[0].timing.first_token, last_token=round(sum(filter(None, times)), 3) if any(times) else None
    )
    cost = None if None in costs else sum(filter(None, costs))
    return last.model_copy(update={"usage": usage, "cost": cost, "timing": timing})
