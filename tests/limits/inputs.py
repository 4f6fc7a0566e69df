"""Inputs at and beyond the limits. Each is a function, so that none is made before its test runs."""

import json
from pathlib import Path

import pytest

from tests.support.effort import IS_THOROUGH

MB = 2**20
thorough = pytest.mark.skipif(not IS_THOROUGH, reason="takes seconds; set WORKBENCH_THOROUGH")


def row(name, *values, slow=False):
    return pytest.param(*values, id=name, marks=[thorough] if slow else [])


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def listed(item, count):
    return "[" + f"{item}," * (count - 1) + item + "]"


def nested(depth):
    return "[" * depth + "]" * depth


def project(**fields):
    """A field is its value, or JSON text. No server answers at its model's address, and none is asked."""
    fields = {"format": 1, "layers": {}, "models": ["ollama/tiny"], **fields}
    members = (f'"{name}": {each if isinstance(each, str) else json.dumps(each)}' for name, each in fields.items())
    return "{" + ", ".join(members) + "}"
