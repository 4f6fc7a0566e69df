"""Renders the template of one block, and never comes back empty-handed."""

import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.project.blocks import Engine
from workbench.project.includes import included_names
from workbench.rendering.outcome import MOST_PIECES, OUTPUT_LIMIT_CHARACTERS, Outcome, Piece, Use
from workbench.rendering.plain_fields import filled
from workbench.rendering.workers import RenderWorkers

_HAS_TAGS = {"jinja2": re.compile(r"\{[{%#]"), "fstring": re.compile("[{}]")}
_SIMPLE_FIELD = {
    "jinja2": re.compile(r"\{\{-?[ \t]*([^\W\d]\w*)[ \t]*-?\}\}"),
    "fstring": re.compile(r"(?<!\{)\{([^\W\d]\w*)\}"),
}
# A tag that is left open ends at the next of its kind, or each would be searched to the end of the text.
_WHOLE_TAG = {
    "jinja2": re.compile(r"\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}", re.DOTALL),
    "fstring": re.compile(r"\{\w[^{}]*+\}"),
}
_MOST_REMEMBERED = 128


class Templates:
    """A block is not rendered again while the values that it reads are the same objects. Any thread may call it.

    `remember_faults` suits the live preview, which would otherwise wait for an endless block at each keystroke.
    """

    def __init__(self, workers: RenderWorkers, *, remember_faults: bool = False) -> None:
        self._workers = workers
        self._remember_faults = remember_faults
        self._lock = threading.Lock()
        self._known: dict[tuple[Engine, str], tuple[Mapping[str, Any], Outcome]] = {}

    def render(self, engine: Engine, source: str, values: Mapping[str, Any], folder: Path) -> Outcome:
        if engine == "static" or not _HAS_TAGS[engine].search(source):
            return {"pieces": [Piece(source, "literal", 1, None)], "faults": [], "variables": {}, "files": []}
        if engine == "jinja2" and (plain := filled(source, values)):
            return plain
        with self._lock:
            old_values, outcome = self._known.pop((engine, source), ({}, None))
        if outcome is None or not _still_holds(outcome, old_values, values):
            outcome = self._workers.render(engine, source, values, folder)
            if outcome["pieces"] is None:  # a worker that was stopped could not tell which files it read
                outcome["files"] = outcome["files"] or included_names(source)
        if self._remember_faults or not outcome["faults"]:
            with self._lock:
                self._known[engine, source] = dict(values), outcome
                if len(self._known) > _MOST_REMEMBERED:
                    del self._known[next(iter(self._known))]
        return outcome if outcome["pieces"] is not None else _best_effort(outcome, engine, source, values)


def _still_holds(outcome: Outcome, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    # A template that failed may not have told which variables it reads.
    names = old.keys() | new.keys() if outcome["pieces"] is None else outcome["variables"].keys()
    return not outcome["files"] and all(old.get(name) is new.get(name) for name in names)


def _best_effort(outcome: Outcome, engine: Engine, source: str, values: Mapping[str, Any]) -> Outcome:
    """Shows a template that failed as its source, with the plain fields filled in."""
    if source.count("\n") + source.count("{") > 10 * MOST_PIECES:
        return {**outcome, "pieces": [Piece(source, "broken", 1, None)]}
    pieces: list[Piece] = []
    variables: dict[str, Use] = dict(outcome["variables"])
    room = OUTPUT_LIMIT_CHARACTERS // 4  # the template may have failed by writing too much
    faulty = {fault["line"] for fault in outcome["faults"]}
    for number, line in enumerate(re.findall(r".*\n|.+", source), 1):
        for index, text in enumerate(_SIMPLE_FIELD[engine].split(line)):
            if index % 2 == 0:
                pieces.append(Piece(text, "broken" if faulty & {number, None} else "literal", number, None))
                continue
            # An unknown name may belong to a loop, so only known ones count.
            value = str(values[text]) if text in values and room > 0 else None
            room -= len(value or "")
            pieces.append(
                Piece(f"‹{text}›", "missing", number, text) if value is None else Piece(value, "value", number, text)
            )
    for name in re.findall(r"\w+", " ".join(_WHOLE_TAG[engine].findall(source))):
        if name in values:
            variables.setdefault(name, "text")
    return {**outcome, "pieces": pieces, "variables": variables}


def rename_variable(engine: Engine, source: str, old: str, new: str) -> str:
    """Renames it inside tags only, and there not in a string, a filter or a field of another value."""
    if engine == "static":
        return source
    word = re.compile(rf"""(?:"[^"]*"|'[^']*'|[.|]\s*\w+)|\b({re.escape(old)})\b""")
    return _WHOLE_TAG[engine].sub(lambda tag: word.sub(lambda found: new if found[1] else found[0], tag[0]), source)
