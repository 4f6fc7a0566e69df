"""`python -m tests.installed PROGRAM [PYTEST ARGS]`. The files are named so that the usual run leaves them out."""

import os
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit("usage: python -m tests.installed PATH/TO/workbench [PYTEST ARGS]")
    os.environ["WORKBENCH_PROGRAM"] = str(Path(sys.argv[1]).absolute())
    sys.exit(pytest.main([str(Path(__file__).parent), "--override-ini=python_files=try_*.py", *sys.argv[2:]]))
