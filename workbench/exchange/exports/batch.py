"""The calls of all cases, as an evaluation writes them, so that it can score the output."""

from dataclasses import replace
from pathlib import Path

from workbench.calls.batch import batch_line
from workbench.calls.cache_keys import call_key
from workbench.core.i18n import tr
from workbench.core.params import Params
from workbench.evaluation.batch import file_parts
from workbench.exchange.exports.calling import case_calls, note_bare_reply, refuse_chains
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.result import Export


def write(outline: Outline) -> Export:
    refuse_chains(outline, outline.cases.names)
    entry = outline.order.entry
    whole = entry.model_copy(update={"params": Params.model_validate(entry.params.given() | {"stream": False})})
    lines: dict[bytes, bytes] = {}  # an id may occur only once
    for _, call in case_calls(outline, replace(outline.brief, entry=whole)):
        key = call_key(call)
        lines[key] = batch_line(call, key.hex()).encode()
        note_bare_reply(outline, call)
    outline.chooses_examples = not outline.project.needs_vectors
    if not outline.cases.cases:
        outline.drop(tr("There are no cases, so the batch has one line, with today's values."))
    elif len(lines) < len(outline.cases.cases):
        outline.drop(tr("Cases that give the same request share one line."))
    if any(case.turns for case in outline.cases.cases):
        outline.drop(tr("Of a case with several turns, only the last is sent."))
    first, *others = (b"".join(part) for part in file_parts(iter(lines.values())))
    path = Path(outline.order.file_name)
    return Export(first.decode(), {f"{path.stem}-{n}{path.suffix}": part for n, part in enumerate(others, 2)})
