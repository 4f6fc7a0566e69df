from contextlib import closing

import pytest

from tests.support.projects import project_of
from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.core.folders import Folders
from workbench.tuning.lint.linter import Linter, Scope


@pytest.fixture(scope="module")
def shared_services(tmp_path_factory):
    """One for a module, which starts the render worker once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        folders = Folders.for_user()
    with closing(Services(folders)) as services:
        yield services


@pytest.fixture
def linter(shared_services):
    return Linter(shared_services.templates, shared_services.prepare, lambda: shared_services.checks)


@pytest.fixture
def scope(tmp_path):
    return Scope(tmp_path, connections={name: Connection(name, name) for name in ("local", "openai")})


@pytest.fixture
def lint(linter, scope):
    """The findings of a project with these layers, which has a value for `input`."""

    def findings(layers=None, variables=None, **fields):
        project = project_of(layers, variables={"input": "Hi", **(variables or {})}, **fields)
        return linter.lint(project, scope).findings

    return findings


@pytest.fixture
def rules(lint):
    return lambda *arguments, **fields: [finding.rule for finding in lint(*arguments, **fields)]


@pytest.fixture
def fixed(linter, scope):
    """The project after the fix of its only finding, which must leave none."""

    def apply(layers=None, variables=None, **fields):
        project = project_of(layers, variables={"input": "Hi", **(variables or {})}, **fields)
        [finding] = linter.lint(project, scope).findings
        mended = finding.fix.apply(project)
        assert linter.lint(mended, scope).findings == []
        return mended

    return apply
