"""The cases that break, or are fixed, when one piece is left out."""

from PySide6.QtWidgets import QWidget

from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.evaluation.wording import case_text, reason_of
from workbench.tuning.ablation import Ablation, Effect
from workbench.tuning.lab import Trial
from workbench.ui.theme.theme import PADDING
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.grid import Grid
from workbench.ui.widgets.layouts import column

_MOST_ROWS = 500


class ChangedCases(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.grid = label(wrap=True), Grid(tr("Cases that change"))
        self._shown: object = None
        layout = column(self.caption, self.grid, margins=(PADDING,) * 4)
        layout.setStretchFactor(self.grid, 1)
        layout.addStretch(0)
        self.setLayout(layout)
        self.show_effect(None, None)

    def show_effect(self, ablation: Ablation | None, effect: Effect | None) -> None:
        found = effect.comparison if effect else None
        if not (ablation and effect and found and found.pairs):
            self._shown = None
            self.grid.hide()
            self.caption.setText(tr("Once a piece has been run, the cases that change without it appear here."))
        elif self._shown != (shown := (ablation, effect)):
            self._shown = shown
            start, trial = ablation.lab.start, ablation.trial_without(effect.piece)
            changes = [ablation.cases[at] for at in (*sorted(found.broken), *sorted(found.fixed))]
            rows = [
                (f"{case + 1}. {case_text(ablation.lab.cases.cases[case])}", _answer(start, case), _answer(trial, case))
                for case in changes[:_MOST_ROWS]
            ]
            self.grid.show_rows([tr("Case"), tr("With it"), tr("Without it")], rows)
            self.grid.setVisible(bool(rows))
            counts = {"n": found.pairs, "broken": len(found.broken), "fixed": len(found.fixed)}
            text = tr("Leaving out {piece} breaks {broken:,} of {n:,} cases and fixes {fixed:,}.")
            chance = [tr("That could be chance.")] if rows and found.verdict == "unclear" else []
            more = [tr("The first {n} are listed.", n=_MOST_ROWS)] if len(changes) > _MOST_ROWS else []
            self.caption.setText(sentences(text.format(piece=effect.piece.title, **counts), *chance, *more))


def _answer(trial: Trial, case: int) -> str:
    """Of several repeats, one that went the way the case did."""
    results, has_passed = trial.evaluation.results, bool(trial.rate(case))
    cells = [cell for cell in results.cells(case, 0) if cell]
    cell = next((each for each in cells if (results.status(case, each) == "passed") == has_passed), cells[0])
    return f"✓ {cell.excerpt}" if has_passed else f"✗ {cell.excerpt or reason_of(cell)}"
