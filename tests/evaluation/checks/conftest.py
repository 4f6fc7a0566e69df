from contextlib import closing

import pytest

from tests.support.projects import project_of
from workbench.app.services import Services
from workbench.core.answer import Answer
from workbench.core.folders import Folders
from workbench.evaluation.checks.checker import Checker
from workbench.evaluation.checks.marks import Subject


@pytest.fixture(scope="module")
def lasting_services(tmp_path_factory):
    """Shared by a module's tests, which would otherwise each start their own child processes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        folders = Folders.for_user()
    with closing(Services(folders)) as made:
        yield made


@pytest.fixture
def checker(lasting_services, tmp_path):
    return Checker(lasting_services.checks, tmp_path, lasting_services.templates, "test/judge")


@pytest.fixture
def bind(checker):
    return lambda check, **values: checker.bind(project_of(checks=[check]).checks, values)[0]


@pytest.fixture
def mark(checker, bind):
    """The answer is its text, or its fields."""

    async def made(check, answer, *, offline=False, **values):
        fields = {"text": answer} if isinstance(answer, str) else answer
        subject = Subject(Answer(id="1", model="test/tiny", finish="stop", **fields), values, "Why?")
        return await checker.mark(bind(check, **values), subject, None, offline=offline)

    return made
