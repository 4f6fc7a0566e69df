"""Renders the template of one block, and never comes back empty-handed."""

import re
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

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
_MOST_CHARACTERS = 2 * OUTPUT_LIMIT_CHARACTERS  # each keystroke in a block leaves another version of its output
_UNSET = object()  # None is a value, as in a tool's arguments


class _Known(NamedTuple):
    values: Mapping[str, Any]
    outcome: Outcome
    characters: int


class Templates:
    """A block is not rendered again while the values that it reads are the same objects. Any thread may call it.

    `remember_faults` suits the live preview, which would otherwise wait for an endless block at each keystroke.
    """

    def __init__(self, workers: RenderWorkers, *, remember_faults: bool = False) -> None:
        self._workers = workers
        self._remember_faults = remember_faults
        self._lock = threading.Lock()
        self._known: dict[tuple[Engine, str], _Known] = {}
        self._characters = 0

    def render(self, engine: Engine, source: str, values: Mapping[str, Any], folder: Path) -> Outcome:
        if engine == "static" or not _HAS_TAGS[engine].search(source):
            return {"pieces": [Piece(source, "literal", 1, None)], "faults": [], "variables": {}, "files": []}
        if engine == "jinja2" and (plain := filled(source, values)):
            return plain
        with self._lock:
            known = self._forget((engine, source))
        if known and _still_holds(known.outcome, known.values, values):
            outcome = known.outcome
        else:
            outcome = self._workers.render(engine, source, values, folder)
            if outcome["pieces"] is None:  # a worker that was stopped could not tell which files it read
                outcome["files"] = outcome["files"] or included_names(source)
        if self._remember_faults or not outcome["faults"]:
            self._remember((engine, source), values, outcome)
        return outcome if outcome["pieces"] is not None else _best_effort(outcome, engine, source, values)

    def _remember(self, key: tuple[Engine, str], values: Mapping[str, Any], outcome: Outcome) -> None:
        read = {name: values[name] for name in _names_read(outcome, values) if name in values}
        texts = [*(piece.text for piece in outcome["pieces"] or ()), *read.values()]
        known = _Known(read, outcome, sum({id(text): len(text) for text in texts if isinstance(text, str)}.values()))
        with self._lock:
            self._forget(key)
            self._known[key] = known
            self._characters += known.characters
            while len(self._known) > _MOST_REMEMBERED or (self._characters > _MOST_CHARACTERS and len(self._known) > 1):
                self._forget(next(iter(self._known)))

    def _forget(self, key: tuple[Engine, str]) -> _Known | None:
        if known := self._known.pop(key, None):
            self._characters -= known.characters
        return known


def _names_read(outcome: Outcome, given: Iterable[str]) -> Iterable[str]:
    """A template that failed may not have told which variables it reads."""
    return given if outcome["pieces"] is None else outcome["variables"]


def _still_holds(outcome: Outcome, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    names = _names_read(outcome, (*old, *new))
    return not outcome["files"] and all(old.get(name, _UNSET) is new.get(name, _UNSET) for name in names)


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
