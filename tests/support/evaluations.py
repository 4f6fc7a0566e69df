"""Evaluations against the scripted server."""

from pathlib import Path

from tests.support.projects import project_of
from tests.support.server import says
from workbench.calls.bulk import Limits
from workbench.evaluation.evaluation import Evaluation
from workbench.evaluation.job import Job
from workbench.evaluation.matrix import Matrix, cases_of, needs_of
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
