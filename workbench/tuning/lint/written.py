"""The rendered text that the author wrote, without the values: their tags and fences are data."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from workbench.core.messages import Span
from workbench.rendering.prompt import SEPARATOR
from workbench.tuning.lint.findings import Fix, Location
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import BLANK, literal_only

BLOCK_END = "\f"  # on a line of its own between two blocks or messages


class Written:
    def __init__(self, subject: Subject, spans: Iterable[Span]) -> None:
        self._subject, self._spans = subject, list(spans)
        own = {block.key for block, _ in subject.texts()}
        texts = [_text_of(span, own) for span in self._spans]
        self.text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]

    def locate(self, at: int, sought: str) -> Location:
        index = bisect_right(self._starts, at) - 1
        return self._subject.locate_span(self._spans[index], sought, at - self._starts[index])


def _text_of(span: Span, text_blocks: set[str]) -> str:
    if span.kind == "added" and span.text == SEPARATOR:
        return f"\n{BLOCK_END}\n"
    return span.text if span.block in text_blocks and span.kind == "literal" else BLANK


def closing_fix(subject: Subject, opener: Location, label: str, closer: str) -> Fix | None:
    """Closes after the value that comes next, or else at the block's end. Logic could make either wrong."""
    source = subject.source_of(opener.block)
    if source is None or opener.block is None or opener.characters is None or "{%" in source:
        return None
    start = opener.characters[1]
    rest = literal_only("jinja2", source)[start:]
    gap = rest[: len(rest) - len(rest.lstrip())]
    value = len(rest) - len(gap) - len(rest.lstrip().lstrip(BLANK))
    end = start + len(gap) + value if value else len(source.rstrip())
    line_break = "\r\n" if "\r\n" in source else "\n"
    if value and "\n" not in gap:
        line_break = ""
    elif value:
        end += len(source[end:].partition("\n")[0].rstrip())
    return subject.replacement(label, opener.block, source[:end] + line_break + closer + source[end:])
