"""Calls a project's Python functions, with consent, in other processes."""

from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.project.consent import Code, Consents
from workbench.project.script import Script, read_script
from workbench.scripts.pool import ChildEndedError, Pool
from workbench.scripts.processes import Stopper

TIME_LIMIT_SECONDS = 30


class NotAllowedError(InputError):
    def __init__(self, code: Code) -> None:
        super().__init__(tr("{code} has not been allowed to run.", code=code.summary))
        self.code = code


class ScriptError(Exception):
    """The function gave no result. The message names the file and the line where they are known."""


class Scripts:
    """Every method blocks, and any thread may call it. A `reference` is FILE:FUNCTION."""

    def __init__(self, consents: Consents, *, trust_all: bool = False) -> None:
        self.consents = consents
        self.trust_all = trust_all
        self._pool = Pool("workbench.scripts.worker")
        self._known: dict[tuple[Path, str], Script] = {}

    def code(self, folder: Path, reference: str) -> Code:
        """What would run. Raises `InputError` if it cannot be read."""
        return self._script(folder, reference).code

    def allows(self, code: Code) -> bool:
        return self.trust_all or self.consents.allows(code)

    def call(
        self,
        folder: Path,
        reference: str,
        *arguments: Any,
        keywords: dict[str, Any] | None = None,
        seconds: float = TIME_LIMIT_SECONDS,
        place: Path | None = None,
        stopper: Stopper | None = None,
    ) -> Any:
        """Arguments and result are JSON. It runs in `place`, or else in `folder`.

        Raises `InputError`, `NotAllowedError` or `ScriptError`.
        """
        script = self._script(folder, reference)
        if not self.allows(script.code):
            raise NotAllowedError(script.code)
        # The child gets the very texts that were digested, and never reads them from the disk.
        job = {
            "folder": str(folder.resolve()),
            "place": str((place or folder).resolve()),
            "modules": script.modules,
            "main": script.main,
            "function": script.function,
            "arguments": arguments,
            "keywords": keywords or {},
        }
        try:
            reply = self._pool.run(job, seconds, script.code.digest, stopper)
        except ChildEndedError as ended:
            if ended.timed_out:
                raise ScriptError(tr("{name} was stopped after {n:g} seconds", name=reference, n=seconds)) from None
            raise ScriptError(tr("the process that runs {name} ended unexpectedly", name=reference)) from None
        if "error" in reply:
            raise ScriptError(reply["error"])
        return reply["value"]

    def close(self) -> None:
        self._pool.close()

    def _script(self, folder: Path, reference: str) -> Script:
        script = self._known.get((folder, reference))
        if script is None or not script.is_current:
            script = self._known[folder, reference] = read_script(folder, reference)
        return script
