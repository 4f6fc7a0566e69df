"""Tells PyInstaller what to build. It is one folder, in which a user can replace Qt, as the LGPL asks."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from application import contents, notices
from application.launcher import INTERPRETER

HERE = Path(__file__).resolve().parent
_ROOT = HERE.parent.parent
_LOGO = _ROOT / "resources" / "icons" / "workbench.svg"
_NAME, _TITLE = "prompt-workbench", "Prompt Workbench"
_NOTICES = "THIRD-PARTY-LICENCES.txt"


def build(work: Path, dist: Path) -> None:
    found = _analyse()
    _prune(found)
    (work / _NOTICES).write_text(notices.text_for(_sources(found, work)), encoding="utf-8")
    documents = [_ROOT / "LICENSE", work / _NOTICES]

    icon, modules = _icon(work), PYZ(found.pure)

    def executable(name: str, *, console: bool) -> Any:
        return EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)

    programs = [executable("workbench", console=True), executable(INTERPRETER, console=True)]
    if sys.platform != "linux":  # there a program either has a console or has none
        programs.append(executable(_TITLE, console=False))
    folder = COLLECT(*programs, found.binaries, found.datas, name=_NAME, upx=False)
    if sys.platform == "darwin":
        _bundle(folder, icon, documents)
    for file in documents + ([*(HERE / "linux").iterdir()] if sys.platform == "linux" else []):
        shutil.copy(file, dist / _NAME)
    shutil.copy(_LOGO, dist / _NAME / f"{_NAME}.svg")


def _analyse() -> Any:
    def is_wanted(module: str) -> bool:
        return not any(f"{module}.".startswith(f"{each}.") for each in contents.UNWANTED_MODULES)

    standard = {name: spec for name in contents.standard_modules() if (spec := find_spec(name))}
    packages = [*contents.WHOLE_PACKAGES, *(name for name, spec in standard.items() if spec.submodule_search_locations)]
    modules = [each for package in packages for each in collect_submodules(package, is_wanted, on_error="ignore")]
    data = [file for package in contents.PACKAGES_WITH_DATA for file in collect_data_files(package)]
    return Analysis(
        [str(HERE / "launcher.py")],
        hiddenimports=[*standard, *(name for name in modules if ".test" not in name or name.startswith("workbench."))],
        # For versions, and for the entry points by which keyring and rdflib find their parts.
        datas=data + copy_metadata(_NAME, recursive=True),
        excludes=list(contents.UNWANTED_MODULES),
        noarchive=True,  # or each executable would hold a copy of all modules
    )


def _prune(found: Any) -> None:
    found.binaries = [entry for entry in found.binaries if contents.is_wanted(entry[0])]
    found.datas = [entry for entry in found.datas if contents.is_wanted(entry[0])]
    if sys.platform != "linux":
        return
    # This hook would load Qt into every command and worker. Here Qt finds its files without it.
    found.scripts = [entry for entry in found.scripts if entry[0] != "pyi_rth_pyside6"]
    files = [(name, Path(source)) for name, source, kind in found.binaries if kind != "SYMLINK"]
    needed = {
        Path(library).name for _, path in files if notices.is_of_python(path) for library, _ in get_imports(str(path))
    }
    left_out = {
        name
        for name, path in files
        if not (path.is_relative_to(sys.prefix) or notices.is_of_python(path))
        and not contents.is_wanted_from_linux(name, needed)
    }
    found.binaries = [entry for entry in found.binaries if entry[0] not in left_out]


def _sources(found: Any, work: Path) -> list[Path]:
    """The data lists each module by its compiled copy in `work`, so their sources come from another list."""
    entries = (*found.pure, *found._modules_outside_pyz, *found.binaries, *found.datas)
    paths = (Path(source) for _, source, kind in entries if kind != "SYMLINK" and source not in (None, "-"))
    return [path for path in paths if not (path.is_relative_to(work) or path.is_relative_to(HERE))]


def _icon(work: Path) -> str | None:
    """On Linux it is the desktop entry that has one."""
    if sys.platform == "linux":
        return None
    icon = work / ("icon.ico" if sys.platform == "win32" else "icon.icns")
    subprocess.run([sys.executable, HERE / "icon.py", _LOGO, icon], check=True)  # PyInstaller must not load Qt itself
    return str(icon)


def _bundle(folder: Any, icon: str | None, documents: list[Path]) -> None:
    from PyInstaller.building.osx import BUNDLE

    settings = {
        "CFBundleExecutable": _TITLE,
        "LSBackgroundOnly": False,
        "NSHighResolutionCapable": True,
        "CFBundleLocalizations": ["en", "zh-Hans"],  # or the system's own dialogs stay English
    }
    files = [(file.name, str(file), "DATA") for file in documents]
    BUNDLE(
        folder,
        files,
        name=f"{_TITLE}.app",
        icon=icon,
        bundle_identifier=_NAME,
        version=version(_NAME),
        info_plist=settings,
    )
