"""The commands of dev.py."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from platform import machine

import qt_libraries
from console import SetupError, say
from environment import Environment

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "resources" / "examples" / "en" / "sql-writer.json"
ENVIRONMENT = Environment(ROOT)
UV = "uv==0.13.15"
_IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]

USAGE = """\
usage: python packaging/dev.py COMMAND

  run [ARGS]           open the window, or pass ARGS to the workbench command
  test [PYTEST ARGS]   run the tests
  check                run ruff, mypy and import-linter
  lock [UV ARGS]       bring packaging/requirements.lock in line with pyproject.toml
  dist                 build the wheel and the source archive into dist/
  app                  build the stand-alone application for this system into dist/

Each command first installs what it needs into .venv, or for app into build/."""


def run(arguments: list[str]) -> int:
    platform = qt_libraries.window_platform(os.environ)
    if platform and arguments:
        # The arguments may name a terminal command, which works without Qt.
        qt_libraries.install_or_warn(platform, "The window cannot open")
    elif platform:
        qt_libraries.install(platform)
    ENVIRONMENT.prepare(dev_tools=False)
    if not platform and not arguments:
        say("There is no display, so the window cannot open. Running the example in the terminal instead.")
        arguments = ["run", str(EXAMPLE)]
    # -P keeps files in the user's working directory from hiding our modules.
    return _hand_over([str(ENVIRONMENT.python), "-P", "-m", "workbench", *arguments])


def test(arguments: list[str]) -> int:
    qt_libraries.install("offscreen")
    if shutil.which("Xvfb"):
        qt_libraries.install_or_warn("xcb", "The tests that use a real X server cannot run")
    ENVIRONMENT.prepare(dev_tools=True)
    os.chdir(ROOT)
    return _hand_over([str(ENVIRONMENT.python), "-m", "pytest", *(arguments or _IN_PARALLEL)])


def check(arguments: list[str]) -> int:
    if arguments:
        raise SetupError("check takes no arguments.")
    ENVIRONMENT.prepare(dev_tools=True)
    failed = []
    for line in ("ruff check", "ruff format --check", "mypy", "lint-imports"):
        say(f"$ {line}")
        program, *options = line.split()
        if subprocess.call([ENVIRONMENT.program(program), *options], cwd=ROOT):
            failed.append(line)
    if failed:
        raise SetupError(f"Failed: {', '.join(failed)}.")
    return 0


def lock(arguments: list[str]) -> int:
    uv = ENVIRONMENT.install_tool(UV)
    sources = ["pyproject.toml", "--group", "dev"]
    # The header and the annotations would name this machine's index and paths.
    options = ["--universal", "--python-version", "3.11", "--no-header", "--no-annotate", "--quiet"]
    output = ["--python", str(ENVIRONMENT.python), "--output-file", str(ENVIRONMENT.lock)]
    if subprocess.call([str(uv), "pip", "compile", *sources, *options, *output, *arguments], cwd=ROOT):
        raise SetupError("uv could not lock the dependencies; its reason is above.")
    say(f"Wrote {ENVIRONMENT.lock}.")
    return 0


def dist(arguments: list[str]) -> int:
    if arguments:
        raise SetupError("dist takes no arguments.")
    ENVIRONMENT.prepare(dev_tools=True)
    return subprocess.call([ENVIRONMENT.python, "-m", "hatchling", "build"], cwd=ROOT)


def app(arguments: list[str]) -> int:
    if arguments:
        raise SetupError("app takes no arguments.")
    qt_libraries.install("xcb")  # some are bundled, and PyInstaller loads Qt to ask where its parts are
    # In .venv, PyInstaller would follow optional imports into the development tools.
    builder = Environment(ROOT, "build/environment")
    builder.install_copy("pyinstaller")
    places = ["--distpath", str(ROOT / "dist"), "--workpath", str(ROOT / "build")]
    spec = ROOT / "packaging" / "application" / "workbench.spec"
    say("Building the application. It takes a few minutes.")
    command = [str(builder.python), "-P", "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN"]
    if subprocess.call([*command, *places, str(spec)], cwd=builder.folder):
        raise SetupError("PyInstaller could not build the application; its reason is above.")
    say(f"Wrote {_archive_application()}.")
    return 0


def _archive_application() -> str:
    """A tar file keeps links and permissions."""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name = ROOT / "dist" / f"prompt-workbench-{version}-{system}-{machine().lower()}"
    folder = "Prompt Workbench.app" if system == "macos" else "prompt-workbench"
    return shutil.make_archive(str(name), "zip" if system == "windows" else "gztar", name.parent, folder)


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    command.__name__: command for command in (run, test, check, lock, dist, app)
}


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if not arguments or arguments[0] not in COMMANDS:
        say(USAGE)
        return 2
    try:
        return COMMANDS[arguments[0]](arguments[1:])
    except (SetupError, OSError) as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again to finish.")
        return 130


def _hand_over(command: list[str]) -> int:
    """Become the command, so that signals and the exit status are its own. Windows has no real exec."""
    if sys.platform != "win32":
        os.execv(command[0], command)
    return subprocess.call(command)
