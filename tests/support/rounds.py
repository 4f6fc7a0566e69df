"""Rounds against the scripted server."""

import json
from pathlib import Path

from tests.support.projects import project_of
from tests.support.server import delta, says
from workbench.agent.rounds import next_turn
from workbench.agent.tools.toolbox import Nobody
from workbench.agent.turn import Turn
from workbench.calls.compose import Brief
from workbench.project.desk import Desk

NUMBERS = {"type": "object", "properties": {"a": {"type": "number"}, "b": {"type": "number"}}, "required": ["a", "b"]}
ADD = {"name": "add", "description": "Adds.", "parameters": NUMBERS, "mock": "{{ a + b }}"}
WITH_ADD = {"tools": [ADD], "agent": {"protocol": "native"}}


def calls(*wanted, text=""):
    """A reply with these tool calls, each a name and its arguments."""
    listed = [
        {
            "index": at,
            "id": f"c{at}",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for at, (name, given) in enumerate(wanted)
    ]
    return says(text, delta(tool_calls=listed), finish="tool_calls")


def code(text):
    return says(f"Done.\n```python\n{text}\n```")


def sent(server, index=-1):
    """The roles and texts of a request."""
    return [(each["role"], each["content"]) for each in server.requests[index].body["messages"]]


def brief_of(layers=None, *, folder=Path(), model="test/tiny", **fields):
    project = project_of(layers or {}, **{"models": [model], **fields})
    return Brief.of(project, project.models[0], folder)


async def played(services, purposes, files=None, layers=None, *, listen=lambda _: None, **fields):
    desk, brief = Desk(original=files or {}), brief_of(layers, **fields)
    for purpose in purposes:
        turn = next_turn(services.stage(None, Nobody(), listen), brief, desk, desk.head, purpose)
        desk = desk.with_round(await turn.complete())
    return desk


async def answered(services, layers=None, **fields):
    brief = brief_of(layers or {"purpose": "Hi"}, **fields)
    return (await Turn(services.stage(None, Nobody(), lambda _: None), brief).complete()).answer
