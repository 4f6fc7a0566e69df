"""One answer. The loop works on the runtime's thread, and sends the caller what to show and which functions to run."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from workbench.agent import events as loop
from workbench.agent.links import code_to_allow
from workbench.agent.rounds import next_turn
from workbench.agent.tools.results import raised
from workbench.agent.tools.toolbox import Nobody
from workbench.agent.turn import Turn
from workbench.api.callers import Caller
from workbench.api.errors import error_of, refusing_bad_input
from workbench.api.functions import Function, result_text
from workbench.api.recipe import Recipe
from workbench.api.records import Answer, Chunk, Event
from workbench.api.reporting import Reporter, finished_event
from workbench.api.runtime import Runtime, current_runtime
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.tools import ToolResult
from workbench.project.desk import Desk, Round
from workbench.project.schema import ModelEntry

Listener = Callable[[Event], object]


@dataclass(frozen=True, slots=True)
class Question:
    recipe: Recipe
    entry: ModelEntry
    given: Mapping[str, Any]
    desk: Desk | None = None  # the earlier turns of a conversation
    keep: Callable[[Round], None] | None = None  # is given the round unless it fails


@dataclass(frozen=True, slots=True)
class _Errand:
    function: Function
    arguments: dict[str, Any]
    result: Future[ToolResult] = field(default_factory=Future)


@dataclass(frozen=True, slots=True)
class _Ending:
    round: Round
    answer: Answer
    last: Chunk


async def chunks_for(question: Question, on_event: Listener | None, caller: Caller) -> AsyncGenerator[Chunk, None]:
    """However it is left, the request is closed."""
    with refusing_bad_input():
        runtime = current_runtime()
    work = runtime.loop.submit(_work(runtime, question, caller))
    # Work is cancelled only if nobody waits, or at exit, where waking a daemon thread would only make it complain.
    work.add_done_callback(lambda done: None if done.cancelled() else caller.deliver(done))
    try:
        while (message := await caller.receive()) is not work:
            match message:
                case Chunk():
                    yield message
                case Event() if on_event:
                    await caller.settled(on_event(message))
                case _Errand():
                    await _run(message, caller)
    finally:
        with suppress(RuntimeError):  # the runtime was closed at exit
            work.cancel()
    with refusing_bad_input():
        ending = work.result()
    if on_event:
        await caller.settled(on_event(finished_event(ending.round, ending.answer)))
    if failure := ending.round.answer.error:
        raise error_of(failure, ending.answer)
    if question.keep:
        question.keep(ending.round)
    yield ending.last


async def _run(errand: _Errand, caller: Caller) -> None:
    try:
        returned = await caller.run(errand.function.with_arguments(errand.arguments))
        result = ToolResult(result_text(await caller.settled(returned)))
    except Exception as error:
        result = raised(error)
    with suppress(InvalidStateError):  # the round has ended meanwhile
        errand.result.set_result(result)


async def _work(runtime: Runtime, question: Question, caller: Caller) -> _Ending:
    recipe, services, is_turn = question.recipe, runtime.services, question.desk is not None
    brief = await asyncio.to_thread(recipe.brief, question.entry, question.given, services.templates, is_turn=is_turn)
    scripts = runtime.trusted_scripts if recipe.trust else services.scripts
    for code in await asyncio.to_thread(code_to_allow, brief.project, brief.folder, scripts):
        message = tr("{code} has not been allowed to run. Read it, then pass trust=True or allow it in the window.")
        raise InputError(message.format(code=code.summary))
    reporter = await asyncio.to_thread(Reporter, brief, recipe)

    def listen(event: loop.Event) -> None:
        for report in reporter.of_event(event):
            caller.deliver(report)

    functions = {name: partial(_ask_caller, caller, each) for name, each in recipe.tools.functions.items()}
    stage = services.stage(recipe.path, Nobody(), listen, record=recipe.record)
    stage = replace(stage, scripts=scripts, functions=functions)
    if desk := question.desk:
        done = await next_turn(stage, brief, desk, desk.head, question.given["input"]).complete()
    else:
        done = await Turn(stage, brief).complete()
    answer = reporter.answer_of(done)
    return _Ending(done, answer, reporter.last_chunk(answer))


async def _ask_caller(caller: Caller, function: Function, arguments: dict[str, Any]) -> ToolResult:
    caller.deliver(errand := _Errand(function, arguments))
    return await asyncio.wrap_future(errand.result)
