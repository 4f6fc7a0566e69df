"""Shortens a prompt that is too large. System, purpose, current desk and prefix are never touched."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from workbench.agent.events import Shortened
from workbench.agent.ledger import Ledger
from workbench.agent.memory import SUMMARY_TOKENS, as_summary, summary_of
from workbench.calls.compose import Brief, Composition
from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr, trn
from workbench.core.jsontext import format_json, parse_json
from workbench.core.phrases import sentences
from workbench.core.tokens import estimate_tokens
from workbench.project.blocks import HistoryBlock
from workbench.project.desk import Step
from workbench.rendering.desk_text import transcript
from workbench.rendering.prompt import estimate_size
from workbench.rendering.scene import Scene
from workbench.rendering.values import gather_values

_UNTOUCHED = ("system", "purpose", "current_desk", "prefix")
_RESULT_LIMITS = (2000, 400, 80)  # characters


class Collapse:
    """It holds the brief and the scene of a round, and what it has shortened stays so for the round's later calls."""

    def __init__(self, ledger: Ledger, brief: Brief, scene: Scene) -> None:
        self._ledger, self.brief, self.scene = ledger, brief, scene
        self._notes: dict[str, str] = {}
        self._limits: dict[int, int] = {}  # of the results of each step
        self._unsigned = 0  # so many steps came before the prompt last changed, which voids their signatures
        self._target = 0

    def compose(self, **trying: Any) -> Composition:
        """Blocks. `trying` changes the scene for this once."""
        steps = [self._as_sent(index, step) for index, step in enumerate(self.scene.steps)]
        scene = replace(self.scene, steps=steps, notes=tuple(self._notes.values()), **trying)
        return self.brief.compose(self._ledger.stage.templates, scene)

    async def shorten(self, target: int) -> bool:
        """Stops once the estimate is within `target`. False if nothing could be shortened."""
        self._target, before = target, dict(self._notes)
        stages: Sequence[Callable[[Composition], Awaitable[None]]] = (
            self._drop_examples,
            self._summarise_history,
            self._summarise_rounds,
            self._cut_old_results,
            self._show_diff,
            self._cut_newest_results,
        )
        start = estimate_size((await asyncio.to_thread(self.compose)).prompt)
        for stage in stages:
            if self._excess(composition := await asyncio.to_thread(self.compose)) <= 0:
                break
            await stage(composition)
        for note in (note for kind, note in self._notes.items() if note != before.get(kind)):
            self._ledger.tell(Shortened(note))
            self._unsigned = len(self.scene.steps)
        return estimate_size((await asyncio.to_thread(self.compose)).prompt) < start

    def _excess(self, composition: Composition) -> int:
        return estimate_size(composition.prompt) - self._target

    def _as_sent(self, index: int, step: Step) -> Step:
        limit = self._limits.get(index)
        is_signed = (
            index >= self._unsigned and step.carried is not None and step.carried.model == self.brief.entry.model
        )
        uses = (
            tuple(use.model_copy(update={"result": _cut(use.result or "", limit)}) for use in step.uses)
            if limit
            else step.uses
        )
        return step.model_copy(update={"uses": uses, "carried": step.carried if is_signed else None})

    async def _drop_examples(self, composition: Composition) -> None:
        """One at a time from the block that has the most, and there the least useful."""
        loose = {block.key for layer, block in self.brief.project.all_blocks() if layer not in _UNTOUCHED}

        def counts(of: Composition) -> dict[str, int]:
            return {key: len(rows) for key, rows in of.prompt.examples.items() if key in loose}

        def dropping(number: int) -> Composition:
            left = counts(composition)
            for _ in range(number):
                left[max(left, key=left.__getitem__)] -= 1
            self.scene = replace(self.scene, most_examples=left)
            return self.compose()

        def fewest() -> int:
            low, high = 1, sum(counts(composition).values())
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if self._excess(dropping(middle)) <= 0 else (middle + 1, high)
            return sum(counts(dropping(high)).values())

        if any(counts(composition).values()):
            left = await asyncio.to_thread(fewest)
            self._notes["examples"] = trn(
                "To fit the context, the least useful examples were dropped; {n} is left.",
                "To fit the context, the least useful examples were dropped; {n} are left.",
                left,
            )

    async def _summarise_history(self, composition: Composition) -> None:
        """It is cut only before a user's message, so a tool call keeps its result."""
        brief, excess = self.brief, self._excess(composition)
        known = (await asyncio.to_thread(gather_values, brief.project, brief.folder, brief.given)).known
        for layer, block in brief.project.all_blocks():
            if isinstance(block, HistoryBlock) and block.enabled and layer not in _UNTOUCHED and excess > 0:
                value = known.get(name := block.history.strip()) or []
                messages = (parse_json(value) if value.strip() else []) if isinstance(value, str) else value
                turns: list[list[dict[str, object]]] = []
                for message in (each for each in messages if each["role"] not in ("system", "developer")):
                    turns += [[]] if not turns or message["role"] == "user" else []
                    turns[-1].append(message)
                records = ["\n".join(map(_line, turn)) for turn in turns]
                if count := await self._fold(records, excess, "history"):
                    rules = [each for each in messages if each["role"] in ("system", "developer")]
                    left = [*rules, *(message for turn in turns[count:] for message in turn)]
                    self.brief = replace(self.brief, given={**self.brief.given, name: left})
                    excess = self._excess(await asyncio.to_thread(self.compose))

    async def _summarise_rounds(self, composition: Composition) -> None:
        rounds, before = self.scene.rounds, self.scene.rounds_before
        without = await asyncio.to_thread(self.compose, rounds=())
        if self._excess(without) >= self._excess(composition):  # the prompt leaves the log out
            return
        records = [transcript([each], number) for number, each in enumerate(rounds, before)]
        if count := await self._fold(records, self._excess(composition), "rounds"):
            self.scene = replace(self.scene, rounds=rounds[count:], rounds_before=before + count)

    async def _fold(self, records: list[str], excess: int, kind: str) -> int:
        """Takes enough of the oldest into the summary, and says how many."""
        if not records:
            return 0
        room = max(32, min(SUMMARY_TOKENS, self._target // 8))
        count, freed = 0, 0
        while count < len(records) and freed < excess + room:
            count, freed = count + 1, freed + estimate_tokens(records[count])
        try:
            summary = self.scene.remembered
            for part in _parts(records[:count], max(200, self._target // 2)):
                record = "\n".join(filter(None, [summary, part]))
                summary = as_summary(
                    await summary_of(self._ledger, self.brief.project, self.brief.entry.model, record, room)
                )
            self.scene = replace(self.scene, remembered=summary)
            self._notes[kind] = _summarised(kind, len(records) - count)
        except WorkbenchError as error:
            self._notes[kind] = _left_out(kind, len(records) - count, error)
        return count

    async def _cut_old_results(self, composition: Composition) -> None:
        await self._cut_results(range(len(self.scene.steps) - 1))

    async def _cut_newest_results(self, composition: Composition) -> None:
        await self._cut_results(range(len(self.scene.steps))[-1:])

    async def _cut_results(self, indexes: range) -> None:
        for limit in _RESULT_LIMITS:
            for index in indexes:
                longest = max((len(use.result or "") for use in self.scene.steps[index].uses), default=0)
                if longest > limit and limit < self._limits.get(index, longest):
                    self._limits[index] = limit
                    self._notes["results"] = tr(
                        "To fit the context, tool results were cut to as few as {n} characters.",
                        n=min(self._limits.values()),
                    )
                    if self._excess(await asyncio.to_thread(self.compose)) <= 0:
                        return

    async def _show_diff(self, composition: Composition) -> None:
        if self.scene.original and not self.scene.original_as_diff:
            shown = await asyncio.to_thread(self.compose, original_as_diff=True)
            if self._excess(shown) < self._excess(composition):
                self.scene = replace(self.scene, original_as_diff=True)
                self._notes["diff"] = tr("To fit the context, the original desk is shown as a diff.")


def _summarised(kind: str, kept: int) -> str:
    if kind == "rounds":
        return tr("To fit the context, earlier rounds were summarised (kept whole: {n}).", n=kept)
    return tr("To fit the context, turns of the history were summarised (kept whole: {n}).", n=kept)


def _left_out(kind: str, kept: int, error: WorkbenchError) -> str:
    if kind == "rounds":
        note = tr("To fit the context, earlier rounds were left out (kept: {n}).", n=kept)
    else:
        note = tr("To fit the context, turns of the history were left out (kept: {n}).", n=kept)
    return sentences(note, tr("No summary could be had: {cause}", cause=error.message))


def _line(message: dict[str, object]) -> str:
    said = (
        each if isinstance(each, str) else format_json(each, None)
        for each in map(message.get, ("content", "tool_calls"))
        if each
    )
    return f"{message['role']}: {' '.join(said)}"


def _parts(records: list[str], most_tokens: int) -> list[str]:
    """The summariser has the same small context."""
    parts: list[str] = []
    for record in records:
        record = _cut(record, len(record) * most_tokens // max(1, estimate_tokens(record)))
        if parts and estimate_tokens(parts[-1]) + estimate_tokens(record) <= most_tokens:
            parts[-1] += "\n" + record
        else:
            parts.append(record)
    return parts


def _cut(text: str, most: int) -> str:
    return (
        text
        if len(text) <= most
        else f"{text[: most // 2]} [… {len(text) - most} characters left out …] {text[-(most // 2) :]}"
    )
