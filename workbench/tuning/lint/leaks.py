"""Test inputs that the prompt shows along with their answers."""

import re
from collections.abc import Iterator
from functools import partial

from workbench.core.i18n import tr, trn
from workbench.core.messages import joined
from workbench.project.blocks import Block, ExamplesBlock
from workbench.tuning.lint.case_facts import comparable
from workbench.tuning.lint.findings import Finding, and_more
from workbench.tuning.lint.subject import Subject

# In a text, an example is a line, with or without a label before it and an arrow after it, or a quotation.
_ON_A_LINE = re.compile(r"^[ \t*-]*(?:\w[\w ]{0,20}[:：][ \t]*)?(.+?)(?:(?:->|=>|→).*)?$", re.MULTILINE)
_IN_QUOTES = re.compile(r'["“]([^"“”\n]+)["”]')
_SHORTEST_IN_TEXT = 15  # bytes; a shorter input, such as “yes”, occurs by chance


def cases_in_examples(subject: Subject) -> Iterator[Finding]:
    columns = _input_columns(subject)
    if not columns:
        return

    def case_with(*texts: str) -> int | None:
        found = (subject.cases.by_text(column).get(comparable(text)) for text in texts for column in columns)
        return next((index for index in found if index is not None), None)

    before, after = _around_the_input(subject)
    for block in subject.example_blocks():
        leaks = [
            (row, example.input, index)
            for row, example in enumerate(block.examples, 1)
            if example.output.strip()
            and (index := case_with(example.input, example.input.removeprefix(before).removesuffix(after))) is not None
        ]
        if leaks:
            label = trn("Remove the example", "Remove the {n} examples", len(leaks))
            fix = subject.block_fix(label, block.key, partial(_without, inputs={text for _, text, _ in leaks}))
            location = subject.locate(block.key, example=leaks[0][0])
            yield Finding("case-in-examples", _message(subject, leaks[0][2], len(leaks) - 1), location, fix=fix)
    for text_block, source in subject.texts():
        candidates = (found for pattern in (_ON_A_LINE, _IN_QUOTES) for found in pattern.finditer(source))
        shown = {
            index: found.span(1)
            for found in candidates
            if len(found[1].encode(errors="replace")) >= _SHORTEST_IN_TEXT
            and (index := case_with(found[1])) is not None
        }
        for index, characters in list(shown.items())[:1]:
            location = subject.locate_characters(text_block.key, *characters)
            yield Finding("case-in-examples", _message(subject, index, len(shown) - 1), location)


def _input_columns(subject: Subject) -> list[str]:
    asked = [span.variable for span in subject.prompt.spans() if span.layer == "purpose" and span.variable]
    columns = (subject.cases.column(name) for name in dict.fromkeys(["input", *asked]))
    return [column for column in columns if column and (column == "input" or subject.cases.varies(column))]


def _around_the_input(subject: Subject) -> tuple[str, str]:
    """Examples often repeat the purpose's own words, as in “Ticket: …”."""
    spans = [span for span in subject.prompt.spans() if span.layer == "purpose" and span.kind != "added"]
    places = [at for at, span in enumerate(spans) if span.variable and subject.cases.column(span.variable)]
    return (joined(spans[: places[0]]), joined(spans[places[0] + 1 :])) if len(places) == 1 else ("", "")


def _without(block: Block, inputs: set[str]) -> Block:
    if not isinstance(block, ExamplesBlock):
        return block
    return block.edited(examples=tuple(example for example in block.examples if example.input not in inputs))


def _message(subject: Subject, case: int, more: int) -> str:
    message = tr(
        "This is also a test input ({place}), so the pass rate will look better than it is.",
        place=subject.cases.set.place(case),
    )
    return and_more(message, more)
