"""Files of every version open or are left alone, and a set-up survives the way through them."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.history.runs import listed, record
from tests.support.command import workbench
from tests.support.evaluations import echo, evaluated
from tests.support.projects import project_of
from workbench.calls.compose import compose
from workbench.core.errors import WorkbenchError
from workbench.evaluation.reports.files import write_report
from workbench.evaluation.summary import summarise
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.exchange.exports.result import save
from workbench.exchange.imports.reading import import_file
from workbench.history.schema import STEPS
from workbench.history.store import History
from workbench.project.files import load_project, save_project
from workbench.project.schema import FORMAT

TESTS = Path(__file__).parents[1]


def test_every_format_so_far_has_a_sample():
    """Other tests open each of them."""
    projects = {json.loads(path.read_bytes())["format"] for path in TESTS.glob("project/samples/*.json")}
    histories = {int(path.stem.removeprefix("schema-")) for path in TESTS.glob("history/samples/*.sql")}
    assert (projects, histories) == ({*range(1, FORMAT + 1)}, {*range(1, len(STEPS) + 1)})


def test_a_project_from_a_newer_version_is_refused_and_left_as_it_is(tmp_path):
    text = json.dumps({"format": FORMAT + 1, "layers": {"purpose": "Hi", "prefix": "A "}})
    (tmp_path / "p.json").write_text(text)
    result = workbench("lint", "--fix", tmp_path / "p.json")
    assert (result.returncode, "Update Prompt Workbench" in result.stderr) == (2, True)
    assert [each.read_text() for each in tmp_path.iterdir()] == [text]


def test_a_history_from_a_newer_version_is_refused_and_left_as_it_is(services):
    record(services.history)
    services.history.close()
    with closing(sqlite3.connect(services.history.path)) as database:
        database.execute(f"PRAGMA user_version = {len(STEPS) + 1}")
    before = services.history.path.read_bytes()
    with closing(History(services.folders)) as history:
        for use in (listed, record):
            with pytest.raises(WorkbenchError, match="newer version"):
                use(history)
    assert services.history.path.read_bytes() == before


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("python", "typescript")])
def test_a_set_up_gives_one_request_when_saved_and_exported_or_the_loss_is_named(services, connect, tmp_path, name):
    """The two modules cannot be imported again. Their own tests run them."""
    connect("vllm")
    layers = {
        "instruction": [
            {"text": 'Reply {"jar":{"size":3}} or {}.\n---\nBe short.'},
            {"text": "Rhyme.", "enabled": False},
        ],
        "purpose": "Find {{ input }}.",
        "prefix": '{"jar":',
    }
    tool = {"name": "find_jar", "description": "Finds.", "parameters": {"type": "object", "properties": {}}}
    fields = {"tools": [tool | {"mock": "Top shelf"}], "params": {"stop": ["FIN"]}, "variables": {"input": "cumin"}}
    project = project_of(layers, models=["test/tiny"], **fields)
    entry = project.models[0]

    def body(each):
        return services.prepare(compose(each, entry, tmp_path, services.templates, {"input": "cumin"})).request.body

    save_project(project, tmp_path / "p.json", replacing=None)
    reopened = load_project(tmp_path / "p.json").project
    assert body(reopened) == body(project)
    assert (reopened.tools[0].mock, reopened.blocks("instruction")[1].text) == ("Top shelf", "Rhyme.")

    path = tmp_path / f"out{FORMATS[name].suffix}"
    written = export(name, Order(reopened, tmp_path, entry, path.name), services.bench)
    save(written, path, reopened, None)
    ours, theirs, told = body(project), body(import_file(path).project), " ".join(written.dropped).lower()
    assert theirs["messages"] == ours["messages"]
    lost = {field for field in ours | theirs if ours.get(field) != theirs.get(field)}
    assert [field for field in lost if field.removesuffix("s") not in told] == []


async def test_a_semicolon_file_gives_its_cells_as_text(services, server, connect, tmp_path):
    connect()
    (tmp_path / "jars.csv").write_text('input;expected\n"salt; coarse";2,75\n"bay\nleaf";0042\n')
    try:
        results = (await evaluated(services, folder=tmp_path, cases="jars.csv")).results
    except WorkbenchError as error:
        pytest.fail(f"The file was refused: {error.message}")
    rows = [(case.values["input"], case.values["expected"]) for case in results.cases.cases]
    assert rows == [("salt; coarse", "2,75"), ("bay\nleaf", "0042")]


async def test_no_cell_of_a_csv_report_starts_a_formula(services, server, connect, tmp_path):
    connect()
    server.script = [echo]
    formulas, numbers = ["=A1", "+A1", "-A1", "@A1", "\tA1", "\rA1", "\0A1", " =A1", "-1+A1"], ["-12", "+3.5", "007"]
    results = (await evaluated(services, cases=[{"input": text} for text in formulas + numbers], checks=[])).results
    write_report(tmp_path / "report.csv", results, summarise(results))
    with (tmp_path / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [row["input"] for row in rows] == [f"'{t}" for t in formulas] + numbers
