"""What the Python and the TypeScript export share: the order of a module's steps, its types and its test."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, ClassVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.layers import Layer
from workbench.core.resources import resource_path
from workbench.exchange.exports.calling import case_calls, with_todays_examples
from workbench.exchange.exports.literals import Language
from workbench.exchange.exports.logic import Template
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.parts import Example, History, Part, Picture, Words
from workbench.exchange.exports.program import Program, is_stable
from workbench.exchange.exports.result import Export
from workbench.exchange.signature import Variable
from workbench.project.schema import MAIN_VARIANT
from workbench.rendering.render import DESK, NO_DESK

_KINDS = {bool: "flag", int: "whole", float: "number", str: "text", list: "list", dict: "object", type(None): "null"}
_PICTURE_LINE = 100


class ModuleWriter(ABC):
    language: ClassVar[Language]
    folder: ClassVar[str]  # of its templates
    comment: ClassVar[str]
    starts_message: ClassVar[str]

    def __init__(self, outline: Outline) -> None:
        self.outline, self.program = outline, Program(outline)
        self.pictures: list[tuple[str, list[str]]] = []  # a constant's name, and its lines
        self._case_values = list(outline.case_values())

    @abstractmethod
    def expression(self, template: Template) -> str:
        """Its text, as an argument of a step."""

    @abstractmethod
    def variable(self, name: str) -> str: ...

    @abstractmethod
    def step(self, method: str, arguments: Sequence[str]) -> str:
        """A line that calls a method of the prompt."""

    @abstractmethod
    def picture_name(self, number: int) -> str: ...

    @abstractmethod
    def filling(self) -> dict[str, Any]:
        """What the module's template needs, besides the program."""

    @abstractmethod
    def test_names(self) -> tuple[str, str]:
        """The test's file, and how it names the module."""

    def export(self) -> Export:
        outline = self.outline
        text = self._filled("module.jinja", title=self._title(), model=_one_line(outline.model), **self.filling())
        beside = {
            outline.copy_name(part.image.source.text): part.image.data
            for part in outline.parts
            if isinstance(part, Picture) and part.image and not part.path.is_literal
        }
        if self.program.pictures_folder:
            outline.drop(tr("Put the pictures that the prompt may name into {folder}.", folder=outline.files_folder))
        if outline.tools and not outline.project.agent:
            outline.drop(tr("“complete” gives only text. For tool calls, send the body that “request” gives."))
        for each in (each for each in outline.variables if each.default):
            if each.name in outline.histories or (each.name == DESK and each.default != NO_DESK):
                outline.drop(tr("“{name}” defaults to the project's sample, so pass your own.", name=each.name))
        if not outline.order.with_test:
            return Export(text, beside)
        return Export(text, beside | self._test(), test=self.test_names()[0])

    def kinds(self, variable: Variable) -> list[str]:
        """Of the values that the project and its cases have for it."""
        values = [variable.sample, *(case[variable.name] for case in self._case_values if variable.name in case)]
        values = values[1:] if variable.required and variable.sample is None else values
        found = dict.fromkeys(_KINDS[type(value)] for value in values)
        nullable = ["null"] * ("null" in found)
        if variable.name in self.outline.histories:
            return ["history", *nullable]
        known = [kind for kind in found if kind != "null" and not (kind == "whole" and "number" in found)]
        return [*(known or ["text" if variable.use == "text" else "data"]), *nullable]

    def steps(self) -> Iterator[str]:
        margin, is_settled = " " * self.language.step, not self.program.cache_marks
        for layer, parts in groupby(self.outline.parts, lambda part: part.layer):
            listed = list(parts)
            if not (is_settled or is_stable(listed[0])):
                is_settled = True
                yield self.step("stable_so_far", [])
            yield f"{margin}{self.comment} {_heading(layer)}"
            yield from map(self._step, listed)
        yield from [] if is_settled else [self.step("stable_so_far", [])]
        yield from [f"{margin}{self.comment} {_heading('prefix')}"] * bool(self.outline.prefix)
        yield from (self.step("begin_answer", [self.expression(template)]) for template in self.outline.prefix)

    def _step(self, part: Part) -> str:
        labels = (
            [self.language.value(part.labels)] if self.program.is_raw and isinstance(part, Example | History) else []
        )
        match part:
            case Words():
                own = [self.starts_message] * part.starts_message
                return self.step("say", [self.language.text(part.role), self.expression(part.template), *own])
            case Example():
                return self.step("example", [self.expression(part.input), self.expression(part.output), *labels])
            case History():
                return self.step("history", [self.variable(part.name), *labels])
            case Picture() if part.image and part.path.is_literal:
                url, name = part.image.data_url, self.picture_name(len(self.pictures) + 1)
                self.pictures.append(
                    (name, [f'"{url[at : at + _PICTURE_LINE]}"' for at in range(0, len(url), _PICTURE_LINE)])
                )
                return self.step("picture", [name])
        return self.step("picture_file", [self.expression(part.path)])

    def _test(self) -> dict[str, bytes]:
        recorded, pictures, copy_name = [], dict[str, bytes](), self.outline.copy_name
        named = {
            part.path.place.block
            for part in self.outline.parts
            if isinstance(part, Picture) and not part.path.is_literal
        }
        for values, call in case_calls(self.outline, with_todays_examples(self.outline)):
            recorded.append(format_json({"variables": values, "request": call.request.body}, None))
            images = (image for message in call.prompt.messages for image in message.images)
            pictures |= {copy_name(each.source.text): each.data for each in images if each.source.block in named}
        (test, module), data = self.test_names(), f"{self.outline.stem}.recorded.json"
        return {
            test: self._filled("test.jinja", module=module, recorded=data).encode(),
            data: ("[\n" + ",\n".join(recorded) + "\n]\n").encode(),
            **pictures,
        }

    def _title(self) -> str:
        project, variant = self.outline.project, self.outline.order.entry.variant_name
        details = ", ".join(filter(None, [variant if variant != MAIN_VARIANT else "", project.locale]))
        return _one_line((project.name or "A prompt") + (f" ({details})" if details else ""))

    def _filled(self, name: str, **values: Any) -> str:
        environment = Environment(
            loader=FileSystemLoader(resource_path("exports")),
            trim_blocks=True,
            keep_trailing_newline=True,
            undefined=StrictUndefined,
        )
        template = environment.get_template(f"{self.folder}/{name}")
        return template.render(p=self.program, code=self.language.value, fields=self._fields, **values)

    def _fields(self, fields: Mapping[str, Any]) -> str:
        return "".join(f", {self.language.key(name)}: {self.language.value(value)}" for name, value in fields.items())


def _heading(layer: Layer) -> str:
    """Not translated, as the same project must give the same bytes."""
    return layer.replace("_", " ").capitalize()


def _one_line(text: str) -> str:
    """Fit for a comment or a docstring."""
    visible = "".join(each if each.isprintable() else " " for each in text)
    return " ".join(re.sub(r'["\\]|coding(?=[:=])', " ", visible).split())
