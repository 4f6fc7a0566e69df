"""The fragments that a Jinja2 template names, found without parsing it."""

import re

_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+(["'])(.+?)\1""")


def included_names(template: str) -> list[str]:
    return [found[2] for found in _INCLUDE.finditer(template)]


def with_included_from(folder: str, template: str) -> str:
    return _INCLUDE.sub(
        lambda found: f"{found[0][: found.start(2) - found.start()]}{folder}/{found[2]}{found[1]}", template
    )
