"""Labs on the scripted server, and models whose habits are known."""

from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.evaluations import EQUALS, asked
from tests.support.projects import project_of
from tests.support.server import says
from workbench.calls.bulk import Limits
from workbench.evaluation.job import Job
from workbench.tuning.lab import Lab
from workbench.tuning.optimiser import Optimiser, Settings

TEAMS = ("billing", "login", "parcel")
START = {"system": "Name the team."}


@contextmanager
def lab_of(services, layers, *, limits=None, folder=Path(), variants=(), repeats=1, **fields):
    project = project_of(layers, **{"models": ["test/tiny"], "checks": EQUALS, **fields})
    with closing(
        Lab(services.bench, Job(project, folder, variants=variants, repeats=repeats), limits or Limits())
    ) as lab:
        yield lab


async def optimised(services, layers=START, *, cases=None, fields=None, budget=200, dollars=None, **settings):
    limits = Limits(dollars=dollars, calls=budget)
    with lab_of(services, layers, cases=cases or tickets(45), limits=limits, **fields or {}) as lab:
        optimiser = Optimiser(lab, Settings(budget, **settings))
        await optimiser.prepare()
        return optimiser, await optimiser.run()


def told(body):
    return "\n".join(message["content"] for message in body["messages"])


def shouts_if(*rules):
    """It answers in capitals if the prompt holds any of the rules."""
    return lambda body: says(asked(body).upper() if any(rule in told(body) for rule in rules) else asked(body))


def tickets(count, **more):
    return [{"input": f"{TEAMS[n % 3]} ticket {n}.", "expected": TEAMS[n % 3].upper(), **more} for n in range(count)]


def learner(body):
    """It knows only the labels that it has been shown."""
    label = asked(body).split()[0].upper()
    shown = [message["content"] for message in body["messages"] if message["role"] == "assistant"]
    return says(label if label in shown else "No idea")
