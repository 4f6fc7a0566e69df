"""The parts of the stand-alone application that work without a build. `python -m tests.installed` tries a built one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import jinja2
import PySide6
import pytest
from application import contents, launcher, notices
from commands import ROOT
from console import SetupError
from PySide6.QtGui import QImage

from tests.support.outside import program

APPLICATION = ROOT / "packaging" / "application"
LOGO = ROOT / "resources" / "icons" / "workbench.svg"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about the Linux application")


def interpreted(folder, *arguments, **variables):
    start = "import sys; sys.path.append(sys.argv[1]); from application.interpreter import *; interpret(sys.argv[2:])"
    command = [sys.executable, "-P", "-c", start, APPLICATION.parent, *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    "start", [["show.py"], ["-u", "-X", "utf8", "show.py"], ["-m", "show"], ["-Bmshow"], ["-c", "import show"]]
)
def test_the_interpreter_passes_on_what_follows_the_program(tmp_path, start):
    (tmp_path / "beside.py").touch()
    (tmp_path / "show.py").write_text("import beside, sys; print(sys.argv[1:])")
    assert interpreted(tmp_path, *start, "-m", "--port", "x").stdout == "['-m', '--port', 'x']\n"


def test_the_interpreter_keeps_the_current_folder_off_the_path_when_asked(tmp_path):
    (tmp_path / "planted.py").touch()
    for result in (interpreted(tmp_path, "-Pm", "planted"), interpreted(tmp_path, "-m", "planted", PYTHONSAFEPATH="1")):
        assert (result.returncode, "No module named planted" in result.stderr) == (1, True)
    assert interpreted(tmp_path, "--unknown").stderr.startswith("usage:")


@linux_only
@pytest.mark.parametrize("users", [{}, {"LD_LIBRARY_PATH": "/opt/own"}])
def test_the_bootloaders_variables_are_undone(monkeypatch, users):
    kept = {f"{name}_ORIG": value for name, value in users.items()}
    monkeypatch.setattr(os, "environ", {"LD_LIBRARY_PATH": "/app/_internal", "_PYI_ARCHIVE_FILE": "/app", **kept})
    launcher.restore_environment()
    assert os.environ == users


def test_only_the_parts_of_qt_that_are_used_are_bundled():
    wanted = ["lib/libQt6Widgets.so.6", "plugins/platforms/libqwayland.so", "translations/qtbase_zh_CN.qm"]
    unwanted = ["lib/libQt6VirtualKeyboard.so.6", "plugins/tls/libqopensslbackend.so", "translations/qtbase_de.qm"]
    assert [name for name in wanted + unwanted if contents.is_wanted(f"PySide6/Qt/{name}")] == wanted


def test_licences_follow_from_the_files_and_an_unknown_one_stops_the_build(tmp_path):
    text = notices.text_for(map(Path, [jinja2.__file__, PySide6.__file__, shutil.__file__]))
    index = [line.split()[0] for line in text.partition("=====")[0].splitlines() if line.startswith("  ")]
    assert index == ["Jinja2", "pyinstaller", "PySide6_Essentials", "Python"]
    for words in ("Copyright 2007 Pallets", "GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION LICENSE"):
        assert words in text
    with pytest.raises(SetupError, match=r"The licence of .*libstray\.so is unknown"):
        notices.text_for([tmp_path / "libstray.so"])


@pytest.mark.parametrize(("name", "side"), [("icon.ico", 256), ("icon.icns", 1024)])
def test_the_icons_of_windows_and_macos_are_drawn_from_the_logo(tmp_path, name, side):
    subprocess.run([sys.executable, APPLICATION / "icon.py", LOGO, tmp_path / name], check=True)
    image = QImage(tmp_path / name)
    assert (image.width(), image.pixelColor(side // 10, side // 2).name()) == (side, "#1b2030")


@linux_only
def test_the_desktop_entry_is_put_in_place_and_taken_away(tmp_path):
    folder, home = tmp_path / 'my "apps" $5 50%', tmp_path / "home"
    shutil.copytree(APPLICATION / "linux", folder)
    shutil.copy(LOGO, folder / "prompt-workbench.svg")
    (folder / "workbench").touch()
    (folder / "workbench-python").touch()
    entry, link = home / ".local/share/applications/prompt-workbench.desktop", home / ".local/bin/workbench"

    def install(*arguments):
        command = [folder / "install.sh", *arguments]
        return subprocess.check_output(command, env={"HOME": str(home), "PATH": os.defpath}, text=True)

    install()
    assert subprocess.check_output([program("desktop-file-validate", "desktop-file-utils"), entry]) == b""
    assert rf'Exec="{tmp_path}/my \\"apps\\" \\$5 50%%/workbench" %F' in entry.read_text(encoding="utf-8").splitlines()
    assert link.resolve() == folder / "workbench"
    assert (home / ".local/share/icons/hicolor/scalable/apps/prompt-workbench.svg").is_file()
    install("--remove")
    assert [path for path in home.rglob("*") if not path.is_dir()] == []

    link.write_text("another installation")
    assert "left alone" in install()
    install("--remove")
    assert link.read_text() == "another installation"
