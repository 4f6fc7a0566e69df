import os
import sys

from workbench.core.programs import installed_program


def test_a_program_in_the_current_folder_is_never_taken_for_an_installed_one(tmp_path, monkeypatch):
    ending = ".EXE" if sys.platform == "win32" else ""
    (installed := tmp_path / "bin").mkdir()
    for file in (tmp_path / f"git{ending}", tmp_path / f"npx{ending}", installed / f"git{ending}"):
        file.touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(installed)]))
    assert [installed_program(name) for name in ("git", "npx")] == [str(installed / f"git{ending}"), None]
    assert installed_program(sys.executable) == sys.executable
