"""A throw-away copy of the checkout, in which the source may be changed and the tests run."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import cache_from_source
from pathlib import Path

from tests.protections.catalogue import ROOT


class Copy:
    def __init__(self, folder):
        self.root = folder.resolve()
        for name in ("workbench", "resources", "tests", "docs"):
            shutil.copytree(ROOT / name, self.root / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", self.root)
        if (ROOT / ".tools").exists():
            (self.root / ".tools").symlink_to(ROOT / ".tools")
        # Workers and commands are child processes, which would find the installed checkout instead.
        self._environment = os.environ | {"PYTHONPATH": str(self.root)}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)
        imported = self._python("-P", "-c", "import workbench; print(workbench.__file__)").stdout.strip()
        if not Path(imported).is_relative_to(self.root):
            raise RuntimeError(f"A child process does not import the copy, but {imported or 'nothing'}.")

    @contextmanager
    def changed(self, texts):
        originals = {path: path.read_text(encoding="utf-8") for path in texts}
        _write(texts)
        try:
            yield
        finally:
            _write(originals)

    def slips_in(self, paths):
        """Bad syntax and undefined names. The product may catch their errors, so that a test fails by assertion."""
        result = self._python("-m", "ruff", "check", "--select", "F821", "--output-format", "concise", *paths)
        return (result.stdout + result.stderr).strip() if result.returncode else ""

    def outcomes(self, tests):
        """Each test's outcome and its cause."""
        record = self.root / "outcomes.json"
        record.unlink(missing_ok=True)
        options = ["-p", "tests.protections.outcomes", f"--outcomes={record}", "-p", "no:cacheprovider"]
        result = self._python("-m", "pytest", *options, f"--basetemp={self.root / 'scratch'}", "-q", "--tb=no", *tests)
        found = json.loads(record.read_bytes()) if record.exists() else {}
        last_words = " ".join((result.stdout + result.stderr).strip().splitlines()[-2:])
        return {test: found.get(test, ["did not run", last_words]) for test in tests}

    def _python(self, *arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=self.root, env=self._environment, capture_output=True, encoding="utf-8")


def _write(texts):
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")
        Path(cache_from_source(path)).unlink(missing_ok=True)  # it tells versions apart only by size and second
