"""Logging. Only our own log is turned up: those of HTTP libraries would show headers."""

import logging


def configure_logging(*, verbose: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    logging.getLogger("workbench").setLevel(logging.DEBUG if verbose else logging.WARNING)
