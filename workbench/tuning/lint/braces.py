"""`{name}` in a Jinja2 block, which is sent as it is."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from workbench.cases.coverage import expected_column
from workbench.core.i18n import tr
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.syntax import literal_only

# Not a shell's ${name}, a route's /{name}, or LaTeX's \frac{a}{b} and x^{n}.
_FIELD = re.compile(r"(?<![A-Za-z0-9_$\\/^}{])\{ ?([^\W\d]\w*)((?:\.\w+|\[\d+\])*) ?\}")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_MOST_NAMES = 500  # in one block


def single_braces(subject: Subject) -> Iterator[Finding]:
    read = subject.prompt.variables
    # “Answer as {label}” describes the answer. To fill it in would give the answer away.
    answers = {*subject.usage.by_checks, *subject.cases.checked_words, expected_column(subject.cases.set, read)}
    known = {name for name in subject.names if name in read or name == "input" or name not in answers}
    for block, source in subject.texts():
        if block.engine != "jinja2":
            continue
        in_prose = _fields(source, with_code=False)
        for name, field in islice(_fields(source, with_code=True).items(), _MOST_NAMES):
            is_lost = name in known and name not in read
            field = in_prose.get(name, field)
            # “{ name }” and “{user.name}” are as often JavaScript, so they count only if the variable is lost.
            is_plain = name in in_prose and field[0] == f"{{{name}}}"
            looks_meant = is_plain and (name in known or not (read or name in answers or len(name) < 3))
            if not (is_lost or looks_meant):
                continue
            right = _as_jinja(field)
            message = tr("Jinja2 sends {wrong} as it is. A variable is written {right}.", wrong=field[0], right=right)
            change = partial(_doubled, wrong=field[0], with_code=name not in in_prose)
            fix = subject.text_fix(tr("Write {right}", right=right), block.key, change, automatic=is_lost and is_plain)
            location = subject.locate_characters(block.key, *field.span())
            yield Finding("single-braces", message, location, name, fix)


def _searched(source: str, *, with_code: bool) -> str:
    text = literal_only("jinja2", source)
    return text if with_code else _CODE.sub(lambda code: " " * len(code[0]), text)


def _fields(source: str, *, with_code: bool) -> dict[str, re.Match[str]]:
    """The first of each name, or its first plain one."""
    first: dict[str, re.Match[str]] = {}
    fields = _FIELD.finditer(_searched(source, with_code=with_code))
    for field in sorted(fields, key=lambda each: each[0] != f"{{{each[1]}}}"):
        first.setdefault(field[1], field)
    return first


def _as_jinja(field: re.Match[str]) -> str:
    return f"{{{{ {field[1]}{field[2]} }}}}"


def _doubled(source: str, wrong: str, with_code: bool) -> str:
    fields = {field.start(): field for field in _FIELD.finditer(_searched(source, with_code=with_code))}
    return re.sub(re.escape(wrong), lambda at: _as_jinja(fields[at.start()]) if at.start() in fields else wrong, source)
