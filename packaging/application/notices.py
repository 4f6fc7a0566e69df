"""Traces each file of the application to where it came from, and gathers the licences of those."""

import csv
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from console import SetupError

_TEXTS = Path(__file__).resolve().with_name("licences")
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|third.?party.?notices)(?!.*\.pyc?$)", re.IGNORECASE)
_MICROSOFT_RUNTIME = re.compile(r"(api-ms-win-|ucrtbase|vcruntime|msvcp|concrt).*\.dll", re.IGNORECASE)
_OURS = "prompt-workbench"
_QT = """\
Qt and Qt for Python are Copyright (C) The Qt Company Ltd. and other contributors, and are used under the GNU Lesser
General Public License, version 3. They are unchanged, and lie as separate files in the folders PySide6 and shiboken6,
where you may replace them with builds of your own.

Their source: https://download.qt.io/official_releases/qt/ and https://download.qt.io/official_releases/QtForPython/
The code of others within Qt: https://doc.qt.io/qt-6/licenses-used-in-qt.html"""
# These wheels hold no licence text.
_MISSING_TEXTS = {
    "PySide6_Essentials": (_QT, "LGPL-3.0.txt", "GPL-3.0.txt"),
    "shiboken6": ("Part of Qt for Python: see PySide6_Essentials.",),
    "tokenizers": ("Under the Apache License, version 2.0.", "Apache-2.0.txt"),
}


class Component(NamedTuple):
    title: str
    texts: tuple[str, ...]


def text_for(sources: Iterable[Path]) -> str:
    """Raises `SetupError` for a file whose licence is unknown."""
    components = sorted(_components(sources), key=lambda each: each.title.lower())
    heading = "Prompt Workbench is under the MIT licence, in LICENSE. It comes with this software of others:\n\n"
    index = heading + "\n".join(f"  {each.title}" for each in components)
    rule = "=" * 100
    sections = ("\n\n".join([f"{rule}\n{each.title}\n{rule}", *each.texts]) for each in components)
    return "\n\n\n".join([index, *sections]) + "\n"


def is_of_python(path: Path) -> bool:
    """Not for all of a prefix such as /usr, which Python shares with the system."""
    if sys.platform != "linux":
        return path.resolve().is_relative_to(Path(sys.base_prefix).resolve())
    return path.name.startswith("libpython") or path.is_relative_to(sysconfig.get_path("stdlib"))


def _components(sources: Iterable[Path]) -> set[Component]:
    owners = dict(_owners())
    packages, components = {"pyinstaller"}, {_python()}  # each executable is PyInstaller's bootloader
    for source in sources:
        if owner := owners.get(os.path.realpath(source)):
            packages.add(owner)
            if source.name.startswith("libicu"):
                components.add(Component("ICU, which comes with Qt", (_read(_TEXTS / "ICU.txt"),)))
        elif _MICROSOFT_RUNTIME.fullmatch(source.name):
            components.add(Component("Microsoft C and C++ runtime", ("Distributable code, Copyright (C) Microsoft.",)))
        elif not is_of_python(source):
            components.add(_debian_package(source))
    return components | {_python_package(metadata.distribution(name)) for name in packages - {_OURS}}


def _owners() -> Iterator[tuple[str, str]]:
    """Each installed file, and the name of its package. `Distribution.files` is many times slower."""
    for package in metadata.distributions():
        name, folder = package.name, os.path.realpath(str(package.locate_file("")))
        for file, *_ in csv.reader((package.read_text("RECORD") or "").splitlines()):
            yield os.path.normpath(f"{folder}/{file}"), name


def _python() -> Component:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    for file in (place / "LICENSE.txt" for place in places):
        if file.is_file():
            return Component(f"Python {platform.python_version()}", (_read(file),))
    raise SetupError(f"This Python has no LICENSE.txt in {places[0]}.")


def _python_package(package: metadata.Distribution) -> Component:
    files = [file for file in package.files or () if _LICENCE_FILE.match(file.name) or _is_declared(file)]
    texts = [_read(Path(str(file.locate()))) for file in files]
    note, *shipped = _MISSING_TEXTS.get(package.name, ("",))
    texts = [*filter(None, [note]), *(_read(_TEXTS / name) for name in shipped), *texts]
    if not texts:
        raise SetupError(f"{package.name} holds no licence text. Give it one in {Path(__file__).name}.")
    return Component(f"{package.name} {package.version}", tuple(dict.fromkeys(texts)))


def _is_declared(file: metadata.PackagePath) -> bool:
    return file.parts[0].endswith(".dist-info") and file.parts[1] == "licenses"


def _debian_package(library: Path) -> Component:
    if shutil.which("dpkg-query"):
        real = library.resolve()
        # dpkg knows a file under either /lib or /usr/lib, which are one folder.
        answer = subprocess.run(["dpkg-query", "--search", f"*/{real.parent.name}/{real.name}"], capture_output=True)
        name = answer.stdout.decode().partition(":")[0]
        if name and (file := Path("/usr/share/doc", name, "copyright")).is_file():
            text = _read(file)
            common = sorted(set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text)))
            return Component(name, (text, *(_read(Path(each)) for each in common if Path(each).is_file())))
    raise SetupError(f"The licence of {library} is unknown. On Linux, build on Debian or Ubuntu, which record it.")


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
