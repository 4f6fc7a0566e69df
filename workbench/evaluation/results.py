"""The matrix of an evaluation: columns, cases and repeats, and what is known of each cell."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from workbench.cases.case import CaseSet
from workbench.core.answer import Answer, Failure
from workbench.core.chunks import FinishReason
from workbench.evaluation.checks.marks import Mark
from workbench.project.schema import ModelEntry

Status = Literal["passed", "failed", "error", "unchecked"]

EXCERPT_LENGTH = 120


@dataclass(frozen=True, slots=True)
class Column:
    entry: ModelEntry
    setup: str  # the model, with its own settings where two columns differ only in those
    short_setup: str
    title: str  # short, and unique among the columns
    baseline: int | None  # the column that it is compared with, unless the user chooses another

    @property
    def variant(self) -> str:
        return self.entry.variant_name

    @property
    def model(self) -> str:
        return self.entry.model


@dataclass(frozen=True, slots=True)
class Cell:
    """It holds only the start of the answer, so that memory does not grow with the answers."""

    key: bytes  # of the answer in the cache
    checked: Status  # what the checks say, whatever the user ruled
    excerpt: str = ""  # on one line
    digest: int = 0  # of the whole answer
    marks: tuple[Mark, ...] = ()
    finish: FinishReason = "error"
    error: Failure | None = None  # why there is no answer; a check that could not be made says so in its mark
    seconds: float | None = None
    cost: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class Score(NamedTuple):
    """Of one case's repeats in one column. Errors are not scored."""

    passed: int
    scored: int

    @property
    def rate(self) -> float | None:
        return self.passed / self.scored if self.scored else None


_shared_score = lru_cache(maxsize=256)(Score)


@dataclass(slots=True)
class Results:
    """Cases and columns are known by their index. A cell is None until it has been run."""

    name: str
    cases: CaseSet
    columns: tuple[Column, ...]
    repeats: int
    checks_digest: str  # differs when the project's checks do
    read_answers: Callable[[Sequence[bytes]], Mapping[bytes, Answer]]  # blocks; leaves out what the cache has lost
    rulings: Mapping[tuple[str, int], bool] = field(default_factory=dict)  # by the case's id and the answer's digest
    notes: list[str] = field(default_factory=list)
    _cells: list[Cell | None] = field(init=False)

    def __post_init__(self) -> None:
        self._cells = [None] * (len(self.cases.cases) * len(self.columns) * self.repeats)

    def cells(self, case: int, column: int) -> list[Cell | None]:
        """One for each repeat."""
        start = (case * len(self.columns) + column) * self.repeats
        return self._cells[start : start + self.repeats]

    def put(self, case: int, column: int, repeat: int, cell: Cell | None) -> None:
        self._cells[(case * len(self.columns) + column) * self.repeats + repeat] = cell

    def finished(self) -> Iterator[tuple[int, int, int, Cell]]:
        """Case, column, repeat and cell, in that order."""
        for index, cell in enumerate(self._cells):
            if cell is not None:
                place, repeat = divmod(index, self.repeats)
                case, column = divmod(place, len(self.columns))
                yield case, column, repeat, cell

    def ruling(self, case: int, cell: Cell) -> bool | None:
        """Whether the user passed this answer to this case, if they have said."""
        return self.rulings.get((self.cases.cases[case].id, cell.digest)) if self.rulings and not cell.error else None

    def status(self, case: int, cell: Cell) -> Status:
        ruling = self.ruling(case, cell)
        return cell.checked if ruling is None else "passed" if ruling else "failed"

    def statuses(self, case: int, column: int) -> list[Status]:
        return [self.status(case, cell) for cell in self.cells(case, column) if cell]

    def score(self, case: int, column: int) -> Score | None:
        """None where nothing was run or checked."""
        found = self.statuses(case, column)
        passed, failed = found.count("passed"), found.count("failed")
        return _shared_score(passed, passed + failed) if passed or failed or "error" in found else None

    def cases_with(self, status: Status, column: int) -> list[int]:
        return [case for case in range(len(self.cases.cases)) if status in self.statuses(case, column)]


def answer_digest(answer: Answer) -> int:
    said = "\0".join(
        [
            answer.text,
            *(tool.model_dump_json(include={"name", "arguments"}) for tool in answer.tool_calls),
            *chain(*(answer.desk or {}).items()),
        ]
    )
    return int.from_bytes(hashlib.sha256(said.encode(errors="surrogatepass")).digest()[:6])
