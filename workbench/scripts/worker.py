"""The process that runs one allowed script. It is no sandbox: the script has the user's rights."""

import inspect
import json
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.core.i18n import tr
from workbench.core.standalone import why_not_installed
from workbench.core.suggest import did_you_mean
from workbench.scripts.environment import plain_environment
from workbench.scripts.pool import serve

_LONGEST_RESULT = 16_000_000


class _AllowedModules(MetaPathFinder, Loader):
    """The project's folder is not on the import path, so these are all of its modules that can be imported."""

    def __init__(self, folder: Path, modules: dict[str, tuple[str, str, bool]]) -> None:
        self._folder, self._modules = folder, modules
        self.files = {str(folder / file): file for file, _, _ in modules.values()}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=self._modules[name][2]) if name in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        file, source, _ = self._modules[module.__name__]
        module.__file__ = str(self._folder / file)
        exec(compile(source, module.__file__, "exec"), module.__dict__)

    def load_main(self, name: str) -> ModuleType:
        if name not in sys.modules:
            return import_module(name)
        module = module_from_spec(ModuleSpec(name, self))  # a file such as json.py
        self.exec_module(module)
        return module


class _Runner:
    def __init__(self) -> None:
        self._modules: _AllowedModules | None = None
        self._main: ModuleType | None = None

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        if self._modules is None:
            self._modules = _AllowedModules(Path(job["folder"]), job["modules"])
            sys.meta_path.insert(0, self._modules)
        file, name = job["modules"][job["main"]][0], job["function"]
        try:
            os.chdir(job["place"])
            self._main = self._main or self._modules.load_main(job["main"])
            function = getattr(self._main, name, None)
            if not callable(function):
                missing = tr("{file} has no function “{name}”.", file=file, name=name)
                return {"error": missing + did_you_mean(name, vars(self._main))}
            value = function(*job["arguments"], **job["keywords"])
            if inspect.iscoroutine(value):
                import asyncio

                value = asyncio.run(value)
            text = json.dumps(value, default=_plain)
        except BaseException as error:  # sys.exit() too
            return {"error": _explain(error, self._modules.files, file)}
        finally:
            os.chdir(sys.prefix)  # Windows cannot delete a folder while a process is in it
        if len(text) > _LONGEST_RESULT:
            return {"error": tr("{name} returned more than {n:,} characters", name=name, n=_LONGEST_RESULT)}
        return {"value": json.loads(text)}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's booleans, numbers and arrays
        return value.tolist()
    raise TypeError(tr("the function returned a {type}, which is not JSON", type=type(value).__name__))


def _explain(error: BaseException, files: dict[str, str], main: str) -> str:
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")[:500]
    if isinstance(error, ModuleNotFoundError) and (advice := why_not_installed()):
        cause = f"{cause}. {advice}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if file := files.get(frame.f_code.co_filename):
            return tr("{file}, line {line}: {cause}", file=file, line=line, cause=cause)
    return f"{main}: {cause}"


def main() -> None:
    for name in os.environ.keys() - plain_environment().keys():
        del os.environ[name]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    serve(_Runner().run)


if __name__ == "__main__":
    main()
