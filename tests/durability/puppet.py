"""`python -m tests.durability.puppet ARGS` is the real `workbench ARGS`, with strings for a test to pull.

Each line of its input is Python source as a JSON string. In the window it runs on the event loop, with the helpers of
`tests.support.window` and the `Driver` as `app`, and each `tell(value)` is a line of JSON on standard output.
`PUPPET_FIRST` is source that runs before the program starts.
"""

import ast
import asyncio
import json
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress

_FILE_MODULES = ("posix", "fcntl", "_io", "io")


def tell(value):
    os.write(1, json.dumps(value).encode() + b"\n")


def freeze_in_write(folder, step):
    """Stops the process in the next write to the folder, before its `step`th call on a file, for the test to kill."""
    left = step

    def count(_frame, event, function):
        nonlocal left
        if event == "c_call" and (function.__module__ or type(function.__self__).__module__) in _FILE_MODULES:
            left -= function.__name__ != "fspath"
            if left == -1:
                left -= 1
                signal.raise_signal(signal.SIGSTOP)

    def watch(event, arguments):
        if event == "open" and str(arguments[0]).startswith(folder) and arguments[2] & os.O_WRONLY:
            sys.setprofile(count)

    sys.addaudithook(watch)


def _take_orders():
    from PySide6.QtWidgets import QApplication

    from tests.support import window
    from workbench.ui.window import MainWindow

    names = {**vars(window), **globals()}

    async def obey(source):
        try:
            for each in QApplication.topLevelWidgets():
                is_new = "app" not in names or names["app"].window is not each
                if isinstance(each, MainWindow) and each.isVisible() and is_new:
                    names["app"] = window.Driver(each)
            if running := eval(compile(source, "order", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
                await running
            tell("done")
        except Exception:
            tell({"failed": traceback.format_exc()})

    def listen(loop):
        with open(0, closefd=False) as orders:
            for line in orders:
                asyncio.run_coroutine_threadsafe(obey(json.loads(line)), loop)

    from workbench.core.folders import Folders

    for_user = Folders.for_user

    def once_the_loop_runs():
        with suppress(RuntimeError):
            threading.Thread(target=listen, args=[asyncio.get_running_loop()], daemon=True).start()
            Folders.for_user = for_user
        return for_user()

    Folders.for_user = once_the_loop_runs


if __name__ == "__main__":
    from workbench.cli.main import main

    if sys.argv[1] == "open":
        _take_orders()
    exec(os.environ.get("PUPPET_FIRST", ""))
    main()
