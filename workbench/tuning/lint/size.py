"""What a prompt's length costs: the room in the context, and the provider's cache."""

from collections.abc import Iterator

from workbench.agent.fitting import room_of
from workbench.calls.adapt_messages import SHORTEST_CACHED
from workbench.core.i18n import tr
from workbench.core.messages import Span
from workbench.core.phrases import labelled
from workbench.project.schema import ModelEntry
from workbench.rendering.prompt import count_tokens, estimate_size
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject

_NEARLY_FULL = 0.9
_ALWAYS_CHANGING = ("input", "now", "timestamp", "datetime", "current_time", "request_id")


def context_limit(subject: Subject) -> Iterator[Finding]:
    largest = subject.cases.largest(subject.prompt.variables)
    for entry in subject.columns:
        finding = _too_full(subject, entry, None)
        if finding := finding or (None if largest is None else _too_full(subject, entry, largest)):
            yield finding


def _too_full(subject: Subject, entry: ModelEntry, case: int | None) -> Finding | None:
    call = subject.call(entry, {} if case is None else subject.cases.values(case, subject.prompt.variables))
    room = call and room_of(call)
    if not call or not room or (size := estimate_size(call.prompt)) <= room * _NEARLY_FULL:
        return None
    message = tr(
        "The prompt takes ≈{size:,} tokens, and {model} has room for {room:,} beside the answer.",
        size=size,
        model=entry.model,
        room=room,
    )
    if case is not None:
        message = labelled(subject.cases.set.place(case), message)
    largest_blocks = count_tokens(call.prompt.spans()).most_common(1)
    return Finding("context-limit", message, subject.locate(largest_blocks[0][0][1] if largest_blocks else None))


def early_variables(subject: Subject) -> Iterator[Finding]:
    spans = [span for message in subject.prompt.messages for span in message.spans()]
    first = next((at for at, span in enumerate(spans) if _changes(subject, span)), None)
    if first is None:
        return
    chosen = {block.key for block in subject.example_blocks() if block.select and block.select.by != "order"}
    fixed = (span for span in spans[first:] if span.block not in chosen and _stays(subject, span))
    if (tokens := count_tokens(fixed).total()) >= SHORTEST_CACHED:
        name = spans[first].variable or ""
        message = tr(
            "“{name}” changes from call to call, so a provider cannot cache the ≈{n:,} fixed tokens after it. "
            "Move it below them.",
            name=name,
            n=tokens,
        )
        yield Finding("early-variable", message, subject.locate_span(spans[first], name), name)


def _changes(subject: Subject, span: Span) -> bool:
    """A history only grows, which a cache takes well, and it has no text of its own to be in."""
    if not span.variable or subject.source_of(span.block) is None:
        return False
    column = subject.cases.column(span.variable)
    return span.variable in _ALWAYS_CHANGING or bool(column and subject.cases.varies(column))


def _stays(subject: Subject, span: Span) -> bool:
    if not span.variable:
        return span.kind == "literal"
    source = subject.project.sources.get(span.variable)
    return bool(source and source.file) and not subject.cases.column(span.variable)
