import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from tests.support.command import COMMAND, workbench, workbench_json
from tests.support.evaluations import EQUALS, LOUD, asked, echo, words
from tests.support.projects import write_project
from tests.support.server import fails, says
from tests.support.systems import needs_signals
from workbench.calls.prices import Price

BASELINE = Path(__file__).parent / "samples" / "baseline-1.json"
PAIRWISE = [{"type": "pairwise", "value": "Kind?"}]


@pytest.fixture
def project(tmp_path, server, connect):
    connect()
    server.script = [echo]

    def write(layers=None, **fields):
        fields = {"models": ["test/tiny"], "cases": words(3), "checks": EQUALS, **fields}
        return write_project(tmp_path / "p.json", layers or {"purpose": "{{ input }}"}, **fields)

    return write


def test_json_has_the_contracts_shape(project):
    status, found = workbench_json("eval", project(cases=words(10, capitals=9), variants=LOUD))
    main, loud = found["columns"]
    assert status == 1
    assert main.items() >= {"variant": "main", "model": "test/tiny", "passed": 1, "failed": 9, "errors": 0}.items()
    assert (main["pass_rate"], main["vs_baseline"]) == (0.1, None)
    assert main["interval"] == pytest.approx([0.0179, 0.4042], abs=1e-4)
    assert loud["vs_baseline"].items() >= {"fixed": 9, "broken": 1, "p_value": 22 / 1024, "verdict": "better"}.items()
    cell = {"case": 0, "variant": "loud", "model": "test/tiny", "repeat": 0, "text": "W0", "status": "passed"}
    assert len(found["cells"]) == 20 and found["cells"][1].items() >= cell.items()


def test_the_terminal_names_the_winner_and_the_changed_cases(project, tmp_path):
    reports = [tmp_path / "out" / f"r.{suffix}" for suffix in ("html", "md", "csv", "jsonl", "json", "xml")]
    result = workbench("eval", project(cases=words(10, capitals=9), variants=LOUD), *(f"--report={r}" for r in reports))
    assert "10 cases × 2 columns: 20 calls, cost unknown" in result.stderr
    assert "Broken by loud (1)\n  #10" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("“loud” beats “main” by 80.0 points. It fixes 9 cases")
    assert all("W9" in path.read_text("utf-8") for path in reports)


def test_without_checks_it_says_unchecked_and_offers_one(project):
    result = workbench("eval", project(checks=[]))
    assert "Nothing was checked" in result.stdout and "100" not in result.stdout
    assert '{"type": "equals", "value": "{{ expected }}"}' in result.stderr


@pytest.mark.parametrize(
    ("fields", "options", "status"),
    [
        ({"cases": words(4)}, [], 0),
        ({}, [], 1),
        ({}, ["--min-pass-rate", "75%"], 0),
        ({}, ["--min-pass-rate", "0.76"], 1),
        ({"cases": [{**words(1, capitals=1)[0], "__must_pass": True}]}, ["--min-pass-rate", "0"], 1),
        ({"cases": [*words(4, capitals=1), {"input": "down", "expected": "x"}]}, [], 3),
        ({"variants": LOUD}, ["--fail-if-worse"], 0),
        ({"variants": LOUD}, ["--max-broken", "2"], 1),
    ],
)
def test_exit_status(project, server, fields, options, status):
    server.script = [lambda body: fails(400, "No.") if asked(body) == "down" else echo(body)]
    assert workbench("eval", project(**{"cases": words(4, capitals=1), **fields}), *options).returncode == status


def test_a_saved_baseline_catches_an_edit_that_hurts_however_the_cases_are_ordered(project, tmp_path):
    saved = tmp_path / "baseline.json"
    assert workbench("eval", project(cases=words(7)), "--save-baseline", saved).returncode == 0
    assert saved.read_text() == BASELINE.read_text()
    assert workbench("eval", project(cases=words(7)[::-1]), "--baseline", BASELINE, "--max-broken", 0).returncode == 0
    edited = project({"system": "Shout."}, cases=words(8)[::-1])
    status, found = workbench_json("eval", edited, "--baseline", BASELINE, "--fail-if-worse")
    assert (status, found["columns"][0]["vs_baseline"]["broken_cases"]) == (1, [1, 2, 3, 4, 5, 6, 7])


def test_a_run_with_errors_does_not_replace_the_baseline(project, server, tmp_path):
    server.script = [fails(400, "No."), echo]
    result = workbench("eval", project(), "--save-baseline", tmp_path / "b.json")
    assert (result.returncode, (tmp_path / "b.json").exists()) == (3, False) and "was not saved" in result.stderr


