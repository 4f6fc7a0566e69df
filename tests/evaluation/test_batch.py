import json

import pytest

from tests.support.evaluations import LOUD, asked, completed, echo, statuses, surveyed, words
from workbench.core.errors import InputError
from workbench.evaluation import batch
from workbench.evaluation.batch import take_batch, write_batch


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def output_line(line, text):
    message = {"role": "assistant", "content": text}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    return {"id": "r", "custom_id": line["custom_id"], "response": {"status_code": 200, "body": body}, "error": None}


def write_lines(path, lines, encoding="utf-8"):
    path.write_text("".join(json.dumps(line) + "\r\n" for line in lines), encoding)
    return path


async def test_a_batch_holds_the_requests_that_a_run_would_send(services, server, connect, tmp_path):
    connect("vllm")
    server.script = [echo]
    evaluation = await surveyed(services, variants=LOUD, models=["test/tiny", "test/big:1"], repeats=2)
    files = write_batch(evaluation, None, tmp_path / "b.jsonl", fresh=False)
    assert {path.name: lines for path, lines in files.items()} == {"b-test-tiny.jsonl": 12, "b-test-big-1.jsonl": 12}
    lines = [line for path in files for line in lines_of(path)]
    assert len({line["custom_id"] for line in lines}) == 24
    assert {(line["method"], line["url"]) for line in lines} == {("POST", "/v1/chat/completions")}
    await completed(evaluation)
    sent = [{name: each.body[name] for name in each.body if "stream" not in name} for each in server.requests]
    assert sorted(json.dumps(line["body"]) for line in lines) == sorted(map(json.dumps, sent))
    with pytest.raises(InputError, match="nothing to put"):
        write_batch(evaluation, None, tmp_path / "c.jsonl", fresh=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_the_output_is_scored_in_any_order_without_a_call(services, server, connect, tmp_path, encoding):
    connect("vllm")
    layers, cases = {"purpose": "{{ input }}", "prefix": "w"}, words(5)
    evaluation = await surveyed(services, layers, cases=cases)
    write_batch(evaluation, None, tmp_path / "in.jsonl", fresh=False)
    right, wrong, refused, expired, _missing = lines_of(tmp_path / "in.jsonl")
    output = [
        {**output_line(expired, ""), "response": None, "error": {"code": "batch_expired", "message": "Too late."}},
        {**output_line(refused, ""), "response": {"status_code": 400}, "error": {"message": "Bad one."}},
        output_line(wrong, "9"),
        output_line({"custom_id": "other"}, "0"),
        output_line(right, "0"),
    ]
    taken = await take_batch(evaluation, [write_lines(tmp_path / "out.jsonl", output, encoding)])
    assert (taken.answers, taken.strangers) == (2, 1)
    assert [
        words in cell.error.message for words, cell in zip(["late", "Bad"], taken.errors.values(), strict=True)
    ] == [True] * 2
    scored = await surveyed(services, layers, cases=cases, errors=taken.errors)
    assert (statuses(scored), server.requests) == (["passed", "failed", "error", "error", None], [])
    assert scored.results.cells(0, 0)[0].seconds is None


async def test_a_large_batch_is_split(services, connect, tmp_path, monkeypatch):
    connect()
    monkeypatch.setattr(batch, "MOST_LINES", 2)
    files = write_batch(await surveyed(services), None, tmp_path / "b.jsonl", fresh=False)
    assert [(path.name, [asked(line["body"]) for line in lines_of(path)]) for path in files] == [
        ("b.jsonl", ["w0", "w1"]),
        ("b-2.jsonl", ["w2"]),
    ]


async def test_another_protocol_is_refused_before_a_file_is_written(services, connect, tmp_path):
    connect()
    connect("anthropic", name="other")
    with pytest.raises(InputError, match="other/x cannot go into a batch"):
        write_batch(await surveyed(services, models=["test/x", "other/x"]), None, tmp_path / "b.jsonl", fresh=False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"custom_id": "a", "method": "POST"}', "line 1: This is a batch's input"),
        ('\n{"custom_id": "a", "resp', "line 2: Not valid JSON at line 2,"),
        ('{"custom_id": "a",\n', "line 1: Not valid JSON at line 1,"),
        ('{"id": 1}', "no “custom_id”"),
        ('[\n{"custom_id": "a", "response": null}\n]', "line 1: This is a JSON list"),
        ('\ufeff{"custom_id": "a", "error": 1}\n\ufeff{"custom_id": "b"}', "line 2: This is a batch's input"),
        ('{"custom_id": "a", "response": null}', "No line of out.jsonl answers"),
    ],
)
async def test_a_wrong_file_is_explained(services, connect, tmp_path, content, said):
    connect()
    (tmp_path / "out.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=said):
        await take_batch(await surveyed(services), [tmp_path / "out.jsonl"])
