import threading
import time

import pytest

from tests.support.evaluations import LOUD, asked, completed, echo, evaluated, statuses, surveyed, words
from tests.support.server import DONE, Reply, delta, event, fails, says, usage
from workbench.calls.prices import Price
from workbench.core.errors import InputError


class Crowd:
    """Answers only once `size` requests are there together, and remembers the most that ever were."""

    def __init__(self, size):
        self._barrier, self._lock = threading.Barrier(size, timeout=30), threading.Lock()
        self._present = self.most = 0

    def __call__(self, body):
        with self._lock:
            self._present += 1
            self.most = max(self.most, self._present)
        self._barrier.wait()
        time.sleep(0.02)  # room for one too many to show
        with self._lock:
            self._present -= 1
        return echo(body)


@pytest.mark.parametrize(("own", "asked_for", "size"), [(0, None, 4), (2, None, 2), (2, 6, 6)])
async def test_as_many_calls_go_at_once_as_is_allowed(services, server, connect, own, asked_for, size):
    connect(concurrency=own)
    server.script = [crowd := Crowd(size)]
    evaluation = await surveyed(services, cases=words(12), models=["test/tiny", "test/large"])
    await completed(evaluation, concurrency=asked_for)
    assert (crowd.most, statuses(evaluation)) == (size, ["passed"] * 12)


async def test_a_rate_limit_spaces_the_requests(services, server, connect):
    connect(requests_per_minute=600)
    server.script = [echo]
    began = time.monotonic()
    await evaluated(services, cases=words(5))
    assert time.monotonic() - began >= 0.4


async def test_a_429_makes_every_call_wait_and_fewer_go_at_once(services, server, connect):
    connect(concurrency=8)
    present, refused = threading.Semaphore(2), []

    def takes_two(body):
        if not present.acquire(blocking=False):
            refused.append(body)
            return fails(429, "Slow down.", {"Retry-After": "0.05"})
        time.sleep(0.02)
        present.release()
        return echo(body)

    server.script = [takes_two]
    assert statuses(await evaluated(services, cases=words(40))) == ["passed"] * 40
    assert 0 < len(refused) < 30


async def test_zero_retries_means_one_request(services, server, connect):
    connect()
    server.script = [fails(429, "Slow down.", {"Retry-After": "0"})]
    evaluation = await evaluated(services, cases=words(1), params={"retries": 0})
    assert (statuses(evaluation), len(server.requests)) == (["error"], 1)


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (fails(401, "Bad key."), "auth"),
        (fails(404, "model not found"), "model_not_found"),
        (fails(429, "Tomorrow.", {"Retry-After": "86400"}), "rate_limit"),
        (fails(400, "temperature is not supported"), "bad_request"),
    ],
)
async def test_a_lasting_fault_stops_its_column_and_no_other(services, server, connect, refusal, kind):
    connect()
    server.script = [lambda body: refusal if body["model"] == "large" else echo(body)]
    models = ["test/large", "test/tiny"]
    evaluation = await surveyed(services, cases=words(200), models=models, params={"temperature": 1})
    run = await completed(evaluation)
    assert sum(request.body["model"] == "large" for request in server.requests) <= 4
    assert (statuses(evaluation, 0), statuses(evaluation, 1)) == (["error"] * 200, ["passed"] * 200)
    assert {cell.error.kind for *_, cell in evaluation.results.finished() if cell.error} == {kind}
    assert [fault.split(":")[0] for fault in run.faults()] == ["large was stopped"]
    assert run.done == run.total == 400


async def test_a_dead_server_stops_its_column(services, server, connect, other_server):
    connect()
    connect(name="dead", base_url=other_server.url)
    other_server.stop()
    server.script = [echo]
    evaluation = await surveyed(services, cases=words(50), models=["dead/tiny", "test/tiny"])
    run = await completed(evaluation)
    assert "Is the server running?" in run.faults()[0]
    assert run.tally.calls <= 54 and statuses(evaluation, 1) == ["passed"] * 50


