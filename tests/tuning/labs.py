"""Labs on the scripted server, and models whose habits are known."""

from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.evaluations import EQUALS, asked
from tests.support.projects import project_of
from tests.support.server import says
from workbench.calls.bulk import Limits
from workbench.evaluation.job import Job
from workbench.tuning.lab import Lab

TEAMS = ("billing", "login", "parcel")


@contextmanager
def lab_of(services, layers, *, limits=None, folder=Path(), variants=(), **fields):
    project = project_of(layers, **{"models": ["test/tiny"], "checks": EQUALS, **fields})
    with closing(Lab(services.bench, Job(project, folder, variants=variants), limits or Limits())) as lab:
        yield lab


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
