import genai_prices
import pytest

from tests.support.projects import answer_to
from tests.support.server import Reply, delta, says, usage
from workbench.calls.prices import Price
from workbench.calls.statistics import describe
from workbench.connections.connection import Connection
from workbench.core.chunks import Usage
from workbench.core.errors import FileError
from workbench.core.money import money

OPENAI = Connection("openai", "openai")


async def test_a_listed_model_costs_what_the_table_says_and_less_when_cached(services):
    listed = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=2000, output_tokens=100), "gpt-4o", provider_id="openai"
    )
    assert services.prices.cost(OPENAI, "gpt-4o", Usage(2000, 100)) == float(listed.total_price) > 0
    assert services.prices.cost(OPENAI, "gpt-4o", Usage(2000, 100, cached_tokens=1500)) < float(listed.total_price)
    assert services.prices.price(OPENAI, "gpt-4o") == Price(2.5, 10)


@pytest.mark.parametrize(
    ("connection", "model", "used", "cost"),
    [
        (OPENAI, "no-such-model", Usage(1, 1), None),
        (OPENAI, "gpt-4o", Usage(1, None), None),
        (Connection("reseller", "openai", base_url="https://llm.example/v1"), "gpt-4o", Usage(1, 1), None),
        (Connection("gateway", "custom", base_url="http://localhost:4000"), "gpt-4o", Usage(1, 1), None),
        (Connection("ollama", "ollama"), "big:120b-cloud", Usage(1, 1), None),
        (Connection("ollama", "ollama"), "small", Usage(), 0),
    ],
)
async def test_what_is_not_known_is_not_called_free(services, connection, model, used, cost):
    assert services.prices.cost(connection, model, used) == cost


async def test_the_users_own_price_is_used_for_a_call(services, connect):
    connect()
    assert describe(await answer_to(services))[-1] == "cost unknown"
    services.prices.set("test/tiny", Price(1000, 2000))
    assert (await answer_to(services)).cost == pytest.approx(11 * 0.001 + 7 * 0.002)


async def test_prices_of_format_1_are_read_and_a_damaged_file_is_not_overwritten(services, home):
    (home / "prices.json").write_text('{"format": 1, "prices": {"a/b": {"input": 0.5, "output": 2}}}')
    assert services.prices.own() == {"a/b": Price(0.5, 2)}
    (home / "prices.json").write_text("{")
    with pytest.raises(FileError, match="cannot be used"):
        services.prices.set("a/b", None)
    assert (home / "prices.json").read_text() == "{"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 1, "prices": {},\n}', "line .*no comma"),
        ('{"format": 2}', "Update Prompt Workbench"),
        *(
            (f'{{"format": 1, "prices": {{"a/b": {{"input": {given}, "output": 1}}}}}}', "“a/b” needs")
            for given in ("true", "null", '"n/a"', "-1", "9" * 400)
        ),
    ],
    ids=lambda value: value[-30:],
)
async def test_damaged_prices_are_refused_with_the_cause(services, home, text, cause):
    (home / "prices.json").write_text(text)
    with pytest.raises(FileError, match=cause):
        services.prices.own()


async def test_an_answer_says_that_damaged_prices_were_not_used(services, connect, home):
    connect()
    assert (await answer_to(services)).notes == ()
    (home / "prices.json").write_text("{")
    [note] = (await answer_to(services)).notes
    assert "Your own prices" in note and "prices.json cannot be used" in note


def test_small_costs_keep_two_digits():
    assert [money(each) for each in (0, 0.0000123, 0.045, 1234.5)] == [
        "free",
        "$0.000012",
        "$0.045",
        "$1,234.50",
    ]


async def test_absurd_counts_and_prices_give_no_cost(services, server, connect, home):
    connect()
    services.prices.set("test/tiny", Price(1, 1))
    server.script = [Reply([delta("a", finish="stop"), usage(10**400, 1)]), says("b")]
    assert (await answer_to(services)).cost is None
    (home / "prices.json").write_text('{"format": 1, "prices": {"test/tiny": {"input": "nan", "output": 1}}}')
    assert (await answer_to(services)).cost is None
