"""The example in the manual, installed as another package would be."""

import re
import sys
from pathlib import Path

import pytest

from tests.providers.tool_turns import ask
from tests.support.projects import KEY, answer_to, prepared
from tests.support.server import Reply, event
from workbench.connections.protocols import plugins, protocol_names
from workbench.core.errors import InputError

MANUAL = Path(__file__).parents[2] / "docs" / "providers.md"


@pytest.fixture
def module(tmp_path, monkeypatch):
    manual = MANUAL.read_text(encoding="utf-8")
    (tmp_path / "acme_protocol.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    group, name, target = re.search(r'entry-points\."(.+)"\]\n(\w+) = "(.+)"', manual).groups()
    metadata = tmp_path / "acme_protocol-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: acme-protocol\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    plugins.cache_clear()
    yield tmp_path / "acme_protocol.py"
    plugins.cache_clear()
    sys.modules.pop("acme_protocol", None)


async def test_the_example_works(services, server, connect, module):
    assert protocol_names()[-1] == "acme"
    connect(protocol="acme", key=KEY)
    server.script = [Reply([event({"piece": "Hel"}), event({"piece": "lo", "done": True, "tokens": 2})])]
    answer = await answer_to(services, params={"max_tokens": 5, "timeout": 9})
    assert (answer.text, answer.finish, answer.usage.output_tokens) == ("Hello", "stop", 2)
    [request] = server.requests
    assert (request.path, request.headers["x-acme-key"]) == ("/generate", KEY)
    assert request.body == {"model": "tiny", "turns": [{"role": "user", "content": "Hi"}], "options": {"max_tokens": 5}}
    server.script = [Reply([b'{"piece": "Hel"}\n{"fault": "Out of ink"}\n'])]
    answer = await answer_to(services)
    assert (answer.text, answer.error.kind, "Out of ink" in answer.error.message) == ("Hel", "stream_error", True)


async def test_a_plugin_gets_the_tools_and_reports_calls(services, server, connect, module):
    module.write_text("request = lambda question: {'path': 'go', 'body': question}\nread = lambda event: event\n")
    connect(protocol="acme")
    calls = [{"id": key, "name": "weather", "arguments": {"city": key}} for key in ("a", "b")]
    server.script = [Reply([event({"tool_calls": calls, "finish": "stop"})])]
    answer = await ask(services)
    assert ([call.model_dump(include=set(calls[0])) for call in answer.tool_calls], answer.finish) == (
        calls,
        "tool_calls",
    )
    assert server.requests[0].body["tools"][0]["function"]["name"] == "weather"


async def test_a_broken_plugin_is_blamed_and_spoils_nothing_else(services, connect, module):
    module.write_text("raise RuntimeError('No ink')")
    connect(protocol="acme")
    with pytest.raises(InputError, match="plug-in for “acme” failed: RuntimeError: No ink"):
        prepared(services)
    connect()
    assert (await answer_to(services)).text == "Hello."
