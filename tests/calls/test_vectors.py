"""Vectors from the embedded model and from a connection."""

import asyncio
from contextlib import closing

import pytest

from tests.providers.wires import body
from tests.support.projects import KEY
from tests.support.server import Reply, fails
from workbench.calls.vectors import Vectors
from workbench.core.errors import InputError, ProviderError
from workbench.providers import recent_vectors
from workbench.providers.embedded.embeddings import Embedder

MODEL = "test/embed"
JSON = {"Content-Type": "application/json"}


def embeddings(request):
    """A text of four letters gives (3, 4). The rows of OpenAI's shape come in reverse."""
    if "requests" in request:
        rows = [{"values": [3, len(each["content"]["parts"][0]["text"])]} for each in request["requests"]]
        return Reply([body({"embeddings": rows})], headers=JSON)
    rows = [[3, len(text)] for text in request["input"]]
    data = [{"index": index, "embedding": row} for index, row in enumerate(rows)]
    return Reply([body({"data": data[::-1], "embeddings": rows})], headers=JSON)


def sent(server):
    return [request.body["input"] for request in server.requests]


@pytest.fixture
def vectors(services, server, connect):
    connect(key=KEY)
    server.script = [embeddings]
    return Vectors(services.embedder, services.connections, services._providers)


@pytest.mark.parametrize("protocol", ["openai-chat", "ollama", "gemini"])
async def test_the_request_is_the_sdks_and_gives_unit_vectors_in_order(vectors, server, connect, protocol):
    connect(protocol=protocol, key=KEY)
    texts = ["four", "one"]
    assert await vectors.fetch(MODEL, texts) == [pytest.approx([0.6, 0.8]), pytest.approx([0.5**0.5] * 2)]
    if protocol == "ollama":
        import ollama

        ollama.Client(server.url).embed("embed", texts)
    elif protocol == "gemini":
        from google import genai

        options = {"base_url": server.url, "api_version": "v1beta"}
        with genai.Client(api_key=KEY, vertexai=False, http_options=options) as client:
            client.models.embed_content(model="embed", contents=texts)
        for each in server.requests[1].body["requests"]:
            each["content"].pop("role")
    else:
        import openai

        with openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY) as client:
            client.embeddings.create(model="embed", input=texts)
        server.requests[1].body.pop("encoding_format")  # base64, which not every server has
    ours, theirs = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    assert KEY in str(ours.headers)


async def test_each_text_is_asked_for_once_and_then_known(vectors, server, services, monkeypatch):
    assert vectors.known(MODEL, ["a"]) is None
    first, _ = await asyncio.gather(vectors.fetch(MODEL, ["a", "bb", "a"]), vectors.fetch(MODEL, ["bb", "a"]))
    await vectors.fetch(MODEL, ["a", ""])
    assert list(map(sorted, sent(server))) == [["a", "bb"], [" "]]
    monkeypatch.setattr(services.connections, "access", None)
    assert vectors.known(MODEL, ["a", "bb", "a"]) == first
    assert vectors.known(MODEL, ["a", "new"]) is vectors.known("test/other", ["a"]) is None


async def test_batches_are_retried_and_kept_when_a_later_one_fails(vectors, server):
    texts = [str(number) for number in range(40)]
    busy = fails(429, "Slow down", {"retry-after-ms": "1"})
    server.script = [busy, embeddings, fails(401, f"Not {KEY}"), embeddings]
    with pytest.raises(ProviderError, match="401: Not ••••"):
        await vectors.fetch(MODEL, texts)
    assert len(await vectors.fetch(MODEL, texts)) == 40
    assert sent(server) == [texts[:32], texts[:32], texts[32:], texts[32:]]


async def test_memory_is_bounded_but_holds_the_latest_fetch(vectors, monkeypatch):
    monkeypatch.setattr(recent_vectors, "_MOST", 1)
    for texts in (["old"], ["used"], ["a", "b", "c"]):
        await vectors.fetch(MODEL, texts)
    assert vectors.known(MODEL, ["old"]) is None
    assert len(vectors.known(MODEL, ["used", "a", "b", "c"])) == 4


async def test_vectors_of_two_models_are_never_mixed(vectors, server, other_server, connect):
    await vectors.fetch(MODEL, ["a"])
    server.script = [Reply([body({"data": [{"embedding": [1, 2, 3]}]})])]
    with pytest.raises(ProviderError, match="another size"):
        await vectors.fetch(MODEL, ["a", "b"])
    assert len((await vectors.fetch(MODEL, ["a"]))[0]) == 3
    other_server.script = [embeddings]
    connect(base_url=other_server.url)
    assert len((await vectors.fetch(MODEL, ["a"]))[0]) == 2


@pytest.mark.parametrize("rows", [[[1]], [[1], [1, 2]], [[1], [0]], [[], []], [[1], ["x"]], [[1], [1e999]], [1, None]])
async def test_what_is_no_vector_is_refused(vectors, server, rows):
    server.script = [Reply([body({"data": [{"embedding": row} for row in rows]})])]
    with pytest.raises(ProviderError, match="something other than an answer"):
        await vectors.fetch(MODEL, ["a", "b"])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (MODEL, "no embeddings over the protocol “anthropic”"),
        ("local/smollm2-135m", "Choose “local”"),
        ("embed", "CONNECTION/MODEL"),
        ("absent/embed", "no connection “absent”"),
    ],
)
async def test_a_model_without_embeddings_is_refused(vectors, connect, model, cause):
    connect(protocol="anthropic")
    assert vectors.known(model, ["a"]) is None
    with pytest.raises(InputError, match=cause):
        await vectors.fetch(model, ["a"])


async def test_the_local_model_is_known_only_once_it_is_downloaded(vectors, services, embeddings_folder):
    assert vectors.known("local", ["a cat"]) is None
    with closing(Embedder(embeddings_folder)) as embedder:
        ready = Vectors(embedder, services.connections, services._providers)
        [known] = ready.known("local", ["a cat"])
        assert ([known], len(known)) == (await ready.fetch("local", ["a cat"]), 384)
