"""The examples that a search may choose from: training cases with a right answer, and the prompt's own."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from workbench.cases.coverage import expected_column
from workbench.core.answer import Answer
from workbench.core.jsontext import as_text
from workbench.core.layers import LAYERS
from workbench.core.messages import joined
from workbench.evaluation.checks.settings import Settings
from workbench.evaluation.matrix import Place
from workbench.evaluation.one_answer import mark_answer
from workbench.project.blocks import Example, ExamplesBlock, HistoryBlock, ImageBlock, TextBlock
from workbench.project.schema import Project
from workbench.rendering.prompt import SEPARATOR
from workbench.rendering.render import render
from workbench.tuning.lab import Lab
from workbench.tuning.lint.case_facts import comparable
from workbench.tuning.pieces import chained_variables, inputs_of, variables_of
from workbench.tuning.search import Search

_MOST = 300
_WHOLE_ANSWERS = ("equals", "number", "similar", "edit-distance", "sql")  # their value is a right answer
_PARTS_OF_ANSWERS = ("contains", "starts-with")
_DESCRIPTIONS = ("rubric", "regex", "contains-any", "contains-all", "one-of", "tool-called")  # theirs is no answer
_CAPTION = re.compile(r"[\w ]+[:：]?")  # a prefix such as “Team:”, which leaves nothing open
_ASKING_LAYERS = LAYERS[LAYERS.index("original_desk") : LAYERS.index("prefix")]


def _asking_blocks(lab: Lab, project: Project) -> list[TextBlock]:
    changing = {*lab.cases.names, *chained_variables(lab)}
    return [
        block
        for layer in _ASKING_LAYERS
        for block in project.blocks(layer)
        if isinstance(block, TextBlock)
        and block.enabled
        and (layer == "purpose" or changing.intersection(variables_of(lab, block)))
    ]


def question_of(lab: Lab, project: Project, case: int) -> str:
    """Blocks. What the user says in this case, without the blocks that are the same in all."""
    job, values = lab.job, lab.cases.cases[case].values
    blocks = _asking_blocks(lab, project)
    prompt = render(project, job.folder, lab.bench.templates, {**job.given, **values})
    spans = [span for span in prompt.spans() if span.kind != "added"]
    texts = [joined(span for span in spans if span.block == block.key) for block in blocks]
    told = {name for block in blocks for name in variables_of(lab, block)}
    # The answer may depend on values that stand elsewhere, as in the system text.
    untold = (name for name in lab.needs.prompt if name in values and name not in told and lab.varies(name))
    return SEPARATOR.join(filter(None, [*(f"{name}: {as_text(values[name])}" for name in untold), *texts]))


def among_examples(lab: Lab, cases: Iterable[int]) -> set[int]:
    """Blocks. An example may be the bare input, or have the purpose's words around it, as the optimiser's do."""
    blocks = (block for _, block in lab.prompt.all_blocks() if isinstance(block, ExamplesBlock) and block.enabled)
    shown = {comparable(example.input) for block in blocks for example in block.examples}
    names, all_shown = sorted(inputs_of(lab)), "\n".join(shown)

    def is_shown(case: int) -> bool:
        inputs = [comparable(as_text(lab.cases.cases[case].values.get(name, ""))) for name in names]
        if " ".join(inputs) in shown:
            return True
        may_be = any(text in all_shown for text in inputs)  # it saves rendering most cases
        return may_be and comparable(question_of(lab, lab.prompt, case)) in shown

    return set(filter(is_shown, cases)) if shown else set()


def _cases_to_show(lab: Lab, cases: Sequence[int]) -> list[int]:
    """Blocks. An example is one text and its answer, which cannot hold pictures, earlier turns or a chain's answer."""
    asked = {name for block in _asking_blocks(lab, lab.prompt) for name in variables_of(lab, block)}
    if asked & chained_variables(lab):
        return []
    unwritten = (b for _, b in lab.prompt.all_blocks() if b.enabled and isinstance(b, ImageBlock | HistoryBlock))
    names = {name for block in unwritten for name in variables_of(lab, block) if lab.varies(name)}
    own = lab.cases.cases
    return [c for c in cases if not (own[c].turns or own[c].desk or any(map(own[c].values.get, names)))][:_MOST]


