"""How many calls a run will make, and about what they will cost."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.calls.budget import output_limit
from workbench.calls.cache_keys import KEY_BYTES
from workbench.calls.prices import Pricer
from workbench.core.answer import Answer
from workbench.core.chunks import Usage
from workbench.core.i18n import tr, trn
from workbench.core.money import money
from workbench.core.phrases import clauses
from workbench.core.tokens import estimate_tokens
from workbench.evaluation.matrix import Matrix, Task

_USUAL_ANSWER_TOKENS = 256  # until a column has answers of its own
_TOKENS_A_MESSAGE = 4
_TOKENS_AN_IMAGE = 1000
_JUDGE_TOKENS = 300  # its instructions, on top of question and answer
_VERDICT_TOKENS = 150


@dataclass(frozen=True, slots=True)
class Forecast:
    cells: int  # that have yet to be filled
    calls: int  # the judges' included
    dollars: float | None
    is_least: bool = False  # an episode makes as many calls as it takes

    @property
    def cost_text(self) -> str:
        if self.dollars is None:
            return tr("cost unknown")
        sign = "≥" if self.is_least else "≈"
        return f"{sign} {money(self.dollars)}" if self.dollars else money(0)

    def __str__(self) -> str:
        return clauses(self.calls_text, self.cost_text) if self.calls else tr("no calls")

    @property
    def calls_text(self) -> str:
        return (
            tr("{n:,} or more calls", n=self.calls) if self.is_least else trn("{n:,} call", "{n:,} calls", self.calls)
        )


class Needed:
    """What each cell takes, in a few bytes. Cells are known by `Matrix.index`."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._keys = bytearray(matrix.size * KEY_BYTES)
        self._tokens = array("I", [0]) * matrix.size
        self._is_answered = bytearray(matrix.size)
        self._judges: list[tuple[str, ...]] = [()] * matrix.size  # a model for each call
        self._panels: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._limits: dict[int, int | None] = {}
        self._written: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0])  # by column: answers, their tokens
        self._twins: dict[int, int] = {}  # a cell whose call is that of an earlier one
        self.shared_keys: set[bytes] = set()
        self.judges: set[str] = set()

    def note(self, task: Task) -> None:
        index, messages = self._matrix.index(task.place), task.call.prompt.messages
        self._keys[index * KEY_BYTES : (index + 1) * KEY_BYTES] = task.key
        self._tokens[index] = sum(
            estimate_tokens(each.text) + _TOKENS_A_MESSAGE + _TOKENS_AN_IMAGE * len(each.images) for each in messages
        )
        asking = (check for check in task.checks if check.judge and (task.rival or not check.needs_rival))
        if panel := tuple(check.judge or "" for check in asking for _ in range(check.judge_calls)):
            self._judges[index] = self._panels.setdefault(panel, panel)
            self.judges.update(panel)
        if task.place.column not in self._limits:
            self._limits[task.place.column] = output_limit(task.call)

    def note_answer(self, task: Task, answer: Answer) -> None:
        self._is_answered[self._matrix.index(task.place)] = True
        written = self._written[task.place.column]
        written[0] += 1
        written[1] += answer.usage.output_tokens or estimate_tokens(answer.text)

    def find_twins(self, cells: Iterable[int]) -> None:
        """Blocks. Sorting takes less memory than a dictionary of all keys."""
        first = None
        for index in sorted(cells, key=self._short_key):
            if first is not None and self.key(first) == self.key(index):
                self._twins[index] = first
                self.shared_keys.add(self.key(index))
            else:
                first = index

    def key(self, index: int) -> bytes:
        return bytes(self._keys[index * KEY_BYTES : (index + 1) * KEY_BYTES])

    def is_answered(self, index: int) -> bool:
        return bool(self._is_answered[index])

    def unanswered(self, cells: Iterable[int], *, fresh: bool) -> Iterable[int]:
        """One cell for each call that has to be made."""
        asked: set[int] = set()
        for index in cells:
            if (fresh or not self._is_answered[index]) and (first := self._twins.get(index, index)) not in asked:
                asked.update([first] if self.key(index) in self.shared_keys else [])
                yield index

    def forecast(self, cells: Sequence[int], prices: dict[str, Pricer], *, fresh: bool) -> Forecast:
        calls, sent, written = Counter[str](), Counter[str](), Counter[str]()
        matrix, is_least = self._matrix, False
        answers = [self._answer_tokens(column) for column in range(len(matrix.columns))]
        for index in self.unanswered(cells, fresh=fresh):
            column = matrix.place(index).column
            model = matrix.columns[column].model
            is_least = is_least or matrix.needs_loop(matrix.place(index))
            calls[model] += 1
            sent[model] += self._tokens[index]
            written[model] += answers[column]
        for index in cells if self.judges else ():
            for model in self._judges[index]:
                calls[model] += 1
                sent[model] += _JUDGE_TOKENS + self._tokens[index] + answers[matrix.place(index).column]
                written[model] += _VERDICT_TOKENS
        # Priced as the average call, since some models charge more for a long one.
        each = {model: prices[model](Usage(sent[model] // n, written[model] // n)) for model, n in calls.items()}
        known = [cost * calls[model] for model, cost in each.items() if cost is not None]
        return Forecast(len(cells), calls.total(), sum(known) if len(known) == len(each) else None, is_least)

    def _short_key(self, index: int) -> int:
        return int.from_bytes(self._keys[index * KEY_BYTES : index * KEY_BYTES + 7])

    def _answer_tokens(self, column: int) -> int:
        answers, tokens = self._written[column]
        usual = min(self._limits.get(column) or _USUAL_ANSWER_TOKENS, _USUAL_ANSWER_TOKENS)
        return -(-tokens // answers) if answers else usual
