"""Reads the table: for each protection, the edit that removes it and the tests that must then fail."""

import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Edit(NamedTuple):
    file: str  # under workbench/
    old: str
    new: str

    def applied_to(self, source):
        if (count := source.count(self.old)) != 1:
            raise LookupError(f"workbench/{self.file} has this {count} times instead of once: {self.old}")
        return source.replace(self.old, self.new)


class Protection(NamedTuple):
    name: str
    topic: str
    edits: list[Edit]
    tests: list[str]  # FILE::FUNCTION, from the repository's root

    def without_it(self, root):
        """The text of each file that its removal changes."""
        texts = {}
        for edit in self.edits:
            path = root / "workbench" / edit.file
            texts[path] = edit.applied_to(texts.get(path) or path.read_text(encoding="utf-8"))
        return texts


def protections():
    found = []
    for path in sorted(Path(__file__).with_name("table").glob("*.toml")):
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            # `also` takes out a second line of defence, which would hide the loss of the first.
            edits = [Edit(each["file"], each["old"], each["new"]) for each in (entry, *entry.get("also", ()))]
            found.append(Protection(name, path.stem, edits, [f"tests/{test}" for test in entry["tests"]]))
    return found
