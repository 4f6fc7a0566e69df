"""YAML that people can read, and that parsers of versions 1.1 and 1.2 read alike."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d](?:[^\s:#]|:(?=\S)| (?=[^\s#]))*", re.I)
_FENCE = re.compile(r"-(?=--)|\+(?=\+\+)")


def yaml_text(data: Mapping[str, Any], *, hides_fences: bool = False) -> str:
    """`hides_fences` is for a reader that ends the front matter at any `---` or `+++`, even within a line."""
    return "".join(f"{line}\n" for line in _lines(data, hides_fences))


def with_front_matter(front: Mapping[str, Any], body: str, *, hides_fences: bool = False) -> str:
    if half := re.search("[\ud800-\udfff]", body):
        cause = tr("A text holds half of a character ({code}), which this format cannot write. Remove it.")
        raise InputError(cause.format(code=ascii(half[0]).strip("'")))
    return f"---\n{yaml_text(front, hides_fences=hides_fences)}---\n{body}"


def _lines(value: Any, hides_fences: bool) -> Iterator[str]:
    if isinstance(value, Mapping):
        entries = [(_scalar(str(key), hides_fences) + ":", item) for key, item in value.items()]
    else:
        entries = [("-", item) for item in value]
    for head, item in entries:
        if isinstance(item, Mapping | list | tuple) and item:
            rest = list(_lines(item, hides_fences))
            yield f"- {rest.pop(0)}" if head == "-" else head
        elif isinstance(item, str) and _fits_a_block(item, hides_fences):
            rest = item.removesuffix("\n").split("\n")
            yield f"{head} |{'2' * item[0].isspace()}{'' if item[-1] == chr(10) else '-'}"
        else:
            rest = []
            yield f"{head} {_scalar(item, hides_fences)}"
        yield from (f"  {line}" if line else "" for line in rest)


def _fits_a_block(text: str, hides_fences: bool) -> bool:
    # Parsers disagree about blank lines at a block's end.
    last_line = text.removesuffix("\n").rpartition("\n")[2]
    return "\n" in text.strip() and bool(last_line.strip()) and not _needs_escapes(text, hides_fences)


def _needs_escapes(text: str, hides_fences: bool) -> bool:
    return bool(_UNPRINTABLE.search(text) or (hides_fences and _FENCE.search(text)))


def _scalar(value: Any, hides_fences: bool) -> str:
    if isinstance(value, float):  # version 1.1 takes 1e-05 for a text
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    if not isinstance(value, str):
        return json.dumps(value)
    if not _needs_escapes(value, hides_fences):
        if _PLAIN.fullmatch(value):
            return value
        if value.isprintable() and ('"' in value or "\\" in value):
            return "'" + value.replace("'", "''") + "'"
    text = _UNPRINTABLE.sub(_escape, json.dumps(value, ensure_ascii=False))
    return _FENCE.sub(_escape, text) if hides_fences else text


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
