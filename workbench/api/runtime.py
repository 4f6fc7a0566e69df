"""What all prompts of a process share. Calls run on its one loop, so connections outlive the callers' loops."""

import atexit
import os
import threading
from dataclasses import replace
from pathlib import Path

from workbench.api.loop_thread import LoopThread
from workbench.app.services import Services
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.scripts.runner import Scripts


class Runtime:
    def __init__(self, folders: Folders) -> None:
        self.services = Services(folders)
        self.trusted_scripts = Scripts(self.services.consents, trust_all=True)
        self.loop = LoopThread("workbench", self.services.aclose)

    def close(self) -> None:
        self.loop.close()
        self.services.close()  # should the loop not have come to it
        self.trusted_scripts.close()


_lock = threading.Lock()
_running: dict[Folders, Runtime] = {}
_of_parents: list[Runtime] = []


def current_runtime() -> Runtime:
    try:
        folders = Folders.for_user()
    except RuntimeError:  # a container's user may have no home at all
        raise InputError(tr("This user has no home folder. Set WORKBENCH_HOME; the folder need not exist.")) from None
    with _lock:
        if folders not in _running:
            _running[folders] = Runtime(_readable(folders))
        return _running[folders]


def _readable(folders: Folders) -> Folders:
    """A service often runs with a home folder that is somebody else's, which is as good as none."""
    try:
        (folders.config / "connections.json").stat()
    except PermissionError as error:
        if os.environ.get("WORKBENCH_HOME"):
            raise InputError(tr("{name} cannot be read: {cause}.", name=folders.config, cause=error.strerror)) from None
        return replace(folders, config=Path(os.devnull))  # nothing is found under it
    except OSError:
        pass  # there are no settings
    return folders


@atexit.register
def close_runtimes() -> None:
    with _lock:
        while _running:
            _running.popitem()[1].close()


def _start_afresh() -> None:
    """A fork has none of the threads, and the workers and sockets are still its parent's."""
    global _lock
    _lock = threading.Lock()
    _of_parents.extend(_running.values())  # collecting them would close what the parent uses
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
