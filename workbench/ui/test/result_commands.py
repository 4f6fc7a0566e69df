"""What the user can do with results: choose their baseline, write a report, take a cell elsewhere."""

import asyncio
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QMenu

from workbench.calls.display import request_head
from workbench.calls.prepare import Call
from workbench.cases.coverage import expected_column
from workbench.core.errors import InputError
from workbench.core.files import write_atomically
from workbench.core.i18n import tr
from workbench.core.jsontext import as_text, format_json
from workbench.core.messages import joined
from workbench.evaluation.baseline import Baseline, baseline_of, read_baseline
from workbench.evaluation.earlier import Entry
from workbench.evaluation.matrix import Place
from workbench.evaluation.reports.files import check_output_path, check_report_path, write_report
from workbench.project import edits
from workbench.project.blocks import Example
from workbench.ui.context import Context
from workbench.ui.projects.document import Document
from workbench.ui.test.live import LiveEvaluation
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import MARGINS, choose_files, choose_new_file, default_button, shown
from workbench.ui.widgets.layouts import STRETCH, column, row
from workbench.ui.widgets.styled_text import Piece, StyledText

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView

_LONGEST_REQUEST = 300_000


class ResultCommands:
    def __init__(self, context: Context, document: Document, live: LiveEvaluation, view: "TestView") -> None:
        self._context, self._document, self._live, self._view = context, document, live, view

    @property
    def has_results(self) -> bool:
        return bool(self._live.summary and self._live.summary.counts) and not self._live.is_working

    def fill_against_menu(self, menu: QMenu) -> None:
        live, start, pinned = self._live, self._view.start, self._document.session.pinned
        columns = live.results.columns if live.results else ()
        usual = tr("The first variant or model") if len(columns) > 1 else tr("The run before the last edit")
        add_item(menu, usual, partial(self._compare_with, None), checked=live.against is None and not pinned)
        for index, each in enumerate(columns if len(columns) > 1 else ()):
            add_item(menu, each.title, partial(self._compare_with, index), checked=live.against == index)
        if live.summary and (saved := live.summary.saved) and (pinned or live.against):
            add_item(
                menu,
                tr("Pinned: {run}", run=saved.title) if live.against is None else saved.title,
                lambda: None,
                checked=True,
            )
        menu.addSeparator()
        add_item(menu, tr("Pin this run"), lambda: start(self._pin(None)), enabled=self.has_results)
        earlier = menu.addMenu(tr("Pin an earlier run"))
        for entry in self._context.services.bench.earlier.entries(live.job().owner):
            add_item(earlier, entry.time, partial(self._pin_earlier, entry))
        earlier.setEnabled(not earlier.isEmpty())
        add_item(menu, tr("A baseline file…"), lambda: start(self._open_baseline()))
        add_item(menu, tr("Save as a baseline file…"), lambda: start(self._save_baseline()), enabled=self.has_results)

    def fill_report_menu(self, menu: QMenu) -> None:
        kinds = {
            ".html": tr("HTML page"),
            ".md": "Markdown",
            ".csv": "CSV",
            ".jsonl": "JSON Lines",
            ".xml": "JUnit XML",
        }
        for suffix, title in kinds.items():
            add_item(menu, f"{title}…", partial(self.report, suffix), enabled=self.has_results)

    def report(self, suffix: str = ".html") -> None:
        self._view.start(self._report(suffix))

    def open_in_author(self) -> None:
        self._view.start(self._open_in_author())

    def add_example(self) -> None:
        self._view.start(self._add_example())

    def show_request(self) -> None:
        self._view.start(self._show_request())

    def _compare_with(self, against: Baseline | int | None, pinned: str | None = None) -> None:
        if pinned != self._document.session.pinned:
            self._document.record(pinned=pinned)
        self._live.compare_with(against)

    def _pin_earlier(self, entry: Entry) -> None:
        self._view.start(self._pin(entry))

    async def _scores(self) -> Baseline:
        results = self._live.results
        if not (results and (baseline := await asyncio.to_thread(baseline_of, results))):
            raise InputError(tr("No answer has been checked, so there is nothing to compare with."))
        return baseline

    async def _pin(self, entry: Entry | None) -> None:
        baseline = await (asyncio.to_thread(entry.read) if entry else self._scores())
        made = datetime.fromtimestamp(entry.made) if entry else datetime.now()
        self._compare_with(None, await asyncio.to_thread(self._context.services.bench.earlier.pin, baseline, made))

    async def _open_baseline(self) -> None:
        for path in await choose_files(
            self._view, tr("Compare with a baseline"), self._document.picking_folder, "JSON (*.json)"
        ):
            self._compare_with(await asyncio.to_thread(read_baseline, path))

    async def _save_baseline(self) -> None:
        baseline = await self._scores()
        if path := await choose_new_file(
            self._view, tr("Save a baseline"), self._named("baseline.json"), "JSON (*.json)"
        ):
            await asyncio.to_thread(check_output_path, path, self._live.job())
            await asyncio.to_thread(write_atomically, path, baseline.as_bytes())
            self._view.say(tr("{name} is saved.", name=path))

    async def _report(self, suffix: str) -> None:
        path = await choose_new_file(self._view, tr("Save a report"), self._named(f"report{suffix}"), f"(*{suffix})")
        if path and await self._live.current() and (results := self._live.results) and (summary := self._live.summary):
            await asyncio.to_thread(check_report_path, path, self._live.job())
            await asyncio.to_thread(write_report, path, results, summary)
            opening = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            self._view.say(tr("{name} is saved.", name=path), links=[(tr("Open it"), opening)])

    def _named(self, ending: str) -> Path:
        path = self._document.path
        return self._document.picking_folder / (f"{path.stem}-{ending}" if path else ending)

    async def _call(self) -> Call | None:
        details, evaluation = self._view.details, self._live.evaluation
        if evaluation is None or details.case is None or details.index is None:
            return None
        return await asyncio.to_thread(evaluation.matrix.call, Place(details.index, details.column, details.repeat))

    async def _open_in_author(self) -> None:
        details, results, document = self._view.details, self._live.results, self._document
        case, cell = details.case, details.cell
        if case is None:
            return
        entry = results.columns[details.column].entry if results else None
        answers = (
            await asyncio.to_thread(results.read_answers, [cell.key]) if results and cell and not cell.error else {}
        )
        document.open_case(case, entry)
        own, answer = document.column_like(entry) if entry else None, next(iter(answers.values()), None)
        if own and answer and all(answer.id != old.id for old in document.answers(own.key)[-1:]):
            document.set_answers(own.key, tuple(old for old in document.answers(own.key) if old.id != answer.id))
            document.add_answer(own.key, answer.model_copy(update={"variant": own.variant}))
        self._view.author_wanted.emit()

    async def _add_example(self) -> None:
        """With the expected answer, where the case has one."""
        details, document, live = self._view.details, self._document, self._live
        case, answer = details.case, details.answer
        if not (case and (call := await self._call())):
            return
        name = expected_column(live.cases, live.needs.prompt)
        output = as_text(case.values.get(name or "", "")) or (answer.text if answer else "")
        purpose = joined(span for span in call.composition.prompt.spans() if span.layer == "purpose")
        if not (purpose.strip() and output.strip()):
            raise InputError(tr("An example needs a purpose and an answer, and this case lacks one."))
        document.choose_variant(call.composition.entry.variant_name)
        document.edit(tr("Add example"), edits.add_example(document.project, Example(input=purpose, output=output))[0])
        text = tr(
            "“{variant}” has this case as an example now. Passing it no longer proves anything.",
            variant=document.variant,
        )
        self._view.say(text, links=[(tr("Show"), self._view.author_wanted.emit)])

    async def _show_request(self) -> None:
        if not (call := await self._call()):
            return
        dialog, text = QDialog(self._view.window()), StyledText(tr("Request"))
        dialog.setWindowTitle(tr("Request"))
        dialog.resize(760, 600)
        text.setProperty("role", "field")
        body = await asyncio.to_thread(format_json, call.request.body)
        cut = Piece(" ⋯" * (len(body) > _LONGEST_REQUEST), "quiet")
        text.set_pieces([Piece(request_head(call) + "\n\n", "quiet"), Piece(body[:_LONGEST_REQUEST]), cut])
        dialog.setLayout(column(text, row(STRETCH, default_button(tr("Close"), dialog)), margins=MARGINS, spacing=10))
        async with shown(dialog):
            pass
