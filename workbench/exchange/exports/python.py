"""A Python module. Plain variables become f-strings, and a template with logic is left to Jinja2."""

import keyword
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import nodes
from jinja2.defaults import DEFAULT_NAMESPACE

from workbench.core.i18n import tr
from workbench.exchange.exports.literals import PYTHON, Piece, in_lines
from workbench.exchange.exports.logic import InexpressibleError, Nodes, Template, loadings_in, names_in, trees_of
from workbench.exchange.exports.modules import ModuleWriter
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.program import Header, with_code
from workbench.exchange.exports.registry import is_taken_by_python
from workbench.exchange.exports.result import Export
from workbench.exchange.signature import Variable
from workbench.rendering.sandbox.environment import return_stand_in

_TYPES = {
    "text": "str",
    "flag": "bool",
    "whole": "int",
    "number": "float",
    "list": "list[Any]",
    "object": "dict[str, Any]",
    "history": "list[dict[str, Any]]",
    "data": "Any",
    "null": "None",
}
# Each with what shows that the module needs it.
_IMPORTS = {
    "import base64": "pictures_folder",
    "import functools": "jinja",
    "import hashlib": "fit_call_ids",
    "import json": "",
    "import math": "mark_for_cache",
    "import os": "secret_variables",
    "import re": "fit_call_ids mark_for_cache",
    "import time": "",
    "import urllib.error": "",
    "import urllib.request": "",
    "from collections.abc import Iterator": "",
    "from copy import deepcopy": "",
    "from http.client import HTTPException, HTTPResponse": "",
    "from pathlib import Path": "pictures_folder",
    "from typing import Any": "",
    "from urllib.parse import quote": "token_url",
}
_SHORT_DEFAULT = 40


def write(outline: Outline) -> Export:
    if is_taken_by_python(outline.stem):
        note = tr("Python itself uses the name “{name}”, so importing this file may fail. Choose another name.")
        outline.drop(note.format(name=outline.stem))
    return _Writer(outline).export()


