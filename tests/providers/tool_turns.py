"""Prompts with tools, built by hand so that no loop is needed."""

import json
from dataclasses import replace
from pathlib import Path

from tests.support.projects import project_of
from workbench.calls.compose import compose
from workbench.calls.send import assembler_for
from workbench.core.messages import Message, Span, Text, ToolCall
from workbench.core.tools import ToolSpec

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = ToolSpec("weather", "The weather in a city.", CITY)
_ORIGIN = Span("", "purpose", "test")


def said(role, text, *calls, **fields):
    texts = (Text((_ORIGIN._replace(text=text),)),) if text else ()
    return Message(role, (*texts, *(ToolCall(*call, _ORIGIN) for call in calls)), **fields)


def step(answer, *results):
    """The answer and its calls' results, as the next request holds them. A result that starts with "!" failed."""
    calls = [(each.id or f"made{n}", each.name, json.dumps(each.arguments)) for n, each in enumerate(answer.tool_calls)]
    return [
        said("assistant", answer.text, *calls, carried=answer.carried),
        *(
            said("tool", result.lstrip("!"), tool_call_id=call[0], is_error=result.startswith("!"))
            for call, result in zip(calls, results or ["ok"] * len(calls), strict=True)
        ),
    ]


def with_tools(services, *turns, tools=(WEATHER,), may_call=True, model="test/tiny", purpose="Hi", **params):
    project = project_of({"purpose": purpose}, models=[model], params=params)
    composition = compose(project, project.models[0], Path(), services.templates)
    messages = (*composition.prompt.messages, *turns)
    prompt = replace(composition.prompt, messages=messages, tools=tools, may_call=may_call)
    return services.prepare(replace(composition, prompt=prompt))


async def ask(services, *turns, **settings):
    call = with_tools(services, *turns, **settings)
    assembler = assembler_for(call)
    async for chunk in services.send(call):
        assembler.add(chunk)
    return assembler.answer()
