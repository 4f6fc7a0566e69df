"""The process that makes one import, within limits on time and memory."""

import faulthandler
import signal
import sys
import traceback
from base64 import b64encode
from pathlib import Path
from typing import Any

from workbench.core.child import limit_memory, read_message, write_message
from workbench.core.errors import InputError
from workbench.core.files import MAX_FILE_BYTES
from workbench.exchange.imports.conversion import convert_file, convert_text
from workbench.project.files import project_text


def _limit_time(seconds: float) -> None:
    """Neither watchdog needs the interpreter, so they also end one endless match of a pattern."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:  # CPU time, so that a busy machine refuses no more than an idle one
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _reply(job: dict[str, Any]) -> dict[str, Any]:
    try:
        imported = convert_file(Path(job["file"])) if "file" in job else convert_text(job["text"])
        project = project_text(imported.project)
        if len(project.encode()) > MAX_FILE_BYTES:
            return {"exceeds": "size"}
        files = {name: b64encode(data).decode() for name, data in imported.files.items()}
    except InputError as error:
        return {"refusal": error.message}
    except MemoryError:
        return {"exceeds": "memory"}
    except Exception as error:  # its message may quote a key
        return {"fault": type(error).__name__, "place": "".join(traceback.format_tb(error.__traceback__))}
    about = {"format": imported.format, "dropped": imported.dropped, "server": imported.server}
    return {"project": project, "files": files, **about}


def main() -> None:
    if job := read_message(sys.stdin.buffer):
        _limit_time(job["seconds"])
        limit_memory(job["memory"])
        write_message(sys.stdout.buffer, _reply(job))


if __name__ == "__main__":
    main()
