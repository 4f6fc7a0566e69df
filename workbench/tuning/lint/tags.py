"""Tags such as <document> that enclose a part of the prompt and lack their other half."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from workbench.core.i18n import tr
from workbench.core.messages import Span
from workbench.core.suggest import nearest
from workbench.rendering.prompt import join_spans
from workbench.tuning.lint.fences import fences_in
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import BLANK
from workbench.tuning.lint.written import BLOCK_END, Written, closing_fix

_TAG = re.compile(r"""<(/?)([^\W\d][\w.-]*)(?:\s+[\w:.-]+=(?:"[^"<\n]*"|'[^'<\n]*'|[^\s"'<>/]+))*\s*>""")
_NEEDS_NO_END = frozenset(("br", "hr", "img", "meta", "link", "p", "li", "s", "bos", "eos", "sep", "image"))
_NEAR = 200  # characters on each side that tell how a tag is used
_MOST_REPORTED = 10


class _Tag(NamedTuple):
    name: str
    match: re.Match[str]
    before: str
    after: str

    @property
    def starts_line(self) -> bool:
        return not self.before.rpartition("\n")[2].strip()

    @property
    def is_alone(self) -> bool:
        return self.starts_line and not self.after.partition("\n")[0].strip()

    @property
    def encloses(self) -> bool:
        """Unlike one that is spoken of, or that stands for a part of the answer, as in “Reply with:\\n<label>”."""
        if self.after.startswith(BLANK):
            return True
        following, preceding = self.after.lstrip(), self.before.rstrip()
        if not self.is_alone or not following or BLOCK_END in self.after.removesuffix(following):
            return False
        follows_a_line = self.before.removeprefix(preceding).count("\n") == 1
        is_in_a_form = preceding.endswith((":", "：")) or (follows_a_line and preceding.endswith(">"))
        return following.startswith(BLANK) or not is_in_a_form


def unclosed_tags(subject: Subject) -> Iterator[Finding]:
    texts: list[list[Span]] = [list(message.spans()) for message in subject.prompt.messages]
    written = Written(subject, join_spans([*texts, list(subject.prompt.prefix)]))
    open_tags, strays = _unpaired(written.text)
    stray_names = {tag.name for tag in strays}
    suspects = [tag for tag in open_tags if tag.encloses or (tag.is_alone and strays)]
    for tag in suspects[:_MOST_REPORTED]:
        closer, location = f"</{tag.match[2]}>", written.locate(tag.match.start(), tag.match[0])
        if location.layer == "prefix" or closer in subject.stops:
            continue  # the model closes it
        if other := nearest(tag.name, stray_names):
            strays = [each for each in strays if each.name != other]
            message = tr("<{name}> is closed as </{other}>, so where it ends is unclear.", name=tag.name, other=other)
            yield Finding("unclosed-tag", message, location)
        elif tag.encloses:
            message = tr("<{name}> is never closed, so all that follows seems part of it.", name=tag.match[2])
            fix = closing_fix(subject, location, tr("Add {end}", end=closer), closer)
            yield Finding("unclosed-tag", message, location, fix=fix)
    for tag in strays:
        location = written.locate(tag.match.start(), tag.match[0])
        if location.layer != "prefix":  # as </think> does, it may end what the chat template opened
            yield Finding("unclosed-tag", tr("</{name}> closes a tag that was never opened.", name=tag.name), location)


def _unpaired(text: str) -> tuple[list[_Tag], list[_Tag]]:
    """The opening tags that are left, and the closing ones."""
    opened, strays = defaultdict[str, list[_Tag]](list), dict[str, _Tag]()
    for tag in _tags(text):
        stack = opened[tag.name]
        if not tag.match[1]:
            stack.append(tag)
        elif not stack:
            is_used = tag.is_alone or tag.before.endswith(BLANK)
            if is_used and tag.name not in strays and len(strays) < _MOST_REPORTED:
                strays[tag.name] = tag
        elif tag.is_alone and not stack[-1].is_alone and len(stack) > 1:
            del stack[-2:]  # the later one was only a mention
        else:
            stack.pop()
    left = sorted((tag for stack in opened.values() for tag in stack), key=lambda tag: tag.match.start())
    return left, [tag for tag in strays.values() if not _is_spoken_of(text, tag)]


def _is_spoken_of(text: str, closer: _Tag) -> bool:
    """Its opening tag may be there in a form that we do not read, or be left to the model."""
    return f"<{closer.match[2]}" in text[: closer.match.start()] or closer.before.rstrip().endswith(":")


def _tags(text: str) -> Iterator[_Tag]:
    prose, at = [], 0
    for start, end in sorted(fences_in(text)[0]):
        prose += [(at, start)] if start > at else []
        at = max(at, end)
    for start, end in [*prose, (at, len(text))]:
        for match in _TAG.finditer(text, start, end):
            if (name := match[2].casefold()) not in _NEEDS_NO_END:
                before = text[max(0, match.start() - _NEAR) : match.start()]
                yield _Tag(name, match, before, text[match.end() : match.end() + _NEAR])
