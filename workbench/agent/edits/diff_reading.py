"""Finds unified diffs in an answer. Their counts and line numbers are only hints."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.agent.edits.naming import name_before
from workbench.agent.fences import FENCE, Opening, dedented, opening_of

HUNK = re.compile(r"@@(?:\s*+$| *+-\d| .*@@)")
NOWHERE = "/dev/null"
_NUMBERS = re.compile(r"@@ *-(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))?")
_GIT = re.compile(r'diff --git ("[^"]++"|.{1,1024}?) ("b/.++|b/.++|\S++$)')
_NOTE = re.compile(r"index \w+\.\.|Index: |={20}|diff -|(?:old|new|new file|deleted file) mode |similarity |rename ")
_UNSUPPORTED = ("Binary files ", "GIT binary patch", "copy from ")
_SURELY_A_CHANGE = re.compile(r"\+|-(?! \S|-++\s*+$)")  # not an item of a list, nor a rule


class Hunk(NamedTuple):
    lines: list[str]
    stated: int | None  # the first old line, counted from 1


@dataclass
class FileDiff:
    old: str | None
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)
    is_rename: bool = False
    is_unsupported: bool = False


def has_header(lines: Sequence[str], at: int, indent: int = 0) -> bool:
    return at + 1 < len(lines) and lines[at].startswith("--- ", indent) and lines[at + 1].startswith("+++ ", indent)


def starts_diff(lines: Sequence[str], at: int, indent: int = 0) -> bool:
    line = lines[at]
    return has_header(lines, at, indent) or bool(HUNK.match(line, indent) or _GIT.match(line, indent))


class DiffReader:
    """It follows fences by itself, because a line of context may look like one."""

    def __init__(self, lines: Sequence[str], known: Container[str]) -> None:
        self.diffs: list[FileDiff] = []
        self.used: set[int] = set()
        self._lines, self._known = lines, known
        self._opening: Opening | None = None
        self._first_in_fence = 0
        self._git: FileDiff | None = None  # whose header is being read
        self._floor = at = 0
        while at < len(lines):
            if (end := self._read(at)) > at:
                self.used.update(range(at, end))
                self._floor = at = end
            else:
                self._follow_fence(at)
                at += 1

    @property
    def _indent(self) -> int:
        return self._opening.indent if self._opening else 0

    def _line(self, at: int) -> str:
        return dedented(self._lines[at], self._indent)

    def _follow_fence(self, at: int) -> None:
        self._git = None
        if self._opening is None:
            self._opening, self._first_in_fence = opening_of(self._lines[at]), at + 1
        elif self._is_fence(at):
            self._opening = None

    def _is_fence(self, at: int) -> bool:
        line = self._line(at)
        return line.startswith(self._opening.fence if self._opening else "```") and bool(FENCE.fullmatch(line))

    def _read(self, at: int) -> int:
        """The line after the part of a diff that starts here."""
        line = self._line(at)
        if found := _GIT.match(line):
            self._git = FileDiff(_path(found[1]), _path(found[2]))
            self.diffs.append(self._git)
            return at + 1
        if has_header(self._lines, at, self._indent):
            if self._git is None:
                self.diffs.append(FileDiff(None, None))
            self.diffs[-1].old, self.diffs[-1].new = _path(line[4:]), _path(self._line(at + 1)[4:])
            self._git = None
            return self._read_hunk(at + 2, "")
        if self._git and (_NOTE.match(line) or line.startswith(_UNSUPPORTED)):
            self._git.old = NOWHERE if line.startswith("new file") else self._git.old
            self._git.new = NOWHERE if line.startswith("deleted file") else self._git.new
            self._git.is_rename |= line.startswith("rename ")
            self._git.is_unsupported |= line.startswith(_UNSUPPORTED)
            return at + 1
        if HUNK.match(line):
            self._name_hunk(at)
            return self._read_hunk(at + 1, line)
        if self._opening and self._opening.language in ("diff", "patch", "udiff") and self._has_bare_hunk(at):
            self._name_hunk(at)
            return self._read_hunk(at, "")
        return at

    def _has_bare_hunk(self, at: int) -> bool:
        if at != self._first_in_fence:
            return False
        return any(self._line(index).startswith(("+", "-")) for index in range(at, self._limit(at)))

    def _name_hunk(self, at: int) -> None:
        """A hunk with no header is for the file named before it, or else goes on with the last."""
        self._git = None
        named = name_before(self._lines, at - 1, self._floor, self._known)
        if named or not self.diffs:
            name = named.name if named else None
            self.diffs.append(FileDiff(name, name))
            self.used.update([named.line] if named and named.line is not None else [])

    def _limit(self, start: int) -> int:
        for at in range(start, len(self._lines)):
            if self._is_fence(at) or starts_diff(self._lines, at, self._indent):
                return at
        return len(self._lines)

    def _read_hunk(self, start: int, header: str) -> int:
        numbers = _NUMBERS.match(header)
        body = [self._line(at) for at in range(start, self._limit(start))]
        if self._opening is None:
            del body[_unfenced_length(body, (int(numbers[2] or 1), int(numbers[3] or 1)) if numbers else None) :]
        end = start + len(body)
        while body and (not body[-1] or _NOTE.match(body[-1])):
            body.pop()
        if body or header:
            self.diffs[-1].hunks.append(Hunk(body, int(numbers[1]) if numbers else None))
        return end


def _unfenced_length(body: Sequence[str], counts: tuple[int, int] | None) -> int:
    """Where prose takes over. In doubt the hunk goes on, as it then fails instead of being applied in part."""
    last = max((at for at, line in enumerate(body) if _SURELY_A_CHANGE.match(line)), default=-1)
    old = new = 0
    for at, line in enumerate(body):
        if at > last and (line[:1] not in " +-\\" or (line in ("", "-- ") and (old, new) == counts)):
            return at
        old, new = old + (not line.startswith(("+", "\\"))), new + (not line.startswith(("-", "\\")))
    return len(body)


def _path(text: str) -> str:
    """Without the date that may follow it, and without git's quoting."""
    path = re.split(r"\t| \d{4}-\d\d-\d\d \d| \((?:old|new|original|modified)\)", text, maxsplit=1)[0].strip()
    if len(path) > 1 and path[0] == path[-1] == '"':
        data = path[1:-1].encode(errors="replace")
        return re.sub(rb"\\([0-3][0-7]{2})", lambda found: bytes([int(found[1], 8)]), data).decode(errors="replace")
    return path
