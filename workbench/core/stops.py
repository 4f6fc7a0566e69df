"""Finds stop texts in text that arrives in pieces."""

from collections.abc import Iterable


class StopScanner:
    """Passes text on up to the first stop text, holding back an end that may be the start of one."""

    def __init__(self, stops: Iterable[str]) -> None:
        self._stops = [stop for stop in stops if stop]
        self._held = ""
        self.matched: str | None = None

    def feed(self, piece: str) -> str:
        if not self._stops:
            return piece
        if self.matched is not None:
            return ""
        text = self._held + piece
        # The stop that ends first wins, so that the result does not depend on how the text was split.
        found = [(at + len(stop), at, stop) for stop in self._stops if (at := text.find(stop)) >= 0]
        if found:
            _, at, self.matched = min(found)
            self._held = ""
            return text[:at]
        safe = unfinished_start(text, self._stops)
        self._held = text[safe:]
        return text[:safe]

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held


def unfinished_start(text: str, sought: Iterable[str]) -> int:
    """Where the end of `text` may be the start of a sought text; its length if nowhere."""
    earliest = len(text)
    for each in sought:
        at = text.find(each[0], max(0, len(text) - len(each) + 1))
        while at >= 0 and not each.startswith(text[at:]):
            at = text.find(each[0], at + 1)
        earliest = min(earliest, at) if at >= 0 else earliest
    return earliest
