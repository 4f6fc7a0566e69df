"""The examples that a search may choose from: training cases with a right answer, and the prompt's own."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.cases.coverage import expected_column
from workbench.cases.values import as_text
from workbench.core.answer import Answer
from workbench.core.layers import LAYERS
from workbench.core.messages import joined
from workbench.evaluation.checks.settings import Settings
from workbench.evaluation.one_answer import mark_answer
from workbench.project.blocks import Example, TextBlock
from workbench.rendering.prompt import SEPARATOR
from workbench.rendering.render import render
from workbench.tuning.lab import Lab
from workbench.tuning.pieces import variables_of
from workbench.tuning.search import Search

_MOST = 300
_WHOLE_ANSWERS = ("equals", "number", "similar", "edit-distance", "sql")  # their value is a right answer
_PARTS_OF_ANSWERS = ("contains", "starts-with")
_ASKING_LAYERS = LAYERS[LAYERS.index("original_desk") : LAYERS.index("prefix")]


def question_of(lab: Lab, case: int) -> str:
    """Blocks. What the user says in this case, without the blocks that are the same in all."""
    job, values = lab.job, lab.cases.cases[case].values
    keys = [
        block.key
        for layer in _ASKING_LAYERS
        for block in lab.prompt.blocks(layer)
        if isinstance(block, TextBlock) and (layer == "purpose" or values.keys() & variables_of(lab, block))
    ]
    prompt = render(lab.prompt, job.folder, lab.bench.templates, {**job.given, **values})
    spans = [span for span in prompt.spans() if span.block in keys and span.kind != "added"]
    texts = [joined(span for span in spans if span.block == key) for key in keys]
    told = {name for _, block in lab.prompt.all_blocks() if block.key in keys for name in variables_of(lab, block)}
    if told.isdisjoint(values):  # the cases' values stand in the system text
        texts = [f"{name}: {as_text(value)}" for name, value in values.items() if name in prompt.variables] + texts
    return SEPARATOR.join(filter(None, texts))


async def gather_shots(search: Search) -> list[Example]:
    """Where a case has no label, the best prompt so far is asked, and its answer counts if it passes."""
    lab = search.lab
    cases = [case for case in search.training if not (lab.cases.cases[case].turns or lab.cases.cases[case].desk)][
        :_MOST
    ]
    questions = await asyncio.to_thread(lambda: {case: question_of(lab, case) for case in cases})
    answers = {case: await _passing_label(lab, case, questions[case], _WHOLE_ANSWERS) for case in cases}
    unlabelled = [case for case in cases if answers[case] is None][: search.cases_left // 3]
    await search.ask(search.best, unlabelled)
    cells = {case: cell for case in unlabelled if search.best.rate(case) and (cell := search.best.cell(case))}
    known = await asyncio.to_thread(lab.bench.cache.get, [cell.key for cell in cells.values()])
    for case, cell in cells.items():
        if (answer := known.get(cell.key)) and answer.finish == "stop" and not answer.tool_calls:
            answers[case] = answer.text.strip()
    for case in (case for case in cases if answers[case] is None):
        answers[case] = await _passing_label(lab, case, questions[case], _PARTS_OF_ANSWERS)
    pairs = dict.fromkeys((questions[case], answers[case] or "") for case in cases)
    return [Example(input=asked, output=said) for asked, said in pairs if asked.strip() and said.strip()]


async def _passing_label(lab: Lab, case: int, question: str, types: Sequence[str]) -> str | None:
    job = replace(lab.job, given={**lab.job.given, **lab.cases.cases[case].values})
    checks = list(lab.start.matrix.checks([case]))
    for text in await asyncio.to_thread(lambda: list(_labels(lab, case, types))):
        answer = Answer(id="", model=lab.entry.model, text=text, finish="stop")
        marked = await mark_answer(lab.bench, job, checks, answer, question)
        if not any(mark.status == "failed" for mark in marked.marks):
            return text
    return None


def _labels(lab: Lab, case: int, types: Sequence[str]) -> Iterator[str]:
    bench, values = lab.bench, lab.start.matrix.values(case)
    checks = [check for check in lab.start.matrix.checks([case]) if not check.negated]
    for check in (check for check in checks if check.type in types and check.extract is None):
        settings = Settings(check, values, bench.checks, lab.job.folder, bench.templates, lab.entry.model)
        yield as_text(settings.rendered(check.value)).strip()
    # With a check that extracts the answer, the model's own way to it teaches more than the bare label.
    if types is _PARTS_OF_ANSWERS and (column := expected_column(lab.cases, lab.needs.prompt)):
        yield as_text(values.get(column, "")).strip()