def test_a_run_that_fails_a_gate_does_not_become_its_own_baseline(project, tmp_path):
    (saved := tmp_path / "b.json").write_bytes(BASELINE.read_bytes())
    options = "--baseline", saved, "--save-baseline", saved, "--max-broken", 0
    result = workbench("eval", project({"system": "Shout."}, cases=words(7)), *options)
    assert (result.returncode, saved.read_bytes()) == (1, BASELINE.read_bytes()) and "not replaced" in result.stderr
    assert workbench("eval", project(cases=words(8)), *options).returncode == 0
    assert saved.read_text().count("1/1") == 8


def test_the_report_says_why_the_run_failed(project, tmp_path):
    cases = [{**case, "__must_pass": True} for case in words(2, capitals=1)]
    path = project(cases=cases, variants={"copy": {}})
    workbench("eval", path, "--min-pass-rate", "0.9", "--report", tmp_path / "r.md")
    report = (tmp_path / "r.md").read_text("utf-8")
    assert "- main: the pass rate of 50.0% is below 90%." in report and "expected “W0”, got “w0”" in report


@pytest.mark.parametrize(
    ("fields", "options", "said"),
    [({"variants": LOUD}, ["--fail-if-worse"], "cannot fail"), ({"checks": PAIRWISE}, [], "only one column")],
)
def test_what_can_have_no_effect_is_pointed_out(project, fields, options, said):
    assert said in workbench("eval", project(**fields), *options, "--dry-run").stderr


def test_the_failing_cases_alone_give_no_verdict(project):
    workbench("eval", project(cases=words(30, capitals=8), variants={"loud": {}}))
    edited = project(cases=words(30, capitals=8), variants=LOUD)  # it fixes those 8, and breaks the other 22
    assert "“loud” cannot be compared with “main” yet" in workbench("eval", edited, "--failing").stdout


def test_the_failing_cases_include_those_of_a_column_that_only_erred(project, server):
    server.script = [lambda body: fails(401, "Bad key.") if body["model"] == "large" else echo(body)]
    path = project(models=["test/tiny", "test/large"])
    workbench("eval", path)
    server.script = [echo]
    status, found = workbench_json("eval", path, "--failing")
    assert (status, len(found["cells"])) == (0, 6)


def test_a_file_that_goes_during_the_run_is_not_bad_input_as_calls_were_sent(project, server, tmp_path):
    (file := tmp_path / "note.txt").write_text("Hello.")
    server.script = [lambda body: file.unlink(missing_ok=True) or echo(body)]
    path = project({"system": "{{ note }}"}, sources={"note": {"file": "note.txt"}}, cases=words(300))
    assert workbench_json("eval", path)[0] == 0  # short requests are all built before the first is sent
    file.write_text("Hello. " * 30_000)
    status, found = workbench_json("eval", path)
    assert status == 3 and "note.txt" in " ".join(found["notes"])


@pytest.mark.parametrize(
    ("fields", "options", "said"),
    [
        ({"checks": []}, ["--min-pass-rate", "0.5"], "no checks"),
        ({}, ["--min-pass-rate", "90"], "0.9 or 90%"),
        ({}, ["--fail-if-worse"], "--baseline"),
        ({}, ["--baseline", "p.json"], "not a baseline"),
        ({"cases": [{"input": "new", "expected": "x"}]}, ["--baseline", BASELINE], "None of the cases"),
        ({}, ["--report", "r.pdf"], ".html"),
        ({}, ["--report", "p.json"], "not written over"),
        ({}, ["--report", "p.json/r.md"], "cannot be written"),
        ({}, ["--variant", "luod"], "luod"),
        ({}, ["--tag", "hard"], "hard"),
        ({}, ["--failing"], "earlier run"),
        ({}, ["--max-cost", "1"], "price"),
        ({}, ["--repeat", "0"], "--repeat"),
        ({"checks": PAIRWISE, "variants": LOUD}, ["--max-broken", "0"], "no checks"),
        ({"checks": []}, ["--save-baseline", "b.json"], "no checks"),
        ({}, ["--failing", "--save-baseline", "b.json"], "together"),
        ({}, ["--write-batch", "b.jsonl", "--max-cost", "0"], "together"),
        ({}, ["--write-batch", "b.jsonl", "--min-pass-rate", "1"], "together"),
        ({}, ["--baseline", BASELINE, "--fail-if-worse", "--repeat", "3"], "--repeat 1"),
    ],
)
def test_bad_input_sends_nothing(project, server, tmp_path, fields, options, said):
    status, found = workbench_json("eval", project(**fields), *options, cwd=tmp_path)
    assert (status, server.requests) == (2, []) and said in found["error"]["message"]


