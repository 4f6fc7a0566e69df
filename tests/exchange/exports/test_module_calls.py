"""An exported module's `complete`, against servers on loopback."""

import pytest

from tests.exchange.exports.modules import modules  # noqa: F401
from tests.providers.wires import SECRET, TOKEN, WIRES, body, grant
from tests.support.projects import KEY, answer_to, project_of
from tests.support.server import Reply, delta, fails, says

# ruff: noqa: F811

HI = {"input": "Hi"}
JSON = {"Content-Type": "application/json"}


def exported(modules, layers=None, **fields):
    return modules.export(project_of(layers, **{"models": ["test/tiny"], **fields}))


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)
async def test_it_calls_each_protocol_as_the_workbench_does(modules, services, server, connect, monkeypatch, wire):
    wire.connect(connect, monkeypatch)
    streamed, whole = exported(modules, params={"retries": 0}), exported(modules, params={"stream": False})
    assert KEY not in streamed.read_text()
    assert SECRET not in streamed.read_text()
    kind = {"Content-Type": "application/x-ndjson"} if wire.name == "ollama" else {}
    pieces = wire.piece("<think>Hm</think>\n\nHé") + wire.piece("llo 😀") + wire.end(False)
    replies = [
        Reply([bytes([byte]) for byte in pieces], headers=kind),
        Reply([body(wire.whole("Whole"))], headers=JSON),
        Reply([wire.piece("Half")], headers=kind),
        Reply([wire.piece("Half"), wire.error(f"No luck with {KEY}")], headers=kind),
    ]
    logs_in = wire.name == "ernie-token"
    server.script = [each for reply in replies for each in [*[Reply(grant().parts, headers=JSON)] * logs_in, reply]]
    jobs = [(path, "complete", HI) for path in (streamed, whole, streamed, streamed)]
    first, second, cut, failed = modules.run(jobs, API_KEY=KEY)
    assert (first, second) == ("Héllo 😀", "Whole")
    assert "ended before the answer did" in cut["raised"]
    assert "No luck with ***" in failed["raised"]

    theirs, server.script = server.requests[logs_in], wire.script(wire.says("Ours"))
    await answer_to(services)
    ours = server.requests[-1]
    assert (theirs.path, theirs.body) == (ours.path, ours.body)
    for name in ("authorization", "x-api-key", "x-goog-api-key", "anthropic-version", "content-type"):
        assert theirs.headers.get(name) == ours.headers.get(name)
    assert (TOKEN in theirs.path) == logs_in


@pytest.mark.parametrize(
    ("preset", "settings", "reply", "text"),
    [
        ("vllm", {}, says(" 1"), "SELECT 1"),
        ("llamacpp", {"params": {"stream": False}}, says("SEL", "ECT 1"), "SELECT 1"),
        ("custom", {}, says("SELECT 1"), "SELECT 1"),
        ("vllm", {"own_stops": True, "params": {"stop": [";\n", "never"]}}, says(" 1;", "\nmore"), "SELECT 1"),
        ("deepseek", {}, says("<think>"), "SELECT<think>"),
    ],
)
async def test_the_prefix_and_stop_texts_shape_the_answer(
    modules, services, server, connect, preset, settings, reply, text
):
    connect(preset, key=KEY)
    server.script, layers, entry = [reply], {"purpose": "Hi", "prefix": "SELECT"}, {"model": "test/tiny", **settings}
    path = exported(modules, layers, models=[entry])
    variables = dict.fromkeys(("API_KEY", "DEEPSEEK_API_KEY"), KEY)
    assert modules.run([(path, "complete", {})], **variables) == [text]
    assert (await answer_to(services, layers, model=entry)).text == text
    theirs, ours = server.requests
    assert (theirs.path, theirs.body) == (ours.path, ours.body)


def test_it_retries_what_may_pass_and_follows_no_redirect(modules, server, other_server, connect):
    connect(key=KEY)
    path, hasty = exported(modules, params={"retries": 1}), exported(modules, params={"timeout": 2, "retries": 1})
    busy = fails(429, "Slow down", {"Retry-After": "0"})
    moved = Reply([], 302, {"Location": f"{other_server.url}/v1/chat/completions"})
    server.script = [
        busy,
        says("At last"),
        busy,
        busy,
        fails(401, "Bad key"),
        moved,
        Reply([delta("a"), server.gate()]),
    ]
    calls = [(path, "complete", HI)] * 4 + [(hasty, "complete", HI)]
    done, tired, refused, redirected, stalled = modules.run(calls, API_KEY=KEY)
    assert done == "At last"
    assert ["HTTP 429" in tired["raised"], "Bad key" in refused["raised"], "HTTP 302" in redirected["raised"]] == [
        True
    ] * 3
    assert "timed out" in stalled["raised"] or "silent" in stalled["raised"]
    assert (len(server.requests), other_server.requests) == (7, [])


def test_secrets_come_from_the_environment_when_the_call_is_made(modules, services, server, connect):
    connect(key_variable="MY_KEY")
    services.connections.save(services.connections.get("test"), headers="X-Team: planted-team\nX-Org: $ORG")
    path = exported(modules)
    assert "planted-team" not in path.read_text()
    built, lacking = modules.run([(path, "request", HI), (path, "complete", HI)])
    assert built["model"] == "tiny"
    assert "Set the environment variable MY_KEY" in lacking["raised"]
    assert modules.run([(path, "complete", HI)], MY_KEY=f"{KEY}\n", HEADER_X_TEAM="red", ORG="acme") == ["Hello."]
    [sent] = server.requests
    assert [sent.headers[name] for name in ("authorization", "x-team", "x-org")] == [f"Bearer {KEY}", "red", "acme"]


@pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses", "anthropic", "openai-completions"])
async def test_a_real_server_gives_it_the_workbenchs_answer(modules, services, connect, llama_server, protocol):
    connect("llamacpp", base_url=llama_server, protocol=protocol)
    layers = {"purpose": "Name the capital of France.", "prefix": "The capital of France is"}
    params = {"temperature": 0, "max_tokens": 2}
    ours = await answer_to(services, layers, model="test/smol", params=params)
    assert "Paris" in ours.text
    assert modules.run([(exported(modules, layers, models=["test/smol"], params=params), "complete", {})]) == [
        ours.text
    ]
