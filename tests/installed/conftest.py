import os

import pytest

from tests.installed.program import Program


@pytest.fixture
def program(tmp_path, home):
    folder = tmp_path / "a folder 文件夹"
    folder.mkdir()
    return Program(os.environ["WORKBENCH_PROGRAM"], folder)


@pytest.fixture
def standalone(program):
    if not program.is_standalone:
        pytest.skip("only for the stand-alone application")
    return program
