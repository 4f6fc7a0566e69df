"""Variables that have no value, are misspelt or are never read, and the other faults of rendering."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import partial

from workbench.core.i18n import tr
from workbench.core.suggest import nearest
from workbench.project import edits
from workbench.project.blocks import Block, HistoryBlock, TextBlock
from workbench.rendering.templates import rename_variable
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import words_in_tags

_ALMOST_THE_SAME = 0.85


def render_errors(subject: Subject) -> Iterator[Finding]:
    for problem in subject.prompt.problems:
        repairs = (subject.replacement(fix.label, problem.block or "", fix.text) for fix in problem.fixes if fix.text)
        repair = next(repairs, None)
        yield Finding(
            "misspelt-variable" if problem.variable and repair else "render-error",
            problem.message,
            subject.locate(problem.block, line=problem.line),
            problem.variable,
            repair,
            is_error=True,
        )


def misspelt_variables(subject: Subject) -> Iterator[Finding]:
    """Those that are only tested for, or name a history. Without a value they are no error, so a slip goes unseen."""
    reported = {problem.variable for problem in subject.prompt.problems}
    for name in subject.prompt.variables:
        if name in subject.names or name in reported or not (meant := _meant(subject, name)):
            continue
        message = tr("“{name}” is never set. Did you mean “{meant}”?", name=name, meant=meant)
        for _, block in subject.project.all_blocks():
            if block.enabled and (finding := _misspelt_in(subject, block, name, meant, message)):
                yield finding


def _meant(subject: Subject, name: str) -> str | None:
    """An optional variable may well resemble another, as `note` does `notes`, or `rule1` does `rule2`."""
    near = nearest(name, subject.names)
    if near is None or near not in subject.usage.by_prompts | subject.usage.by_checks:
        return near
    is_sibling = near in name or name in near or re.sub(r"\d", "", near) == re.sub(r"\d", "", name)
    is_slip = sorted(name) == sorted(near) or SequenceMatcher(None, name, near).ratio() >= _ALMOST_THE_SAME
    return near if is_slip and not is_sibling else None


def _misspelt_in(subject: Subject, block: Block, name: str, meant: str, message: str) -> Finding | None:
    label = tr("Use {name}", name=meant)
    if isinstance(block, HistoryBlock) and block.history.strip() == name:
        fix = subject.block_fix(label, block.key, lambda each: each.edited(history=meant))
        return Finding("misspelt-variable", message, subject.locate(block.key), name, fix)
    if not isinstance(block, TextBlock):
        return None
    source = block.text_for(subject.project.locale)
    if name not in words_in_tags(block.engine, source):
        return None
    marked = rename_variable(block.engine, source, name, "\0")
    if marked == source:
        return None
    start = marked.index("\0")
    fix = subject.text_fix(label, block.key, partial(rename_variable, block.engine, old=name, new=meant))
    location = subject.locate_characters(block.key, start, start + len(name))
    return Finding("misspelt-variable", message, location, name, fix)


def unused_variables(subject: Subject, others: Collection[Finding]) -> Iterator[Finding]:
    """Not those that one of the `others` explains, such as a misspelling."""
    project, usage, cases = subject.project, subject.usage, subject.cases
    if not usage.is_complete or cases.failure or cases.has_python_check:
        return
    read = {*usage.by_prompts, *usage.by_checks, *cases.checked_words, *subject.prompt.variables}
    if project.agent or project.session.desk.original or project.session.desk.rounds:
        read.add("input")  # a round sends its input, read or not
    read |= {each.variable for each in others if each.rule == "single-braces" and each.variable}
    misspelt = (each.variable for each in others if each.rule == "misspelt-variable" and each.variable)
    read |= {near for name in misspelt if (near := nearest(name, subject.names))}
    for name in dict.fromkeys([*project.variables, *project.sources]):
        if name not in read and not cases.column(name):
            fix = subject.fix(tr("Remove it"), partial(edits.remove_variable, name=name))
            message = tr("Nothing reads “{name}”, so its value never reaches the model.", name=name)
            yield Finding("unused-variable", message, variable=name, fix=fix)
