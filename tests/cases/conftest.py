import pytest

from tests.support.projects import project_of
from workbench.cases.load import load_cases


@pytest.fixture
def load(tmp_path):
    """Writes a file and loads it as a project's cases. `reading` overrides the guesses."""

    def write_and_load(content, name="c.csv", *, wanted=("input",), variables=None, renames=None, **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        project = project_of(cases={"file": name, **reading}, variables=variables or {})
        return load_cases(project, tmp_path, wanted, renames=renames or {})

    return write_and_load
