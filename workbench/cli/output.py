"""Results go to standard output, everything else to standard error."""

import re
import sys
from typing import Any, TextIO

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json

CHECK_FAILED, BAD_INPUT, CALL_FAILED, INTERRUPTED = 1, 2, 3, 130

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def write(text: str, stream: TextIO | None = None) -> None:
    """A terminal would obey control characters in a model's output, so there they are spelt out."""
    stream = stream or sys.stdout
    stream.write(_CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text) if stream.isatty() else text)
    stream.flush()


def say(text: str) -> None:
    write(f"{text}\n", sys.stderr)


def say_notes(*notes: str) -> None:
    for note in notes:
        say(tr("Note: {note}", note=note))


def warn(*messages: str) -> None:
    for message in messages:
        say(tr("Warning: {message}", message=message))


def say_error(message: str) -> None:
    say(tr("Error: {message}", message=message))


def print_json(value: Any) -> None:
    print(format_json(value), flush=True)
