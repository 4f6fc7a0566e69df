import json

import pytest

from tests.support.rounds import answered, brief_of, sent
from tests.support.server import Reply, says

WEATHER = ["will it rain today", "will it rain today then", "is it raining in Oslo", "play a song", "book a flight"]


def layers(inputs, purpose, **select):
    return {
        "instruction": [{"examples": [{"input": text, "output": "x"} for text in inputs], "select": select}],
        "purpose": purpose,
    }


def chosen(services, inputs, purpose, **select):
    prompt = brief_of(layers(inputs, purpose, **select)).compose(services.templates).prompt
    return [message.text for message in prompt.messages if message.role == "user"][:-1]


@pytest.mark.parametrize(
    ("inputs", "purpose", "select", "expected"),
    [
        (WEATHER, "rain today?", {"count": 2}, [WEATHER[1], WEATHER[0]]),
        (WEATHER, "will it rain in Oslo today", {"by": "diverse", "count": 2}, [WEATHER[2], WEATHER[0]]),
        (["帮我订一张机票", "明天会下雨吗", "放一首歌"], "北京今天下不下雨", {"count": 1}, ["明天会下雨吗"]),
        (["one", "far too long " * 9, "two", "three"], "x", {"by": "order", "tokens": 4}, ["one", "two"]),
    ],
)
async def test_examples_are_chosen_for_the_input_with_the_best_last(services, inputs, purpose, select, expected):
    assert chosen(services, inputs, purpose, **select) == expected


async def test_a_random_choice_follows_the_seed_and_the_input(services):
    inputs = [f"e{n}" for n in range(30)]
    draws = [
        chosen(services, inputs, purpose, by="random", seed=seed)
        for purpose, seed in ["a1", "a1", "a2", "b1"]
        for seed in [int(seed)]
    ]
    assert draws[0] == draws[1] and len({tuple(draw) for draw in draws}) == 3 and len(draws[0]) == 4


async def test_the_embedded_model_finds_a_meaning_without_shared_words(
    embeddings_folder, home, services, server, connect
):
    connect()
    (home / "cache").mkdir(exist_ok=True)
    (home / "cache" / "models").symlink_to(embeddings_folder)
    await answered(services, layers(WEATHER[::-1], "Do I need an umbrella?", count=1, embeddings="local"))
    assert "rain" in sent(server)[0][1]


async def test_a_connections_embeddings_are_fetched_by_a_run_and_never_by_a_preview(services, server, connect):
    connect()

    def embed(body):
        rows = [
            {"index": at, "embedding": [1, 0] if text in ("b", "?") else [0, 1]}
            for at, text in enumerate(body["input"])
        ]
        return Reply([json.dumps({"data": rows}).encode()])

    server.script = [lambda body: embed(body) if "input" in body else says("ok")]
    assert (chosen(services, "abc", "?", count=1, embeddings="test/e"), server.requests) == (["a"], [])
    answer = await answered(services, layers("abc", "?", count=1, embeddings="test/e"))
    assert (sent(server)[0], answer.notes) == (("user", "b"), ())
