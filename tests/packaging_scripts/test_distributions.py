"""The wheel and the source archive, as `dev.py dist` builds them."""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from commands import ROOT

from tests.installed.program import Program, does_the_main_job


def built(source, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    (file,) = folder.iterdir()
    return file


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return built(ROOT, "wheel", tmp_path_factory.mktemp("wheel"))


def test_the_wheel_has_all_code_and_every_resource_and_nothing_else(wheel):
    def files(folder, pattern):
        return [path.relative_to(ROOT / folder).as_posix() for path in (ROOT / folder).rglob(pattern) if path.is_file()]

    resources = {f"workbench/_resources/{name}" for name in files("resources", "[!.]*") if not name.endswith(".po")}
    code = {f"workbench/{name}" for name in [*files("workbench", "*.py"), "py.typed"]}
    held = set(contents(wheel))
    about = {name for name in held if ".dist-info/" in name}
    assert held - about == code | resources
    assert {Path(name).suffix for name in resources} >= {".mo", ".json", ".svg", ".jinja", ".html", ".qss", ".png"}
    assert {Path(name).name for name in about} == {"METADATA", "WHEEL", "RECORD", "entry_points.txt", "LICENSE"}


def test_the_source_archive_builds_the_same_wheel(wheel, tmp_path_factory, tmp_path):
    with tarfile.open(built(ROOT, "sdist", tmp_path_factory.mktemp("sdist"))) as archive:
        archive.extractall(tmp_path, filter="data")
    (source,) = tmp_path.iterdir()
    assert (source / "packaging" / "requirements.lock").is_file()
    assert contents(built(source, "wheel", tmp_path / "again")) == contents(wheel)


def test_the_installed_wheel_does_the_main_job_outside_the_checkout(wheel, tmp_path, server):
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=sys.platform != "win32")
    places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    # It borrows the dependencies. Python reads no .pth in a folder that is added so, which leaves the checkout out.
    Path(places["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=places["scripts"])
    subprocess.run([python, "-I", "-m", "installer", "--no-compile-bytecode", wheel], check=True)
    where = subprocess.check_output([python, "-I", "-c", "import workbench; print(workbench.__file__)"], text=True)
    assert Path(where.strip()).is_relative_to(folder)

    program = Program(shutil.which("workbench", path=places["scripts"]), tmp_path)
    does_the_main_job(program, server)
    program.variables["WORKBENCH_LANGUAGE"] = "zh"
    assert "不存在" in program.run("render", "missing.json", status=2).stderr
