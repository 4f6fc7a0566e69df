"""Prefixes that a model cannot go on from."""

import re
from collections.abc import Iterator
from functools import partial

from workbench.core.i18n import tr
from workbench.project import edits
from workbench.project.schema import Project
from workbench.tuning.lint.findings import Finding, quoted
from workbench.tuning.lint.subject import Subject

_OPENS_FENCE = re.compile(r"^```+[\w+#.-]*\r?\n\Z", re.MULTILINE)


def prefix_whitespace(subject: Subject) -> Iterator[Finding]:
    text = subject.prompt.prefix_text
    if not text[-1:].isspace() or _OPENS_FENCE.search(text):
        return
    last = subject.prompt.prefix[-1]
    source = subject.source_of(last.block) or ""
    message = tr("The prefix ends in whitespace. Some providers refuse that, and models go on badly from it.")
    if source[-1:].isspace():
        fix = subject.text_fix(tr("Trim it"), last.block, str.rstrip, automatic=True)
        location = subject.locate_characters(last.block, len(source.rstrip()), len(source))
        yield Finding("prefix-whitespace", message, location, fix=fix)
    else:
        yield Finding("prefix-whitespace", message, subject.locate(last.block, line=last.line))


def stops_in_prefix(subject: Subject) -> Iterator[Finding]:
    prefix, text = subject.prompt.prefix, subject.prompt.prefix_text
    for stop in subject.stops:
        if stop not in text or (stop.strip() == "```" and not _is_emulated(subject, stop)):
            continue  # to open a fence and stop at its end is sound where the model goes on from the prefix
        span = next((each for each in prefix if stop in each.text), prefix[0])
        location = subject.locate_span(span, stop, max(span.text.find(stop), 0))
        message = tr(
            "The prefix holds the stop text {stop}. A model that has to write the prefix itself is cut off there.",
            stop=quoted(stop),
        )
        fix = subject.fix(tr("Remove the stop text"), partial(_without_stop, stop=stop))
        is_shared = stop in (subject.project.params.stop or ())
        yield Finding("stop-in-prefix", message, location, fix=fix if is_shared else None)


def _is_emulated(subject: Subject, stop: str) -> bool:
    calls = (subject.call(entry, {}) for entry in subject.columns)
    return any(
        call and call.prefix_mode == "emulated" and stop in (call.composition.params.stop or ()) for call in calls
    )


def _without_stop(project: Project, stop: str) -> Project:
    rest = [each for each in project.params.stop or () if each != stop]
    return edits.update(project, params=edits.with_param(project.params, "stop", rest or None))
