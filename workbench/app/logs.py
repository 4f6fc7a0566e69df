"""Logging. Only our own log is turned up: those of HTTP libraries would show headers."""

import logging
import sys
import threading
from typing import Any

logger = logging.getLogger(__name__)


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from workbench.app.masking import without_secrets

        return without_secrets(super().format(record))


def configure_logging(*, verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("workbench").setLevel(logging.DEBUG if verbose else logging.WARNING)
    # Python would print all of these unmasked.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    threading.excepthook = sys.unraisablehook = _log_uncaught


def _log_uncaught(details: Any) -> None:
    logger.error("Unexpected error", exc_info=details.exc_value)