def test_another_file_of_cases_needs_its_columns_mapped(project, tmp_path):
    (file := tmp_path / "more.csv").write_text("Text;Label\n007;007\n", encoding="utf-16")
    path = project(variables={"input": "sample", "expected": "sample"})
    assert "--map text=input" in workbench("eval", path, "--cases", file).stderr
    status, found = workbench_json("eval", path, "--cases", file, "--map", "text=input", "--map", "label=expected")
    assert (status, [cell["text"] for cell in found["cells"]]) == (0, ["007"])


def test_some_cases_can_be_chosen(project):
    def run(*options):
        return [cell["case"] for cell in workbench_json("eval", path, *options)[1]["cells"]]

    path = project(cases=[{**case, "__tags": ["odd"] * (n % 2)} for n, case in enumerate(words(20, capitals=2))])
    assert run("--tag", "odd", "--case", "2", "--case", "3") == [1]
    few, more = run("--sample", 3), run("--sample", 20)
    assert (len(few), few != [0, 1, 2], len(more), run("--sample", 3)) == (3, True, 20, few)
    assert run("--failing") == [0, 1]


def test_a_dry_run_counts_and_prices_and_sends_nothing(project, services, server):
    services.prices.set("test/tiny", Price(0, 1000))
    found = workbench_json("eval", project(params={"max_tokens": 10}), "--dry-run", "--repeat", 2)
    assert (found, server.requests) == ((0, {"calls": 6, "cost": pytest.approx(0.06)}), [])


def test_code_runs_only_with_trust(project, tmp_path, server):
    (tmp_path / "c.py").write_text("def same(answer, values):\n    return answer == values['expected']\n")
    path = project(checks=[{"type": "python", "value": "c.py:same"}])
    refused = workbench("eval", path)
    assert (refused.returncode, server.requests) == (2, []) and "--trust" in refused.stderr
    assert workbench("eval", path, "--trust").returncode == 0


def test_a_batch_goes_out_and_comes_back_without_a_call(project, tmp_path, server):
    path, batch = project(), tmp_path / "batch.jsonl"
    assert workbench("eval", path, "--write-batch", batch).returncode == 0
    outputs = []
    for line in map(json.loads, batch.read_text().splitlines()):
        choice = {"index": 0, "message": {"content": asked(line["body"])}, "finish_reason": "stop"}
        outputs.append(json.dumps({"custom_id": line["custom_id"], "response": {"body": {"choices": [choice]}}}))
    for count, status in ((2, 3), (3, 0)):
        batch.write_text("\n".join(outputs[:count]))
        found = workbench_json("eval", path, "--read-batch", batch)
        assert (found[0], found[1]["columns"][0]["passed"], server.requests) == (status, count, [])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_as_a_batch(project, tmp_path):
    os.mkfifo(pipe := tmp_path / "batch.jsonl")
    result = workbench("eval", project(), "--read-batch", pipe)
    assert result.returncode == 2 and "batch.jsonl is not a file" in result.stderr


def test_a_forecast_says_that_damaged_prices_were_not_used(project, home):
    (home / "prices.json").write_text("{")
    assert "prices.json cannot be used" in workbench("eval", project(), "--dry-run").stderr


def test_a_batch_that_lacks_the_baselines_answer_does_not_ask_for_it(project, tmp_path, server):
    path, batch = project(cases=words(1), variants=LOUD, checks=[*EQUALS, *PAIRWISE]), tmp_path / "batch.jsonl"
    workbench("eval", path, "--write-batch", batch)
    name = json.loads(batch.read_text().splitlines()[1])["custom_id"]
    choice = {"index": 0, "message": {"content": "W0"}, "finish_reason": "stop"}
    batch.write_text(json.dumps({"custom_id": name, "response": {"body": {"choices": [choice]}}}))
    assert (workbench("eval", path, "--read-batch", batch).returncode, server.requests) == (3, [])


@needs_signals
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_run_that_is_ended_resumes(project, server, services, ending):
    never, reached = server.gate(), threading.Event()
    server.script = [lambda body: (reached.set() or says(never)) if asked(body) == "w2" else echo(body)]
    path = project()
    with subprocess.Popen([*COMMAND, "eval", path, "--concurrency", "1", "--json"], stdout=subprocess.PIPE) as process:
        assert reached.wait(60)
        while workbench_json("eval", path, "--dry-run")[1]["calls"] > 1:
            time.sleep(0.05)
        process.send_signal(signal.Signals[ending])
        printed = process.communicate()[0]
    assert ending == "SIGKILL" or (process.returncode, len(json.loads(printed)["cells"])) == (130, 2)
    server.script, server.requests = [echo], []
    assert (workbench("eval", path).returncode, len(server.requests)) == (0, 1)
