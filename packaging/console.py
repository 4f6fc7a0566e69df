"""How the set-up scripts talk to the person who runs them."""

import sys


class SetupError(Exception):
    """A problem that the user can fix. Its message is shown without a traceback."""


def say(message: str) -> None:
    # Standard output belongs to the program that is started afterwards.
    print(message, file=sys.stderr, flush=True)
