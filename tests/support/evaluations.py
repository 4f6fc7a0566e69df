"""Evaluations against the scripted server."""

from functools import cache
from pathlib import Path

from tests.support.projects import project_of
from tests.support.server import says
from workbench.calls.bulk import Limits
from workbench.cases.case import Case, CaseSet
from workbench.core.answer import Failure
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.job import Job
from workbench.evaluation.matrix import Matrix, cases_of, needs_of
from workbench.evaluation.results import Cell, Results
from workbench.evaluation.run import Run

EQUALS = [{"type": "equals", "value": "{{ expected }}"}]
LOUD = {"loud": {"layers": {"system": "Shout."}}}


def asked(body):
    return body["messages"][-1]["content"]


def echo(body):
    """Repeats the input, in capitals if the system layer asks for that."""
    return says(asked(body).upper() if body["messages"][0]["content"] == "Shout." else asked(body))


def words(count, *, capitals=0):
    """Cases that `echo` gets right: the first `capitals` only when it shouts, the others only when it does not."""
    return [{"input": f"w{n}", "expected": f"W{n}" if n < capitals else f"w{n}"} for n in range(count)]


async def surveyed(services, layers=None, *, repeats=1, folder=Path(), errors=None, **fields):
    fields = {"models": ["test/tiny"], "cases": words(3), "checks": EQUALS, **fields}
    job = Job(project_of(layers or {"purpose": "{{ input }}"}, **fields), folder, repeats=repeats)
    needs = needs_of(services.bench, job)
    evaluation = Evaluation(services.bench, Matrix(services.bench, job, needs, cases_of(job, needs)))
    await evaluation.survey(errors=errors)
    return evaluation


async def completed(evaluation, cases=None, **limits):
    run = Run(evaluation, cases, Limits(**limits))
    await run.complete()
    return run


async def evaluated(services, layers=None, **fields):
    evaluation = await surveyed(services, layers, **fields)
    await completed(evaluation)
    return evaluation


def statuses(evaluation, column=0):
    results = evaluation.results
    cells = ((case, cell) for case in range(len(results.cases.cases)) for cell in results.cells(case, column))
    return [cell and results.status(case, cell) for case, cell in cells]


_CELLS = {
    **{mark: Cell(b"", status) for mark, status in {"P": "passed", "F": "failed", "U": "unchecked"}.items()},
    "E": Cell(b"", "error", error=Failure(kind="network", message="Down.")),
    " ": None,
}


@cache
def _columns(count):
    return Job(project_of(variants={f"v{n}": {} for n in range(1, count)}), Path()).columns()


def scored(*columns):
    """Results without a run. A column has a letter for each repeat of each case: Passed, Failed, Error, Unchecked."""
    cases = CaseSet([Case(f"c{n}", {}) for n in range(len(columns[0]))])
    results = Results("", cases, _columns(len(columns)), len(columns[0][0]), "", lambda _: {})
    for column, marks in enumerate(columns):
        for case, repeats in enumerate(marks):
            for repeat, mark in enumerate(repeats):
                results.put(case, column, repeat, _CELLS[mark])
    return results
