"""Turns what the loop tells into the chunks, events and answers that programs see."""

import codecs
from collections.abc import Iterator
from copy import deepcopy

from workbench.agent import events as loop
from workbench.agent.links import involved
from workbench.api.recipe import Recipe
from workbench.api.records import Answer, Chunk, Event, EventKind, ToolCall, Usage
from workbench.calls.compose import Brief
from workbench.core.chunks import Prefix, Progress, ReasoningDelta, TextDelta
from workbench.core.i18n import tr
from workbench.project.desk import Round, ToolUse

_KINDS: dict[type, EventKind] = {
    loop.CallStarted: "call_started",
    loop.Linked: "linked",
    loop.Shortened: "shortened",
    loop.ToolCreated: "tool_requested",
    loop.ToolStarted: "tool_started",
    loop.ToolFinished: "tool_finished",
}


class _WholeCharacters:
    """Holds back half an emoji, which could not be printed, until the next piece brings the rest."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-16-le")("replace")

    def feed(self, piece: str) -> str:
        return self._decoder.decode(piece.encode("utf-16-le", "surrogatepass"))


class Reporter:
    def __init__(self, brief: Brief, recipe: Recipe) -> None:
        """Blocks."""
        # In a tool loop, only the end of a call shows whether its text is the answer.
        self._is_live = not (brief.project.agent and brief.project.tools)
        tools = (tool for project, _ in involved(brief.project, brief.folder) for tool in project.tools)
        self._mocks = {tool.called for tool in tools if tool.source in ("mock", "table")} - set(recipe.tools.functions)
        self._used: set[str] = set()  # by chained prompts too
        self._warnings = recipe.warnings
        self._text, self._reasoning = _WholeCharacters(), _WholeCharacters()
        self._streamed = 0  # characters of the answer

    def of_event(self, event: loop.Event) -> Iterator[Chunk | Event]:
        match event:
            case loop.Streamed(Progress(message)):
                yield Event(kind="progress", text=message)
            case loop.Streamed(Prefix(piece) | TextDelta(piece), "answer") if text := self._text.feed(piece):
                yield Event(kind="text", text=text)
                if self._is_live:
                    self._streamed += len(text)
                    yield Chunk(text=text)
            case loop.Streamed(ReasoningDelta(piece), "answer") if text := self._reasoning.feed(piece):
                yield Chunk(reasoning=text)
            case loop.ToolCreated(use) | loop.ToolStarted(use) | loop.ToolFinished(use):
                self._used.add(use.name)
                yield Event(kind=_KINDS[type(event)], text=loop.describe(event), tool=_tool_call(use))
            case _ if type(event) in _KINDS:
                yield Event(kind=_KINDS[type(event)], text=loop.describe(event))

    def answer_of(self, done: Round) -> Answer:
        answer, uses = done.answer, [use for step in done.steps for use in step.uses]
        not_run = (ToolCall(name=call.name, arguments=call.arguments) for call in answer.tool_calls[len(uses) :])
        mocked = (
            tr("The result of “{name}” was made up by its mock. Pass a function of that name in its place.", name=name)
            for name in sorted(self._used & self._mocks)
        )
        return Answer(
            id=answer.id,
            model=answer.model,
            text=answer.text,
            finish=answer.finish,
            reasoning=answer.reasoning,
            tool_calls=(*map(_tool_call, uses), *not_run),
            usage=Usage(input_tokens=answer.usage.input_tokens, output_tokens=answer.usage.output_tokens),
            cost=answer.cost,
            notes=(*self._warnings, *answer.notes, *mocked),
        )

    def last_chunk(self, answer: Answer) -> Chunk:
        return Chunk(text=answer.text[self._streamed :], answer=answer)


def finished_event(done: Round, answer: Answer) -> Event:
    return Event(kind="finished", text=loop.describe(loop.FinalAnswer(done.answer)), answer=answer)


def _tool_call(use: ToolUse) -> ToolCall:
    return ToolCall(name=use.name, arguments=deepcopy(use.arguments), result=use.result, is_error=use.is_error)
