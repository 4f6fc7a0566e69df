"""The one loop: from a prompt to its final answer, through chained prompts, tools and edits."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from workbench.agent import memory
from workbench.agent.collapse import Collapse
from workbench.agent.edits.apply import Applied, apply_answer
from workbench.agent.events import Errand, FinalAnswer, Linked, RoundFinished, ToolCreated, ToolFinished, ToolStarted
from workbench.agent.fitting import ask_fitting
from workbench.agent.ledger import Ledger, summed
from workbench.agent.links import LinkError, linked_briefs, linked_calls
from workbench.agent.react import read_react
from workbench.agent.stage import Stage
from workbench.agent.tools.toolbox import Toolbox
from workbench.calls.compose import Brief
from workbench.core.answer import Answer, Assembler, CalledTool, CarriedData, Failure
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.i18n import tr, trn
from workbench.project.base import new_id
from workbench.project.desk import Link, Round, Step, ToolUse, changed, changes_between
from workbench.rendering.scene import NO_SCENE, Scene
from workbench.rendering.turns import react_words

_CUT_OFF = "The answer was not finished."


class Turn:
    """One round. Cancel `complete` to stop it; `so_far` then has what came of it."""

    def __init__(
        self,
        stage: Stage,
        brief: Brief,
        scene: Scene = NO_SCENE,
        *,
        earlier: Sequence[Round] | None = None,
        parent: str | None = None,
        links: Sequence[Link] = (),
        errand: Errand = "answer",
        follows_calls: bool = False,
    ) -> None:
        """With `earlier`, it updates the memory for the round that follows. `links` are not asked again.

        `follows_calls` is for a later round of one command, which can no longer say that nothing was sent.
        """
        self._follows_calls = follows_calls
        self._stage, self._brief, self._scene, self._earlier, self._errand = stage, brief, scene, earlier, errand
        self._id, self._parent, self._ledger = new_id() + new_id(), parent, Ledger(stage)
        self._links, self._steps = list(links), list(scene.steps)
        self._files = changed(scene.current, (step.changes for step in scene.steps))
        self._fingerprint = ""
        self._notes: list[str] = []
        self._round: Round | None = None

    def so_far(self) -> Round:
        streaming = self._ledger.streaming or Assembler(self._brief.entry.model)
        return self._round or self._as_round(streaming.answer().model_copy(update={"finish": "cancelled"}))

    async def complete(self) -> Round:
        """Raises `InputError` only while nothing has been sent. A later fault becomes the answer's error."""
        try:
            self._round = await self._work()
        except WorkbenchError as error:
            is_bad_input = isinstance(error, InputError)
            if is_bad_input and not (self._ledger.answers or self._follows_calls):
                raise
            failure = Failure(**error.as_json() | ({"kind": "bad_request"} if is_bad_input else {}))
            self._round = self._as_round(
                Answer(id=self._id, model=self._brief.entry.model, finish="error", error=failure)
            )
        if self._errand == "answer":
            self._ledger.tell(FinalAnswer(self._round.answer))
            self._round = await self._with_memory(self._round)
            self._ledger.tell(RoundFinished(self._round))
        return self._round

    async def _work(self) -> Round:
        stage, brief = self._stage, self._brief
        first = await asyncio.to_thread(brief.compose, stage.templates, self._scene)
        first.prompt.check()
        self._fingerprint, project = first.fingerprint(), brief.project
        if pending := await asyncio.to_thread(linked_briefs, first):  # bad input shows before any link is paid for
            await asyncio.to_thread(stage.prepare, first)
            await asyncio.to_thread(linked_calls, first, stage.templates, stage.prepare)
        async with AsyncExitStack() as closing:
            box = None
            if project.agent and project.tools:
                toolbox = Toolbox(
                    project.tools,
                    brief.folder,
                    stage.templates,
                    stage.scripts,
                    stage.user,
                    self._files,
                    stage.functions,
                )
                box = await closing.enter_async_context(toolbox)
            if pending:
                brief = await self._with_links(pending)
            scene = replace(self._scene, tools=box.specs if box else None)
            return await self._loop(Collapse(self._ledger, brief, scene), box)

    async def _with_links(self, pending: dict[Link, Brief]) -> Brief:
        known = {(link.variable, link.prompt): link for link in self._links}
        self._links = []
        for link, brief in pending.items():
            if (done := known.get((link.variable, link.prompt))) is None:
                answer = (await Turn(self._stage, brief, errand="link").complete()).answer
                self._ledger.answers.append(answer)
                if answer.finish != "stop":
                    raise LinkError(link.prompt, answer)
                done = link.model_copy(update={"text": answer.text})
            self._links.append(done)
            self._ledger.tell(Linked(done))
        return replace(self._brief, given={**self._brief.given, **{link.variable: link.text for link in self._links}})

    async def _loop(self, collapse: Collapse, box: Toolbox | None) -> Round:
        agent, must_answer = self._brief.project.agent, False
        while True:
            is_last = agent is None or must_answer or len(self._steps) >= agent.max_steps
            collapse.scene = replace(collapse.scene, steps=tuple(self._steps), is_last=is_last and box is not None)
            answer = await ask_fitting(self._ledger, collapse, self._errand)
            self._notes += answer.notes
            text, uses = self._read(answer, box)
            if answer.finish not in ("stop", "tool_calls"):
                is_cut = answer.finish != "error" and bool(self._scene.original)
                if is_cut:  # what its tools did is half of the work
                    self._files = dict(self._scene.current)
                return self._as_round(answer, Applied({}, _CUT_OFF * is_cut, "" if is_cut else answer.text))
            if box and uses and not is_last:
                await self._take_step(answer, text, uses, box)
            elif box and not text.strip() and not is_last:
                must_answer = True
            elif (applied := await self._applied(text, is_final=not uses)).report and not is_last:
                self._steps.append(Step(run=answer.id, text=text, report=applied.report))
            else:
                self._files = changed(self._files, [applied.changes])
                return self._as_round(self._final(answer, text, is_forced=is_last) if box else answer, applied)

    def _read(self, answer: Answer, box: Toolbox | None) -> tuple[str, list[ToolUse]]:
        """What the model says, and which tools it wants."""
        number, words = len(self._steps) + 1, react_words(self._brief.project.agent)
        if box and words:
            said = read_react(answer.text, words, box.specs)
            uses = [ToolUse(id=f"call_{number}", name=said.tool, arguments=said.arguments)] if said.tool else []
            return said.thought if uses else said.final or "", uses
        ids = [call.id for call in answer.tool_calls]
        return answer.text, [
            ToolUse(
                id=call.id if call.id and ids.count(call.id) == 1 else f"call_{number}_{at}",
                name=call.name,
                arguments=call.arguments,
            )
            for at, call in enumerate(answer.tool_calls, 1)
        ]

    async def _take_step(self, answer: Answer, text: str, uses: list[ToolUse], box: Toolbox) -> None:
        """The tools run in the order of the calls, as they share the desk."""
        before, applied = self._files, await self._applied(text, is_final=False)
        carried = CarriedData(model=answer.model, data=answer.carried) if answer.carried else None
        box.files = changed(before, [applied.changes])
        self._steps.append(Step(run=answer.id, text=text, uses=tuple(uses), report=applied.report, carried=carried))
        for use in uses:
            self._ledger.tell(ToolCreated(use))
        for index, use in enumerate(uses):
            self._ledger.tell(ToolStarted(use))
            uses[index] = await box.use(use)
            self._files = dict(box.files)
            outcome = {"uses": tuple(uses), "changes": changes_between(before, self._files)}
            self._steps[-1] = self._steps[-1].model_copy(update=outcome)
            self._ledger.tell(ToolFinished(uses[index]))

    async def _applied(self, text: str, *, is_final: bool) -> Applied:
        """Beside a tool call, or once tools have changed the desk, a code block is more likely a quote than a file."""
        if not self._scene.original:
            return Applied({}, "", text)
        may_replace = is_final and self._files == self._scene.current
        whole = self._brief.project.desk.whole_answers
        return await asyncio.to_thread(apply_answer, text, self._files, whole_answers=whole, only_edits=not may_replace)

    def _final(self, answer: Answer, text: str, *, is_forced: bool) -> Answer:
        agent, results = self._brief.project.agent, [use.result for step in self._steps for use in step.uses]
        if is_forced and agent and len(self._steps) >= agent.max_steps:
            self._notes.append(
                trn(
                    "The limit of {n} step was reached, so the model had to answer.",
                    "The limit of {n} steps was reached, so the model had to answer.",
                    agent.max_steps,
                )
            )
        if not text.strip():
            self._notes.append(tr("The model gave no final answer, so this is the workbench's own text."))
            text = (
                f"No answer was given. The last tool result was: {results[-1]}" if results else "No answer was given."
            )
        reworded = {"text": text, "prefix_length": 0, "tokens": ()} if text != answer.text else {}
        return answer.model_copy(update={**reworded, "finish": "stop", "tool_calls": ()})

    def _as_round(self, last: Answer, applied: Applied | None = None) -> Round:
        uses = (use for step in self._steps for use in step.uses)
        made = (CalledTool(name=use.name, arguments=use.arguments, result=use.result) for use in uses)
        answer = summed(last, self._ledger.answers).model_copy(
            update={
                "tool_calls": (*made, *last.tool_calls),
                "notes": tuple(dict.fromkeys([*self._notes, *last.notes])),
                "prompt": self._fingerprint,
                "variant": self._brief.entry.variant,
                "carried": "",
            }
        )
        has_ended = applied is not None and not answer.error
        return Round(
            id=self._id,
            parent=self._parent,
            purpose=self._scene.purpose,
            links=tuple(self._links),
            steps=tuple(self._steps),
            answer=answer,
            prose=applied.reply if applied and applied.reply.strip() != answer.text.strip() else None,
            changes=changes_between(self._scene.current, self._files) if has_ended else {},
            report=applied.report if applied else "",
        )

    async def _with_memory(self, done: Round) -> Round:
        if self._earlier is None or not done.counts:
            return done
        kept, notes, calls = None, done.answer.notes, len(self._ledger.answers)
        try:
            kept = await memory.remembered(self._ledger, self._brief.project, done.answer.model, [*self._earlier, done])
        except WorkbenchError as error:
            notes = (*notes, tr("The memory was not updated, so the rounds stay whole. {cause}", cause=error.message))
        answer = summed(done.answer, [done.answer, *self._ledger.answers[calls:]]).model_copy(update={"notes": notes})
        return done.model_copy(update={"remembered": kept, "answer": answer})
