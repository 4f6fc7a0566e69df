"""Has a model draft new cases, for the user to review."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from workbench.calls.compose import Composition, compose
from workbench.calls.plain import plain_brief
from workbench.cases.columns import matching
from workbench.core.jsontext import as_text, format_json
from workbench.core.messages import joined
from workbench.evaluation.job import Bench, Job
from workbench.project.schema import ModelEntry

MOST_AT_ONCE = 50
_MOST_SHOWN = 8
_LONGEST_PROMPT, _LONGEST_VALUE = 6000, 400
_TOKENS_A_CASE = 200
_INSTRUCTION = (
    "You write test cases for a prompt. Make them varied and realistic, with some hard and unusual ones, in the "
    "language of the prompt. Write one JSON object on each line, and nothing else."
)


def asking_for_cases(
    bench: Bench, job: Job, model: str, names: Sequence[str], known: Sequence[Mapping[str, Any]], count: int, wish: str
) -> Composition:
    """Blocks. The model sees the prompt with its blanks, and some of the `known` cases."""
    blanks = {name: f"<{name}>" for name in names if isinstance(job.project.variables.get(name, ""), str)}
    prompt = compose(job.project, ModelEntry(model=model), job.folder, bench.templates, blanks).prompt
    some = known[:: -(-len(known) // _MOST_SHOWN)] if known else ()
    lines = (format_json({name: as_text(case.get(name, ""))[:_LONGEST_VALUE] for name in names}, None) for case in some)
    parts = [
        f"The prompt:\n<prompt>\n{joined(prompt.as_plain_text())[:_LONGEST_PROMPT]}\n</prompt>",
        "Cases that exist already:\n" + "\n".join(lines) if some else "",
        f"Write {count} new cases. Each has exactly these fields: {format_json(list(names), None)}. "
        "A field that the prompt does not show holds the right answer.",
        wish,
    ]
    params, purpose = {"max_tokens": 1000 + count * _TOKENS_A_CASE}, "\n\n".join(filter(None, parts))
    return plain_brief(model, job.project, params, system=_INSTRUCTION, purpose=purpose, prefix='{"').compose(
        bench.templates
    )


def cases_in(text: str, names: Sequence[str]) -> Iterator[list[str]]:
    """The values of each complete object that has all the names, whatever stands around it."""
    decoder, at = json.JSONDecoder(), 0
    while (at := text.find("{", at)) >= 0:
        try:
            found, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            found, end = {}, at + 1
        keys = [key for name in names if (key := matching(name, found)) is not None and found[key] is not None]
        if len(keys) == len(names):
            yield [as_text(found[key]).encode(errors="replace").decode() for key in keys]
        at = end if len(keys) == len(names) else at + 1
