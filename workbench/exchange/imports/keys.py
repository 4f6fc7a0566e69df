"""Keeps keys out of an imported project, and out of what is said about it."""

import re
from collections.abc import Collection
from typing import Any

from workbench.core.secrets import MASK, masked

_SECRET_NAME = re.compile(
    r"(?:^|[-_ ])(?:key|token|auth)$|api[-_ ]?key|apitoken|accesstoken|secret|password|authorization|credential|cookie",
    re.IGNORECASE,
)
# The shapes that vendors give their keys. A digit tells one from words with hyphens.
_KEY = re.compile(
    r"(?<![A-Za-z0-9_-])"
    r"(?:sk-|gsk_|xai-|hf_|gh[pousr]_|github_pat_|AIza|pplx-|nvapi-|bce-v3/)(?=[\w/-]{0,200}\d)[\w/-]{20,}",
    re.ASCII,
)
# Any other key is told by its label. A bare `key` labels too much else, except in an address.
_LABEL = r"(?:api[-_ ]?(?:key|token)|(?:access|auth)[-_]?token|secret[-_]?key|authorization|(?-i:[A-Z]_(?:KEY|TOKEN)))"
_ANY_KEY = r"(?=[\w.+/-]{0,200}\d)([\w+/-][\w.+/-]{18,}[\w+/-]=*)"
_LABELLED = re.compile(rf"""(?:{_LABEL}[\\"'\]]*\s?[:=]|\bBearer |[?&]key=)[\\"' ]*{_ANY_KEY}""", re.I | re.ASCII)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and "cache" not in name.lower()


def could_be_key(text: str) -> bool:
    """A reference to the environment cannot, and neither can a word that a prompt may well hold."""
    return not re.match(r"[$%{<]|[A-Z_]+\Z|[A-Za-z]{,19}\Z", text)


def without_keys(value: Any, known: Collection[str]) -> Any:
    if isinstance(value, str):
        return _KEY.sub(MASK, masked(value, known))
    if isinstance(value, list | tuple):
        return [without_keys(item, known) for item in value]
    if isinstance(value, dict):
        return {without_keys(name, known): without_keys(item, known) for name, item in value.items()}
    return value


def labelled_keys(value: Any, name: str = "") -> list[str]:
    """The keys that stand in a prompt's own texts and values, as in `api_key="…"`."""
    if isinstance(value, dict):
        return [key for label, item in value.items() for key in labelled_keys(item, label)]
    if isinstance(value, list):
        return [key for item in value for key in labelled_keys(item)]
    return _LABELLED.findall(f"{name}: {value}") if isinstance(value, str) else []


def secrets_in(value: Any, name: str = "") -> list[str]:
    """The texts that a piece of configuration holds under names such as `api_key`, without a word such as Bearer."""
    if isinstance(value, dict):
        return [secret for key, item in value.items() for secret in secrets_in(item, key)]
    if isinstance(value, list):
        return [secret for item in value for secret in secrets_in(item, name)]
    return value.split()[-1:] if isinstance(value, str) and is_secret_name(name) else []
