"""A miniature project with the real dev.py in it, which the real pip installs without a network."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "packaging"
# The scripts are no package: they import each other from their own folder.
sys.path.append(str(SCRIPTS))

_PYPROJECT = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
_BACKEND = """\
import shutil

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    shutil.copy("workbench-1-py3-none-any.whl", wheel_directory)
    return "workbench-1-py3-none-any.whl"
"""
_WORKBENCH = """\
import importlib.metadata, json, os, sys

versions = {found.name: found.version for found in importlib.metadata.distributions()}
print(json.dumps({"arguments": sys.argv[1:], "folder": os.getcwd(), "versions": versions}))
sys.exit(3 if "fail" in sys.argv else 0)
"""


@dataclass
class Checkout:
    root: Path

    def dev(self, *arguments, cwd=None, **variables):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM") and not name.startswith("PIP_")
        }
        offline = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "wheels"}
        # Nothing on this PATH but a test's stand-ins, so no test can install a system package.
        path = {"PATH": str(self.root / "programs")}
        command = [sys.executable, self.root / "packaging" / "dev.py", *arguments]
        variables = inherited | offline | path | variables
        # In a session of its own, a test can kill the install and nothing else.
        return subprocess.run(
            command, cwd=cwd or self.root, env=variables, capture_output=True, text=True, start_new_session=True
        )

    def lock(self, *pins):
        (self.root / "packaging" / "requirements.lock").write_text("\n".join(pins))


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    shutil.copytree(SCRIPTS, root / "packaging")
    (root / "pyproject.toml").write_text(_PYPROJECT)
    (root / "backend.py").write_text(_BACKEND)
    (root / "wheels").mkdir()
    _write_wheel(root, "workbench", 1, _WORKBENCH, "Requires-Dist: library\n")
    _write_wheel(root / "wheels", "library", 1)
    _write_wheel(root / "wheels", "library", 2)
    _write_wheel(root / "wheels", "pytest", 1, "import sys; print('pytest', *sys.argv[1:])")
    checkout = Checkout(root)
    checkout.lock("library==1", "pytest==1")
    return checkout


def _write_wheel(folder, name, version, source="", requirements=""):
    about = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": source,
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requirements}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{about}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
