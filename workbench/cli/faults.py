"""How a command ends after an exception that nothing expected."""

import errno
import os
import sys
from contextlib import suppress

from workbench.app.faults import FAULT_STATUS, fault_report
from workbench.cli.output import CALL_FAILED, print_json, say, say_error
from workbench.core.i18n import tr
from workbench.core.phrases import sentences

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def report_fault(error: Exception, *, as_json: bool) -> int:
    """Returns the exit status."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return _report_full_disk(error)
    message = tr("The workbench hit a fault of its own ({kind}).", kind=type(error).__name__)
    with suppress(OSError):
        say_error(sentences(message, tr("Keys and passwords are masked in this report:")))
        say(f"\n{fault_report(error)}")
        if as_json:
            print_json({"error": {"kind": "internal", "message": message}})
    return FAULT_STATUS


def _report_full_disk(error: OSError) -> int:
    """Files explain their own failures, which leaves the output that was redirected to one."""
    with suppress(OSError):
        say(tr("Error: The output was not written in full: {cause}.", cause=error.strerror))
    for stream in (sys.stdout, sys.stderr):  # or Python would try again as it exits, and change the status
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return CALL_FAILED