class _Writer(ModuleWriter):
    language, folder, comment, starts_message = PYTHON, "python", "#", "new=True"

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self._locals = _local_names([each.name for each in outline.variables])
        self._prompt = next(
            name for name in ("prompt" + "_" * n for n in range(99)) if name not in self._locals.values()
        )
        self._printed: dict[str, None] = {}  # in an f-string, where None would go unnoticed
        self._logic: list[Template] = []
        self._constants: list[tuple[str, str]] = []

    def variable(self, name: str) -> str:
        return self._locals[name]

    def step(self, method: str, arguments: Sequence[str]) -> str:
        return "    " + PYTHON.listed(f"{self._prompt}.{method}(", arguments, ")", 4, 4)

    def picture_name(self, number: int) -> str:
        return f"_PICTURE_{number}"

    def test_names(self) -> tuple[str, str]:
        return f"test_{re.sub(r'[^0-9A-Za-z_]', '_', self.outline.stem)}.py", self.outline.order.file_name

    def expression(self, template: Template) -> str:
        return self.outline.written(template, lambda found: self._expression(template, found))

    def _expression(self, template: Template, found: Nodes) -> str:
        read = dict.fromkeys(name.name for name in names_in(found) if name.name in self._locals)
        if all(isinstance(n, nodes.TemplateData) or (isinstance(n, nodes.Name) and n.name in read) for n in found):
            self._printed |= read
            pieces = [(self._locals[n.name], True) if isinstance(n, nodes.Name) else (n.data, False) for n in found]  # type: ignore[attr-defined]
            return _text(pieces, 8)
        if template.engine == "fstring":
            self._printed |= read
            return f"({_text([(template.source, False)], 8)}).format_map({self._by_name(list(read))})"
        within = loadings_in(trees_of(template.fragments.values()))
        for loading in loadings_in(found):
            if not all(isinstance(getattr(each, "template", None), nodes.Const) for each in (loading, *within)):
                raise InexpressibleError(loading)
        self._logic.append(template)
        names = list(self._locals if template.fragments else read)
        return PYTHON.listed("_render(", [_text([(template.source, False)], 12), self._by_name(names, 12)], ")", 8, 8)

    def _by_name(self, names: Sequence[str], margin: int = 8) -> str:
        return PYTHON.listed(
            "{", [f"{PYTHON.text(name)}: {self._locals[name]}" for name in names], "}", margin + 7, margin
        )

    def filling(self) -> dict[str, Any]:
        program, steps = self.program, list(self.steps())
        check = [f"    _check({self._by_name(list(self._printed), 4)})"] * bool(self._printed)
        adapting = ["    # What this model needs", *(f"    _{name}({self._prompt})" for name in program.adaptations)]
        steps = [*check, f"    {self._prompt} = _Prompt()", *steps, *adapting * bool(program.adaptations)]
        facts = {name for name in ("pictures_folder", "secret_variables", "token_url") if getattr(program, name)}
        facts |= {*program.adaptations, *["jinja"] * bool(self._logic)}
        halves = {half: f'quote({_secret(names)}, safe="")' for half, names in program.halves.items()}
        return {
            **self._signatures(),
            "imports": [line for line, signs in _IMPORTS.items() if not signs or facts.intersection(signs.split())],
            "steps": [*steps, f"    return {self._prompt}"],
            "constants": self._constants,
            "pictures": [(name, "(\n    " + "\n    ".join(lines) + "\n)") for name, lines in self.pictures],
            "checks_values": bool(check),
            "jinja": self._jinja() if self._logic else None,
            "headers": PYTHON.listed("{", list(map(_header, program.headers)), "}", 14, 4),
            "optional_key": program.optional_key,
            "token_url": with_code(program.token_url, halves, PYTHON.text),
            "signed_url": with_code(program.signed_url, {"url": "URL", "token": "_token()"}, PYTHON.text),
        }

    def _jinja(self) -> dict[str, Any]:
        fragments = {name: text for each in self._logic for name, text in each.fragments.items()}
        sources = "".join([*(each.source for each in self._logic), *fragments.values()])
        return {
            "fragments": fragments,
            "has_returns": "\r" in sources,
            "reads_json": "fromjson" in sources,
            "stand_in": return_stand_in(sources),
            "shadowed": [name for name in self._locals if name in DEFAULT_NAMESPACE],
        }

    def _signatures(self) -> dict[str, Any]:
        variables = sorted(self.outline.variables, key=lambda each: not each.required)
        typed = [f"{self._locals[each.name]}: {self._type(each)}" for each in variables]
        defaults = {each.name: self._default(each) for each in variables if not each.required}
        shared = {"parameters": PYTHON.listed("", typed, "", 25)}
        if any(name != local for name, local in self._locals.items()):
            by_name = {
                "defaults": PYTHON.listed(
                    "{", [f"{PYTHON.text(n)}: {code}" for n, code in defaults.items()], "}", 31, 4
                ),
                "names": PYTHON.value([each.name for each in variables], 12, 4),
            }
            return shared | {"signature": "**variables: Any", "arguments": "*_in_order(variables)", "by_name": by_name}
        public = [
            text + ("" if each.required else f" = {defaults[each.name]}")
            for each, text in zip(variables, typed, strict=True)
        ]
        return shared | {
            "signature": PYTHON.listed("", ["*", *public] if public else [], "", 32),
            "arguments": PYTHON.listed("", [each.name for each in variables], "", 30, 4),
            "by_name": None,
        }

    def _type(self, variable: Variable) -> str:
        return " | ".join(_TYPES[kind] for kind in self.kinds(variable))

    def _default(self, variable: Variable) -> str:
        value, name = variable.default, f"_DEFAULT_{self._locals[variable.name].upper()}"
        if not isinstance(value, list | dict) and len(code := PYTHON.value(value)) <= _SHORT_DEFAULT:
            return code
        while any(known.partition(":")[0] == name for known, _ in self._constants):
            name += "_"
        if isinstance(value, str):
            self._constants.append((name, f"(\n    {_text([(value, False)], 4)}\n)"))
        else:
            self._constants.append(
                (declared := f"{name}: {self._type(variable)}", PYTHON.value(value, len(declared) + 3))
            )
        return name


def _local_names(names: Sequence[str]) -> dict[str, str]:
    """The module's own names start with an underscore, so no variable's does."""
    found: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        is_usable = name.isidentifier() and name[0] != "_" and unicodedata.normalize("NFKC", name) == name
        local = name if is_usable else f"value_{number}"
        while keyword.iskeyword(local) or local in found.values() or (local != name and local in names):
            local += "_"
        found[name] = local
    return found


def _text(pieces: Sequence[Piece], margin: int) -> str:
    return ("\n" + " " * margin).join(_lines(pieces))


def _lines(pieces: Sequence[Piece]) -> Iterator[str]:
    for line in in_lines(pieces):
        if any(is_code for _, is_code in line):
            doubled = str.maketrans({"{": "{{", "}": "}}"})
            inside = (f"{{{text}}}" if is_code else PYTHON.escaped(text).translate(doubled) for text, is_code in line)
            yield f'f"{"".join(inside)}"'
        else:
            yield PYTHON.text("".join(text for text, _ in line))


def _secret(names: Sequence[str]) -> str:
    return f"_secret({', '.join(map(PYTHON.text, names))})"


def _header(header: Header) -> str:
    value = [*[PYTHON.text(header.text)] * bool(header.text), *[_secret(header.variables)] * bool(header.variables)]
    return f"{PYTHON.text(header.name)}: {' + '.join(value)}"
