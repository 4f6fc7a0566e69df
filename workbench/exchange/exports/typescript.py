"""A TypeScript module, which Node.js can run as it is."""

import re
from collections.abc import Sequence
from typing import Any

from workbench.core.i18n import tr
from workbench.core.phrases import quoted_names
from workbench.exchange.exports.literals import TYPESCRIPT
from workbench.exchange.exports.logic import Template
from workbench.exchange.exports.modules import ModuleWriter
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.program import Header, with_code
from workbench.exchange.exports.result import Export
from workbench.exchange.exports.typescript_logic import Translator, member, text_of
from workbench.exchange.signature import Variable

_TYPES = {
    "text": "string",
    "flag": "boolean",
    "whole": "number",
    "number": "number",
    "list": "unknown[]",
    "object": "Record<string, unknown>",
    "history": "Turn[]",
    "data": "unknown",
    "null": "null",
}
_EXACT_UP_TO = 2**53
_INHERITED = ("constructor", "toString", "valueOf")  # every object has them


def write(outline: Outline) -> Export:
    return _Writer(outline).export()


class _Writer(ModuleWriter):
    language, folder, comment, starts_message = TYPESCRIPT, "typescript", "//", "{ isNew: true }"

    def __init__(self, outline: Outline) -> None:
        super().__init__(outline)
        self._kinds = {each.name: self.kinds(each) for each in outline.variables}
        self._translator = Translator(self._kinds)

    def variable(self, name: str) -> str:
        return member("v", name)

    def step(self, method: str, arguments: Sequence[str]) -> str:
        return "  " + TYPESCRIPT.listed(f"prompt.{_camel(method)}(", arguments, ");", 2, 2)

    def picture_name(self, number: int) -> str:
        return f"PICTURE_{number}"

    def test_names(self) -> tuple[str, str]:
        name = self.outline.order.file_name
        return f"{self.outline.stem}.test{name.removeprefix(self.outline.stem)}", f"./{name}"

    def expression(self, template: Template) -> str:
        return self.outline.written(template, self._translator.translate)

    def filling(self) -> dict[str, Any]:
        steps = list(self.steps())
        program, variables = self.program, self.outline.variables  # without those that were just frozen
        self._note_inexact_values()
        required = [each.name for each in variables if each.required and "null" not in self._kinds[each.name]]
        names = [TYPESCRIPT.value(each, 4, 4) for each in ([each.name for each in variables], required)]
        values = TYPESCRIPT.listed("{", list(map(self._value, variables)), "}", 12, 2)
        opening = ["  " + TYPESCRIPT.listed("check(", ["given", *names], ");", 2, 2)]
        if any(each.name in _INHERITED for each in variables):
            opening.insert(0, "  given = Object.assign(Object.create(null), given);")
        opening += [f"  const v = {values};"] * bool(variables) + ["  const prompt = new Prompt();"]
        adapting = ["  // What this model needs", *(f"  {_camel(name)}(prompt);" for name in program.adaptations)]
        halves = {half: f"encodeURIComponent({_secret(names)})" for half, names in program.halves.items()}
        return {
            "members": list(map(self._member, variables)),
            "has_required": any(each.required for each in variables),
            "steps": [*opening, *steps, *adapting * bool(program.adaptations), "  return prompt;"],
            "helpers": self._translator.helpers,
            "pictures": [(name, "[\n  " + ",\n  ".join(lines) + ',\n].join("")') for name, lines in self.pictures],
            "headers": TYPESCRIPT.listed("{", list(map(_header, program.headers)), "}", 42, 2),
            "optional_key": program.optional_key,
            "token_url": with_code(program.token_url, halves, TYPESCRIPT.text),
            "signed_url": with_code(
                program.signed_url, {"url": "ADDRESS", "token": "(await token())"}, TYPESCRIPT.text
            ),
        }

    def _member(self, variable: Variable) -> str:
        types = " | ".join(_TYPES[kind] for kind in self._kinds[variable.name])
        return f"{TYPESCRIPT.key(variable.name)}{'' if variable.required else '?'}: {types};"

    def _value(self, variable: Variable) -> str:
        start, default = f"{TYPESCRIPT.key(variable.name)}: {member('given', variable.name)}", variable.default
        if default is None:
            return start + (" ?? undefined" if "null" in self._kinds[variable.name] else "")
        if isinstance(default, str):
            return f"{start} ?? {text_of([(default, False)], 6)}"
        cast = " as Turn[]" if variable.name in self.outline.histories else ""
        code = TYPESCRIPT.value(default, len(start) + 8, 4)
        return f"{start} ?? " + (f"({code}{cast})" if cast else code)

    def _note_inexact_values(self) -> None:
        rows = [{each.name: each.sample for each in self.outline.variables}, *self._case_values]
        if names := dict.fromkeys(name for row in rows for name, value in row.items() if _is_inexact(value)):
            note = tr(
                "JavaScript writes 2.0 as 2, rounds huge numbers and sorts numeric keys, which may change {names}."
            )
            self.outline.drop(note.format(names=quoted_names(names)))


def _is_inexact(value: Any) -> bool:
    if isinstance(value, dict):
        return any(key.isdecimal() or _is_inexact(each) for key, each in value.items())
    if isinstance(value, list):
        return any(map(_is_inexact, value))
    return value.is_integer() if isinstance(value, float) else isinstance(value, int) and abs(value) > _EXACT_UP_TO


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)


def _secret(names: Sequence[str]) -> str:
    return f"secret({', '.join(map(TYPESCRIPT.text, names))})"


def _header(header: Header) -> str:
    value = [*[TYPESCRIPT.text(header.text)] * bool(header.text), *[_secret(header.variables)] * bool(header.variables)]
    return f"{TYPESCRIPT.key(header.name)}: {' + '.join(value)}"
