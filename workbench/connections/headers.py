"""A connection's extra headers. Errors never quote what was typed, as any part of it may be a secret."""

import re
from collections.abc import Mapping

from workbench.core.errors import InputError
from workbench.core.i18n import tr

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VARIABLE = re.compile(r"\$([A-Z_][A-Z0-9_]*)|\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_RESERVED = ("connection", "content-length", "transfer-encoding", "proxy-authorization")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(tr("A header's name is made of letters, digits and dashes, such as X-Team."))
    if name.lower() in _RESERVED:
        raise InputError(tr("The header {name} is set by the workbench and cannot be replaced.", name=name))


def usable_value(name: str, value: str) -> str:
    value = value.strip()
    if not value:
        raise InputError(tr("The header {name} needs a value.", name=name))
    if not (value.isascii() and value.isprintable()):
        raise InputError(tr("The value of the header {name} must be one line of ASCII characters.", name=name))
    return value


def parse_header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not colon:
        raise InputError(tr("Write a header as NAME:VALUE."))
    check_name(name.strip())
    return name.strip(), usable_value(name.strip(), value)


def parse_headers(lines: str) -> dict[str, str]:
    return dict(parse_header(line) for line in lines.split("\n") if line)


def format_headers(headers: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in headers.items())


def variable_in(value: str) -> str | None:
    """The environment variable that a whole value names, as `$NAME` or `${NAME}`."""
    found = _VARIABLE.fullmatch(value)
    return (found[1] or found[2]) if found else None