async def gather_shots(search: Search) -> list[Example]:
    """Where a case has no label, the best prompt so far is asked, and its answer counts if it passes."""
    lab, prompt = search.lab, search.best.prompt
    cases = await asyncio.to_thread(_cases_to_show, lab, search.training)
    questions = await asyncio.to_thread(lambda: {case: question_of(lab, prompt, case) for case in cases})
    answers = {case: await _passing_label(lab, case, questions[case], _whole_answers) for case in cases}
    unlabelled = [case for case in cases if answers[case] is None][: search.cases_left // 3]
    await search.ask(search.best, unlabelled)
    cells = {case: cell for case in unlabelled if search.best.rate(case) and (cell := search.best.cell(case))}
    known = await asyncio.to_thread(lab.bench.cache.get, [cell.key for cell in cells.values()])
    for case, cell in cells.items():
        if (answer := known.get(cell.key)) and answer.finish == "stop" and not answer.tool_calls:
            answers[case] = answer.text.strip()
    # These come last, as the model's own way to a right answer teaches more than the bare label.
    for case in (case for case in cases if answers[case] is None):
        answers[case] = await _passing_label(lab, case, questions[case], _bare_labels)
    pairs = dict.fromkeys((questions[case], answers[case] or "") for case in cases)
    return [Example(input=asked, output=said) for asked, said in pairs if asked.strip() and said.strip()]


async def _passing_label(lab: Lab, case: int, question: str, labels: Callable[[Lab, int], Iterator[str]]) -> str | None:
    job = replace(lab.job, given={**lab.job.given, **lab.cases.cases[case].values})
    checks = list(lab.start.matrix.checks([case]))
    for text in await asyncio.to_thread(lambda: list(labels(lab, case))):
        answer = Answer(id="", model=lab.entry.model, text=text, finish="stop")
        marked = await mark_answer(lab.bench, job, checks, answer, question)
        if not any(mark.status in ("failed", "error") for mark in marked.marks):
            return text
    return None


def _whole_answers(lab: Lab, case: int) -> Iterator[str]:
    return _values_of_checks(lab, case, _WHOLE_ANSWERS, extracting=False)


def _bare_labels(lab: Lab, case: int) -> Iterator[str]:
    """Each in the form that the prefix or the output schema calls for, if that can be told."""
    labels = list(_values_of_checks(lab, case, _PARTS_OF_ANSWERS, extracting=False))
    if column := expected_column(lab.cases, lab.needs.prompt):
        expected = as_text(lab.start.matrix.values(case).get(column, "")).strip()
        labels += [] if expected in _values_of_checks(lab, case, _DESCRIPTIONS, extracting=True) else [expected]
    prefix = lab.start.matrix.call(Place(case, 0, 0)).composition.prompt.prefix_text.strip()
    for label in filter(None, labels):
        if lab.prompt.output_schema and not label.startswith(("{", "[")):
            continue
        if label.startswith(prefix):
            yield label
        elif _CAPTION.fullmatch(prefix):
            yield f"{prefix} {label}"


def _values_of_checks(lab: Lab, case: int, types: Sequence[str], *, extracting: bool) -> Iterator[str]:
    """With `extracting`, also of those that look at a part of the answer."""
    bench, values = lab.bench, lab.start.matrix.values(case)
    for check in lab.start.matrix.checks([case]):
        if check.type in types and not check.negated and (extracting or check.extract is None):
            settings = Settings(check, values, bench.checks, lab.job.folder, bench.templates, lab.entry.model)
            yield as_text(settings.rendered(check.value)).strip()
