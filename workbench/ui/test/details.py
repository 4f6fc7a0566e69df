"""One cell in full: the case, the answer against the baseline's, the checks, and the user's own ruling."""

import asyncio
from functools import partial

from PySide6.QtCore import Signal

from workbench.calls.statistics import describe
from workbench.cases.case import Case
from workbench.core.answer import Answer
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text
from workbench.evaluation.matrix import Needs
from workbench.evaluation.results import Cell, Results
from workbench.evaluation.wording import status_word
from workbench.project.schema import Ruling
from workbench.ui.author.answers.body import difference_pieces
from workbench.ui.checks.marks import TONES, MarkList
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.test.model import shown_cell
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.answer_pieces import answer_pieces, comparable_text
from workbench.ui.widgets.card import Card
from workbench.ui.widgets.controls import ElidedLabel, button, label, restyle, rule
from workbench.ui.widgets.fitted_text import FittedText
from workbench.ui.widgets.layouts import STRETCH, column, holding, row, scrolling
from workbench.ui.widgets.styled_text import Piece

_LONGEST_VALUE = 4000


class Details(Card):
    open_wanted = Signal()
    example_wanted = Signal()
    request_wanted = Signal()

    def __init__(self, document: Document, live: LiveEvaluation) -> None:
        super().__init__(tr("Details of the case"))
        self._document, self._live, self.tasks = document, live, Tasks(self)
        self.index: int | None = None
        self.column = self.repeat = 0
        self.answer: Answer | None = None
        self._shown: object = None
        self.title, self.subtitle, self.chip = label(role="title"), ElidedLabel(), label(role="chip")
        self.hint = label(tr("Choose a case to see its answers and checks."), "hint", wrap=True)
        self.values, self.text = FittedText(tr("The case's values"), 12), FittedText(tr("The answer"), 16)
        self.caption, self.figures, self.marks = label(role="muted"), label(role="muted", wrap=True), MarkList()
        self.compare = button(tr("Diff"), self.refresh, "chip", name=tr("Compare with the baseline's answer"))
        self.repeats = button("", self._step, "chip", name=tr("Next repeat"))
        self.passes = button("✓ " + tr("Pass"), partial(self._rule, True), "chip", name=tr("Rule that it passes"))
        self.fails = button("✗ " + tr("Fail"), partial(self._rule, False), "chip", name=tr("Rule that it fails"))
        self._build()
        self.refresh()

    @property
    def case(self) -> Case | None:
        cases = self._live.cases.cases
        return cases[self.index] if self.index is not None and self.index < len(cases) else None

    @property
    def cell(self) -> Cell | None:
        results = self._live.results
        if results and self.case and self.index is not None and self.column < len(results.columns):
            return results.cells(self.index, self.column)[min(self.repeat, results.repeats - 1)]
        return None

    def show_place(self, place: tuple[int, int | None] | None) -> None:
        """Without a column, it takes the one that most needs a look."""
        results, before = self._live.results, (self.index, self.column)
        self.index = place[0] if place else None
        if place and results and self.case:
            shown = [shown_cell(results, place[0], each) for each in range(len(results.columns))]
            wrong = [at for at, each in enumerate(shown) if each and each.status in ("failed", "error")]
            self.column = min((wrong or [len(shown) - 1])[-1] if place[1] is None else place[1], len(shown) - 1)
            if (self.index, self.column) != before or self.repeat >= results.repeats:
                self.repeat = worst.repeat if (worst := shown[self.column]) else 0
        self.refresh()

    def refresh(self) -> None:
        case, cell, results = self.case, self.cell, self._live.results
        self.hint.setVisible(case is None)
        for part in (self._content, self._buttons):
            part.setVisible(case is not None)
        self.title.setText(tr("Case {number}", number=(self.index or 0) + 1) if case else tr("Details"))
        has_column = case and results and self.column < len(results.columns)
        self.subtitle.setText(results.columns[self.column].title if results and has_column else "")
        for part in (self.chip, self._result):
            part.setVisible(cell is not None)
        self.request.setEnabled(bool(has_column))
        if case:
            self.values.set_pieces(_value_pieces(case, self._live.needs))
        if results and cell and self.index is not None:
            self._show_cell(results, self.index, cell)
        else:
            self.answer = self._shown = None
        self.example.setEnabled(cell is not None and not cell.error)

    def _build(self) -> None:
        for toggle in (self.compare, self.passes, self.fails):
            toggle.setCheckable(True)
        self.compare.setChecked(True)
        self.values.setFont(self.font())
        for text in (self.values, self.text):
            text.document().setDocumentMargin(0)
        self._ruling = holding(row(label(tr("your ruling"), "muted"), STRETCH, self.passes, self.fails))
        heading = row(self.caption, STRETCH, self.repeats, self.compare)
        self._result = holding(column(heading, self.text, self.marks, self._ruling, self.figures, spacing=8))
        self._content = scrolling(
            column(self.values, self._result, STRETCH, margins=(PADDING, 8, PADDING, 6), spacing=10)
        )
        self.open = button(tr("Open in Author"), self.open_wanted.emit, "narrow")
        self.example = button(
            tr("As example"), self.example_wanted.emit, "narrow", name=tr("Add the case as an example")
        )
        self.request = button(tr("Request"), self.request_wanted.emit, "narrow")
        self._buttons = holding(row(self.open, self.example, self.request, margins=(PADDING, 4, PADDING, PADDING)))
        top = row(self.title, self.subtitle, self.chip, margins=(PADDING, 8, PADDING, 8), spacing=8)
        layout = column(top, rule(), row(self.hint, margins=(PADDING, 4, PADDING, 0)), spacing=0)
        layout.addWidget(self._content, 100)
        layout.addStretch(1)
        layout.addWidget(self._buttons)
        self.setLayout(layout)

    def _show_cell(self, results: Results, case: int, cell: Cell) -> None:
        summary, status = self._live.summary, results.status(case, cell)
        comparison = summary.columns[self.column].comparison if summary else None
        word, tone = status_word(status), TONES.get(status, "")
        if comparison and (case in comparison.fixed or case in comparison.broken):
            word, tone = (tr("fixed"), "good") if case in comparison.fixed else (tr("broke"), "danger")
        self.chip.setText(word)
        restyle(self.chip, tone=tone)
        self.marks.show_marks(cell.marks)
        self.repeats.setText(tr("repeat {n} of {total}", n=self.repeat + 1, total=results.repeats) + " ›")
        self.repeats.setVisible(results.repeats > 1)
        self._ruling.setVisible(not cell.error)
        self.passes.setChecked(results.ruling(case, cell) is True)
        self.fails.setChecked(results.ruling(case, cell) is False)
        baseline = comparison.baseline if comparison else None
        other = results.cells(case, baseline)[min(self.repeat, results.repeats - 1)] if baseline is not None else None
        other = other if other and not other.error and not cell.error and other.digest != cell.digest else None
        self.compare.setVisible(other is not None)
        other = other if self.compare.isChecked() else None
        against = tr("answer, against {name}", name=results.columns[baseline or 0].title)
        self.caption.setText(against if other else tr("error") if cell.error else tr("answer"))
        if (cell, other) != self._shown:
            self._shown = cell, other
            self.tasks.restart(self._show_answer(results, cell, other))

    async def _show_answer(self, results: Results, cell: Cell, other: Cell | None) -> None:
        found = await asyncio.to_thread(results.read_answers, [each.key for each in (cell, other) if each])
        self.answer, before = None if cell.error else found.get(cell.key), found.get(other.key) if other else None
        if cell.error or not self.answer:
            cause = cell.error.message if cell.error else tr("The cache no longer has the whole answer.")
            pieces = [Piece(f"{cell.excerpt}\n" if cell.excerpt else ""), Piece(cause, "error")]
        elif before and comparable_text(before) != comparable_text(self.answer):
            pieces = await asyncio.to_thread(difference_pieces, before, self.answer)
        else:
            pieces = list(answer_pieces(self.answer))
        self.text.set_pieces(pieces)
        answer = self.answer and self.answer.model_copy(update={"cost": cell.cost})
        self.figures.setText("\n".join([" · ".join(describe(answer)), *answer.notes]) if answer else "")

    def _step(self) -> None:
        self.repeat = (self.repeat + 1) % (self._live.results.repeats if self._live.results else 1)
        self.refresh()

    def _rule(self, passed: bool) -> None:
        """Choosing the same again takes the ruling back."""
        if (case := self.case) and (cell := self.cell):
            rulings = self._document.session.overruled
            own = [each for each in rulings if (each.case, int(each.answer, 16)) == (case.id, cell.digest)]
            new = Ruling(case=case.id, answer=f"{cell.digest:012x}", passed=passed)
            kept = tuple(each for each in rulings if each not in own)
            self._document.record(overruled=kept if new in own else (*kept, new))
        self.refresh()


def _value_pieces(case: Case, needs: Needs) -> list[Piece]:
    """What the prompt reads comes first, then what the checks read."""
    ranked = sorted(case.values, key=lambda name: (name not in needs.prompt, name not in needs.checks))
    values = ((name, case.values[name]) for name in ranked if case.values[name] != "" or name in needs.names)
    facts = {tr("tags"): ", ".join([*case.tags, *["★ " + tr("must pass")] * case.must_pass])}
    pieces: list[Piece] = []
    earlier = ((tr("turn {n}", n=n), turn) for n, turn in enumerate(case.turns, 1))
    files = ((tr("starting desk: {name}", name=name), text) for name, text in (case.desk or {}).items())
    for name, value in (
        *files,
        *earlier,
        *values,
        *((name, fact) for name, fact in facts.items() if fact),
    ):
        text = as_text(value)
        pieces += [Piece("\n"), Piece(" \n", "gap", copied="")] * bool(pieces)
        pieces += [Piece(f"{name}\n", "quiet"), Piece(text[:_LONGEST_VALUE])]
        pieces += [Piece(" ⋯", "quiet")] * (len(text) > _LONGEST_VALUE)
    return pieces
