"""Tells when to give up on a model in the middle of many calls."""

from dataclasses import dataclass

from workbench.calls.retries import LONGEST_HINT_SECONDS
from workbench.core.errors import ProviderError

_FATAL = ("auth", "model_not_found", "quota", "network", "proxy")
# These may be the fault of one case, so it takes this many in a row to give a model up.
_FATAL_IN_A_ROW = {"timeout": 3, "rate_limit": 10, "overloaded": 10, "network": 10, "proxy": 10}
_MOST_REFUSALS = 20  # without one success, as from a wrong address


@dataclass(slots=True)
class Health:
    """Of one column, or one judge. Once it has a `fault`, nothing more is sent for it."""

    fault: ProviderError | None = None
    _in_a_row: int = 0
    _refusals: int | None = 0  # None once a call has succeeded

    def note(self, error: ProviderError | None) -> None:
        self._in_a_row = self._in_a_row + 1 if error and error.kind in _FATAL_IN_A_ROW else 0
        self._refusals = None if error is None or self._refusals is None else self._refusals + 1
        if error and not self.fault:
            is_fatal = (error.kind in _FATAL and not error.passing) or error.refused
            is_far_off = (error.retry_after or 0) > LONGEST_HINT_SECONDS
            is_hopeless = (self._refusals or 0) >= _MOST_REFUSALS and error.kind == "bad_request"
            if is_fatal or is_far_off or is_hopeless or self._in_a_row >= _FATAL_IN_A_ROW.get(error.kind, 1):
                self.fault = error
