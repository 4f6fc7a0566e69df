"""The strip that shows how far a run has come, and then what it used."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.core.i18n import tr
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.widgets.controls import ElidedLabel, named
from workbench.ui.widgets.layouts import row

_TICK_MS = 200


class ProgressStrip(QWidget):
    def __init__(self, live: LiveEvaluation) -> None:
        super().__init__()
        self._live, self.text, self._account = live, ElidedLabel(), ""
        self.bar = named(QProgressBar(textVisible=False), tr("Progress"))
        self.bar.setFixedWidth(260)
        self.setLayout(row(self.bar, self.text, margins=(4, 0, 4, 0), spacing=12))
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._show)
        live.changed.connect(self._show)
        self.hide()

    def show_account(self, text: str) -> None:
        self._account = text
        self._show()

    def _show(self) -> None:
        run, evaluation = self._live.run, self._live.evaluation if self._live.is_surveying else None
        self.setVisible(bool(run or evaluation or self._account))
        self.bar.setVisible(bool(run or evaluation))
        self._timer.start() if run or evaluation else self._timer.stop()
        if run:
            done, total = run.done, run.total
            self.text.setText(run.progress_text())
        elif evaluation:
            done, total = evaluation.surveyed, evaluation.matrix.size
            self.text.setText(tr("Building the requests and looking them up in the cache…"))
        else:
            return self.text.setText(self._account)
        self.bar.setRange(0, max(total, 1))
        return self.bar.setValue(done)
