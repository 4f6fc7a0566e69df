"""dev.py as a user runs it. An install takes seconds, so each test follows one through several steps."""

import json
import subprocess
import sys

import pytest
from commands import EXAMPLE, ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display or Qt's libraries")


def report(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@linux_only
def test_without_a_display_the_example_runs_in_the_terminal_even_if_qt_cannot_load(checkout, tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    result = checkout.dev("run", LD_LIBRARY_PATH=str(tmp_path))
    assert "There is no display" in result.stderr
    assert report(result)["arguments"] == ["run", str(checkout.root / EXAMPLE.relative_to(ROOT))]

    with_display = checkout.dev("run", LD_LIBRARY_PATH=str(tmp_path), DISPLAY=":99")
    assert (with_display.returncode, with_display.stdout) == (1, "")
    assert "error: This system lacks libEGL.so.1" in with_display.stderr

    terminal_command = checkout.dev("run", "--help", LD_LIBRARY_PATH=str(tmp_path), DISPLAY=":99")
    assert "warning: The window cannot open" in terminal_command.stderr
    assert report(terminal_command)["arguments"] == ["--help"]

    window = checkout.dev("run", QT_QPA_PLATFORM="offscreen")
    assert (report(window)["arguments"], window.stderr) == ([], "")


def test_run_installs_only_what_the_program_needs_and_test_adds_the_rest(checkout, tmp_path):
    (tmp_path / "workbench.py").write_text("raise SystemExit('the working directory hid the program')")
    first = report(checkout.dev("run", "two words", "--flag", cwd=tmp_path))
    assert (first["arguments"], first["folder"]) == (["two words", "--flag"], str(tmp_path))
    assert first["versions"]["library"] == "1"
    assert "pytest" not in first["versions"]

    assert checkout.dev("test", "-k", "word", cwd=tmp_path).stdout == "pytest -k word\n"

    again = checkout.dev("run", "fail")
    assert (again.returncode, again.stderr) == (3, "")


def test_a_changed_lock_is_installed_and_a_failed_install_spoils_nothing(checkout):
    report(checkout.dev("run", "x"))
    checkout.lock("library==404")
    failed = checkout.dev("run", "x")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "error: pip could not install" in failed.stderr
    assert "Traceback" not in failed.stderr

    checkout.lock("library==1", "pytest==1")
    assert checkout.dev("run", "x").stderr == ""
    checkout.lock("library==2")
    assert report(checkout.dev("run", "x"))["versions"]["library"] == "2"


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_a_killed_install_and_a_moved_checkout_both_start_afresh(checkout, tmp_path):
    backend = checkout.root / "backend.py"
    working_backend = backend.read_text()
    backend.write_text("import os; os.killpg(0, 9)")
    killed = checkout.dev("run", "x")
    assert killed.returncode == -9
    backend.write_text(working_backend)
    (checkout.root / ".venv" / "debris").touch()
    report(checkout.dev("run", "x"))
    assert not (checkout.root / ".venv" / "debris").exists()

    checkout.root = checkout.root.rename(tmp_path / "moved")
    report(checkout.dev("run", "x"))
    # A script names its interpreter by an absolute path, so this fails in a venv that was only moved.
    assert subprocess.run([checkout.root / ".venv" / "bin" / "pip3", "--version"]).returncode == 0


def test_a_folder_that_is_no_virtual_environment_is_left_alone(checkout):
    notes = checkout.root / ".venv" / "notes.txt"
    notes.parent.mkdir()
    notes.touch()
    assert "is not a virtual environment" in checkout.dev("run", "x").stderr
    assert notes.exists()


def test_an_unknown_command_shows_the_usage(checkout):
    result = checkout.dev("start")
    assert result.returncode == 2
    assert result.stderr.startswith("usage:")


def test_an_old_python_is_told_which_one_is_needed():
    pretend = "import runpy, sys; sys.version_info = (3, 10, 0); runpy.run_path(sys.argv[1], run_name='__main__')"
    command = [sys.executable, "-c", pretend, ROOT / "packaging" / "dev.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Prompt Workbench needs Python 3.11 or later")


@linux_only
def test_a_system_without_fonts_is_told_so(checkout, tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    result = checkout.dev("test", FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    assert result.returncode == 1
    assert "This system lacks a font." in result.stderr
    assert result.stderr.endswith("what Debian calls: fonts-dejavu-core\n")
