"""The worker process. It keeps the variables' values, so that large ones cross the pipe only once."""

import faulthandler
import gc
import os
import sys
from pathlib import Path
from typing import Any

from workbench.core.child import limit_memory, read_message, write_message
from workbench.core.i18n import in_language
from workbench.rendering.outcome import MEMORY_LIMIT_BYTES, TIME_LIMIT_SECONDS
from workbench.rendering.sandbox.fstring import render_fstring
from workbench.rendering.sandbox.jinja import render_jinja


def main() -> None:
    limit_memory(MEMORY_LIMIT_BYTES)
    gc.freeze()
    gc.set_threshold(50_000)  # compiling makes many objects, and next to no garbage
    values: dict[str, Any] = {}
    with Path(os.devnull).open("w") as nowhere:
        while (job := read_message(sys.stdin.buffer)) is not None:
            values = {name: job["changed"][name] if name in job["changed"] else values[name] for name in job["names"]}
            # This watchdog needs no interpreter lock, so it also ends one endless operation, and an orphan.
            faulthandler.dump_traceback_later(TIME_LIMIT_SECONDS, exit=True, file=nowhere)
            with in_language(job["language"]):
                if job["engine"] == "fstring":
                    outcome = render_fstring(job["source"], values)
                else:
                    outcome = render_jinja(job["source"], values, Path(job["folder"]))
            faulthandler.cancel_dump_traceback_later()
            write_message(sys.stdout.buffer, outcome)


if __name__ == "__main__":
    main()
