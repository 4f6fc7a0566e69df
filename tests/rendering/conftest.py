from contextlib import closing

import pytest

from tests.support.projects import project_of
from workbench.rendering.render import render
from workbench.rendering.templates import Templates
from workbench.rendering.workers import RenderWorkers


@pytest.fixture(scope="session")
def workers():
    with closing(RenderWorkers()) as made:
        yield made


@pytest.fixture
def rendered(workers, tmp_path):
    """Renders layers, or one text as the purpose, with the keywords as variables."""

    def render_project(layers, project=None, **variables):
        layers = {"purpose": layers} if isinstance(layers, str | list) else {"purpose": [], **layers}
        return render(project_of(layers, variables=variables, **project or {}), tmp_path, Templates(workers))

    return render_project