async def test_a_silent_server_is_given_up(services, server, connect):
    connect()
    server.script = [says(server.gate())]
    evaluation = await evaluated(services, cases=words(50), params={"timeout": 0.1})
    assert statuses(evaluation) == ["error"] * 50 and len(server.requests) <= 8


async def test_the_fault_of_single_cases_stops_nothing(services, server, connect):
    connect()
    server.script = [lambda body: fails(400, "maximum context length") if asked(body) != "w29" else echo(body)]
    assert statuses(await evaluated(services, cases=words(30))) == ["error"] * 29 + ["passed"]


async def test_the_cost_is_estimated_from_prices_and_earlier_answers(services, server, connect):
    connect()
    server.script = [echo]
    assert (await surveyed(services)).forecast().dollars is None
    services.prices.set("test/tiny", Price(0, 1_000_000))
    evaluation = await surveyed(services, params={"max_tokens": 20})
    assert str(evaluation.forecast()) == "3 calls, ≈ $60.00"
    await completed(evaluation, [0])
    assert evaluation.forecast().dollars == 2 * 7


@pytest.mark.parametrize(("reports_usage", "calls"), [(True, 13), (False, 10)])
async def test_the_cap_is_never_passed(services, server, connect, reports_usage, calls):
    connect(concurrency=16)
    services.prices.set("test/tiny", Price(0, 1_000_000))
    server.script = [echo if reports_usage else Reply([delta("w", "stop"), DONE])]
    evaluation = await surveyed(services, cases=words(50), params={"max_tokens": 10})
    run = await completed(evaluation, dollars=100)
    # A call costs $7 and may cost $10, which is what it counts as without a report.
    assert len(server.requests) == calls == 50 - statuses(evaluation).count(None)
    assert run.faults() == [f"{50 - calls} cells were not run, as their calls could have passed the cap of $100."]


@pytest.mark.parametrize(("price", "said"), [(None, "price of test/tiny is unknown"), (Price(1, 1), "max_tokens")])
async def test_a_cap_that_cannot_be_kept_is_refused(services, server, connect, price, said):
    connect()
    services.prices.set("test/tiny", price)
    with pytest.raises(InputError, match=said):
        await completed(await surveyed(services), dollars=5)
    assert server.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        fails(504, "The model took too long.", {"Retry-After": "0"}),
        Reply([delta(reasoning_content="Hm."), event({"error": {"type": "overloaded_error"}})]),
        Reply([usage(11, 1), delta("Much more than one token")]),
    ],
    ids=["retried", "failed while reasoning", "counted only at its start"],
)
async def test_a_request_that_was_lost_counts_as_the_most_that_it_could_cost(services, server, connect, reply):
    connect()
    services.prices.set("test/tiny", Price(0, 1_000_000))
    server.script = [reply]
    run = await completed(await surveyed(services, cases=words(9), params={"max_tokens": 10}), dollars=20)
    assert (len(server.requests), run.is_over_budget) == (2, True)


async def test_the_estimate_counts_the_question_that_a_judge_reads(services, connect):
    connect()
    services.prices.set("test/tiny", Price(0, 0))
    services.prices.set("test/large", Price(1_000_000, 0))
    checks = [{"type": "rubric", "value": "Kind?", "model": "test/large"}]
    evaluation = await surveyed(services, cases=[{"input": "word " * 10_000}], checks=checks)
    assert evaluation.forecast().dollars > 10_000


async def test_a_wrong_address_stops_its_columns_and_is_named_once(services, server, connect):
    connect()
    server.script = [fails(404, "Not found")]
    run = await completed(await surveyed(services, cases=words(200), variants=LOUD))
    [fault] = run.faults()
    assert fault.startswith("main, loud were stopped") and len(server.requests) < 100
