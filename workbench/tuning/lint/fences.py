"""Code fences that never end."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.core.i18n import tr
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import BLANK
from workbench.tuning.lint.written import Written, closing_fix

_MARK = re.compile(r"`{3,}|~{3,}")
_LINE_WITH_MARK = re.compile(r"^.*(?:```|~~~).*", re.MULTILINE)
_LANGUAGE = re.compile(rf"[A-Za-z0-9_+#.{BLANK}-]*")


class Fence(NamedTuple):
    mark: str
    start: int
    line: str
    is_sure: bool  # in the middle of a line, it may only be spoken of


def fences_in(text: str) -> tuple[list[tuple[int, int]], list[Fence]]:
    """The ranges of the closed ones, and those that stay open."""
    closed, stack = [], list[Fence]()
    for line in _LINE_WITH_MARK.finditer(text):
        marks = list(_MARK.finditer(line[0]))
        if len(marks) % 2 == 0:
            continue
        mark, before, after = marks[-1][0], line[0][: marks[-1].start()].strip(), line[0][marks[-1].end() :].strip()
        if stack and (mark[0] != stack[-1].mark[0] or len(mark) < len(stack[-1].mark)):
            continue
        names_language = bool(after.strip(".") and _LANGUAGE.fullmatch(after))
        if stack and not names_language:
            closed.append((stack.pop().start, line.end()))
        elif names_language or (mark[0] == "`" and not after and (not before or before.endswith((":", "：")))):
            while stack and not stack[-1].is_sure:
                stack.pop()
            stack.append(Fence(mark, line.start() + marks[-1].start(), mark + after, not before))
        elif mark[0] == "`" and not before:  # a language with options, or a sentence about fences
            stack.append(Fence(mark, line.start() + marks[-1].start(), mark + after, is_sure=False))
    return closed, [fence for fence in stack if fence.is_sure]


def unclosed_fences(subject: Subject) -> Iterator[Finding]:
    for message in subject.prompt.messages:
        written = Written(subject, message.spans())
        for fence in fences_in(written.text)[1][:1]:
            # With nothing after it, it is for the model to go on with.
            if written.text[fence.start :].partition("\n")[2].strip():
                location = written.locate(fence.start, fence.line.partition(BLANK)[0])
                fix = None if BLANK in fence.line else closing_fix(subject, location, tr("Close it"), fence.mark)
                text = tr("This code fence is never closed, so all that follows reads as code.")
                yield Finding("unclosed-fence", text, location, fix=fix)
