"""Reads a project's function together with the modules beside it that it imports. Nothing is run."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import decode_source, resolve_name
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.core.errors import FileError, InputError
from workbench.core.files import file_stamp, path_inside, read_bytes
from workbench.core.i18n import tr
from workbench.project.checks import split_function
from workbench.project.consent import Code

_MOST_CHARACTERS = 1_000_000  # more than anyone would review, and parsing takes a hundred times the memory


class Module(NamedTuple):
    file: str  # as the project calls it
    source: str
    is_package: bool


@dataclass(frozen=True, slots=True)
class Script:
    code: Code
    main: str  # the module that has the function
    function: str
    modules: dict[str, Module]
    stamps: dict[Path, object]  # of every file that was read or looked for

    @property
    def is_current(self) -> bool:
        return all(file_stamp(path) == stamp for path, stamp in self.stamps.items())


def read_script(folder: Path, reference: str) -> Script:
    path, main, function = _parts(reference)
    reader = _ModuleReader(folder, path.parent)
    reader.read(main, str(path), is_package=False)
    while reader.wanted:
        reader.look_for(reader.wanted.pop())
    texts = {module.file: module.source for module in reader.modules.values() if module.source}
    summary = tr("The Python function {function} in {file}", function=function, file=path)
    code = Code.of(folder, f"python {path}:{function}", summary, texts)
    return Script(code, main, function, reader.modules, reader.stamps)


def script_files(folder: Path, reference: str) -> set[str]:
    """Its own file and those that it imports, also where one of them is broken."""
    path, _, _ = _parts(reference)
    return imported_files(folder, path.parent, script=str(path))


def imported_files(
    folder: Path, root: PurePosixPath, modules: Iterable[str] = (), script: str | None = None
) -> set[str]:
    """Those that are read when `script` is run and `modules` are imported, with `root` on the import path."""
    reader = _ModuleReader(folder, root)
    reader.wanted.extend(modules)
    if script is not None:
        with suppress(FileError):
            reader.read("__main__", script, is_package=False)
    while reader.wanted:
        with suppress(FileError):
            reader.look_for(reader.wanted.pop())
    return reader.files


def _parts(reference: str) -> tuple[PurePosixPath, str, str]:
    """The file, the module and the function."""
    try:
        file, function = split_function(reference)
    except ValueError as error:
        raise InputError(str(error)) from None
    path = PurePosixPath(file.replace("\\", "/"))
    return path, path.stem.replace(".", "_"), function


class _ModuleReader:
    def __init__(self, folder: Path, root: PurePosixPath) -> None:
        self._folder, self._root = folder, root
        self.modules: dict[str, Module] = {}
        self.stamps: dict[Path, object] = {}
        self.wanted: list[str] = []
        self.files: set[str] = set()

    def read(self, name: str, file: str, *, is_package: bool) -> None:
        self.files.add(file)
        self._exists(file)
        data = read_bytes(path_inside(self._folder, file), file)
        if len(data) + sum(len(module.source) for module in self.modules.values()) > _MOST_CHARACTERS:
            raise FileError(tr("With {name}, the script is too large to review.", name=file))
        try:
            source = decode_source(data)
            tree = ast.parse(source, file)
        except SyntaxError as error:
            raise FileError(
                tr("{name}, line {line}: {cause}.", name=file, line=error.lineno or 1, cause=error.msg)
            ) from None
        except (ValueError, LookupError, RecursionError, MemoryError):
            raise FileError(tr("{name} is not readable Python. Save it as UTF-8.", name=file)) from None
        self.modules[name] = Module(file, source, is_package)
        self.wanted.extend(_imports(tree, name if is_package else name.rpartition(".")[0]))

    def look_for(self, dotted: str) -> None:
        parts = dotted.split(".")
        for depth in range(1, len(parts) + 1):
            name, place = ".".join(parts[:depth]), self._root.joinpath(*parts[:depth])
            if name in self.modules:
                continue
            if self._exists(f"{place}/__init__.py"):
                self.read(name, f"{place}/__init__.py", is_package=True)
            elif self._exists(f"{place}.py"):
                self.read(name, f"{place}.py", is_package=False)
            else:
                continue
            for above in range(1, depth):  # folders without an __init__.py
                empty = Module(str(self._root.joinpath(*parts[:above], "__init__.py")), "", True)
                self.modules.setdefault(".".join(parts[:above]), empty)

    def _exists(self, file: str) -> bool:
        path = self._folder / file
        return self.stamps.setdefault(path, file_stamp(path)) is not None


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (base := source_module(node, package)):
            yield from (base if alias.name == "*" else f"{base}.{alias.name}" for alias in node.names)


def source_module(node: ast.ImportFrom, package: str) -> str | None:
    """The full name of the module that it imports from. None if it would fail when it is run."""
    try:
        return resolve_name("." * node.level + (node.module or ""), package)
    except ImportError:
        return None
