"""Turns a passage of a block into a variable that holds it, so that what is sent stays the same."""

import re
from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.exchange.imports.draft import is_usable
from workbench.exchange.imports.template import Template, printing
from workbench.project import edits
from workbench.project.blocks import TextBlock
from workbench.project.schema import Project
from workbench.tuning.lint.syntax import literal_only

_DOUBLED_BRACE_OR_FIELD = re.compile(r"\{\{|\}\}|(?P<field>\{[^{}]*\})")
_MOST_WORDS_IN_A_NAME = 2


@dataclass(frozen=True, slots=True)
class Passage:
    block: TextBlock
    locale: str | None
    start: int
    end: int

    @classmethod
    def selected(cls, block: TextBlock, locale: str | None, start: int, end: int) -> "Passage":
        """Without the whitespace that a mouse takes along. Raises `InputError`."""
        text = block.text_for(locale)
        chosen = text[start:end]
        if not chosen.strip():
            raise InputError(tr("Select the text that is to become a variable."))
        passage = cls(block, locale, end - len(chosen.lstrip()), start + len(chosen.rstrip()))
        if not passage._is_plain_text():
            raise InputError(tr("The selection holds a tag of the template, or a part of one. Select only plain text."))
        return passage

    @property
    def value(self) -> str:
        written = self.block.text_for(self.locale)[self.start : self.end]
        return re.sub(r"([{}])\1", r"\1", written) if self.block.engine == "fstring" else written

    def likely_name(self, project: Project) -> str:
        if same := [name for name, value in project.variables.items() if value == self.value]:
            return same[0]
        words = re.findall(r"\w+", self.value.lower())
        if len(words) > _MOST_WORDS_IN_A_NAME:
            is_purpose = any(block.key == self.block.key for block in project.blocks("purpose"))
            stem = "input" if is_purpose else "text"
        else:
            stem = "_".join(words) if is_usable("_".join(words)) else "value"
        names = (f"{stem}_{number}" if number > 1 else stem for number in range(1, 10_000))
        return next(name for name in names if self._may_take(project, name))

    def as_variable(self, project: Project, name: str) -> Project:
        """Raises `InputError`."""
        if not is_usable(name):
            raise InputError(
                tr("“{name}” cannot be a variable. Use letters, digits and underscores, as in first_name.", name=name)
            )
        if not self._may_take(project, name):
            raise InputError(tr("“{name}” has another value already. Choose another name.", name=name))
        return edits.set_variable(edits.replace_block(project, self._block_with(name)), name, self.value)

    def _may_take(self, project: Project, name: str) -> bool:
        return name not in project.sources and project.variables.get(name) in (None, "", self.value)

    def _is_plain_text(self) -> bool:
        text, start, end = self.block.text_for(self.locale), self.start, self.end
        if self.block.engine != "fstring":
            return literal_only(self.block.engine, text)[start:end] == text[start:end]
        touched = (each for each in _DOUBLED_BRACE_OR_FIELD.finditer(text) if each.start() < end and each.end() > start)
        return all(not each["field"] and start <= each.start() and each.end() <= end for each in touched)

    def _block_with(self, name: str) -> TextBlock:
        block, text = self.block, self.block.text_for(self.locale)
        before, after = text[: self.start], text[self.end :]
        if block.engine == "fstring":
            return block.with_text(f"{before}{{{name}}}{after}", self.locale)
        if block.engine == "jinja2":
            brace = "{" * before.endswith("{")  # it would join the tag's own
            middle = Template.of(brace, printing(name)).source
            return block.with_text(before.removesuffix(brace) + middle + after, self.locale)
        translations = {locale: Template.of(each).source for locale, each in block.translations.items()}
        as_jinja = block.edited(engine="jinja2", text=Template.of(block.text).source, translations=translations)
        return as_jinja.with_text(Template.of(before, printing(name), after).source, self.locale)
