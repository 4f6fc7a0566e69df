"""The desk while an answer's edits are tried on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from workbench.agent.names import safe_name
from workbench.core.errors import InputError
from workbench.project.desk import TEXT_NAME, Changes, Files, changes_between

MOST_EDITS = 1000  # each one searches its file


class EditError(Exception):
    """Why an edit does not apply."""


class Lines:
    """A text that is searched by whole lines, without regard to the space at their ends."""

    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.has_final_newline = text.endswith("\n") or not text
        self._flat = "\n" + _flat(self.lines)

    def __str__(self) -> str:
        return "\n".join(self.lines) + "\n" * (self.has_final_newline and bool(self.lines))

    def find(self, wanted: Sequence[str], stated: int | None = None) -> int:
        """The only place of these lines. Among several, `stated` decides if it is exactly one of them."""
        needle = "\n" + _flat(wanted)
        first = self._flat.find(needle)
        if first < 0:
            raise EditError(self._why_not_found(wanted))
        line, second = self._flat.count("\n", 0, first), self._flat.find(needle, first + 1)
        if second < 0:
            return line
        if stated is not None and stated >= 0 and _flat(self.lines[stated : stated + len(wanted)]) == needle[1:]:
            return stated
        other = self._flat.count("\n", 0, second)
        raise EditError(
            f"its lines occur more than once, at lines {line + 1} and {other + 1}. Add more of the lines around them"
        )

    def replace(self, old: Sequence[str], new: Sequence[str]) -> None:
        at = self.find(old)
        self.lines[at : at + len(old)] = new
        self._flat = self._flat.replace("\n" + _flat(old), "\n" + _flat(new), 1)

    def _why_not_found(self, wanted: Sequence[str]) -> str:
        absent = next((line for line in wanted[:20] if f"\n{line.rstrip()}\n" not in self._flat), None)
        cause = "its lines are not in the file in that order"
        if absent is not None:
            cause = f"the file has no line {quoted(absent)}" if absent.strip() else "the file has no empty line"
        return f"{cause}. Copy whole lines exactly from the current file, with their indentation"


class Draft:
    def __init__(self, files: Files) -> None:
        self.before = files
        self.names = set(files)
        self.problems: list[str] = []
        self.used: set[int] = set()  # the answer's lines that are edits
        self._edited: dict[str, Lines] = {}
        self._edits = 0

    @property
    def sole_name(self) -> str | None:
        return next(iter(self.before)) if len(self.before) == 1 else None

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except EditError as error:
            self.problems.append(f"{what}: {error}.")

    def existing(self, name: str | None) -> str:
        """A desk that was started from a text takes whatever name the model gives it."""
        name = checked(name) if name else self.sole_name
        if name is not None and name not in self.names and self.sole_name == TEXT_NAME:
            name = TEXT_NAME
        if name is None:
            raise EditError(f"it names no file. Put the file's name on the line before it. {self.listing()}")
        if name not in self.names:
            raise EditError(f"there is no such file. {self.listing()}")
        return name

    def listing(self) -> str:
        return "The files are: " + ", ".join(name for name, _ in zip(self.before, range(30), strict=False))

    def count_edit(self) -> None:
        self._edits += 1
        if self._edits > MOST_EDITS:
            raise EditError(f"an answer can hold {MOST_EDITS} edits at most. Send the whole file in a code block")

    def lines(self, name: str) -> Lines:
        if name not in self._edited:
            self._edited[name] = Lines(self.before[name])
        return self._edited[name]

    def put(self, name: str, lines: Sequence[str], *, has_final_newline: bool | None = None) -> None:
        name = checked(name)
        if name not in self.names:
            self.count_edit()
            if any(f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/") for other in self.names):
                raise EditError("a file and a folder cannot have the same name")
        if has_final_newline is None:
            has_final_newline = name not in self.names or self.lines(name).has_final_newline
        self._edited[name] = Lines("".join(f"{line}\n" for line in lines))
        self._edited[name].has_final_newline = has_final_newline
        self.names.add(name)

    def create(self, name: str, lines: Sequence[str]) -> None:
        if checked(name) in self.names and any(map(str.strip, self.lines(checked(name)).lines)):
            raise EditError("it would create a file that exists already. Give the lines that are to be replaced")
        self.put(name, lines)

    def changes(self) -> Changes:
        after = {**self.before, **{name: str(lines) for name, lines in self._edited.items()}}
        return changes_between(self.before, {name: text for name, text in after.items() if name in self.names})


def checked(name: str) -> str:
    try:
        return safe_name(name)
    except InputError:
        raise EditError('that file name is not allowed. Use a relative one, without ".." or ".git"') from None


def quoted(text: str) -> str:
    return f'"{text[:120]}{"..." * (len(text) > 120)}"'


def described(what: str, name: str | None) -> str:
    return f"{what}, for {quoted(name)}" if name else what


def _flat(lines: Sequence[str]) -> str:
    return "".join(f"{line.rstrip()}\n" for line in lines)
