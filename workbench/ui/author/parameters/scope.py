"""Whose parameters the panel edits: those of the variant in the editor, or one column's."""

from typing import Any

from workbench.core.errors import ProjectError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.params import Params
from workbench.project import edits
from workbench.project.overrides import override_for
from workbench.project.schema import MAIN_VARIANT, ModelEntry
from workbench.ui.projects.document import Document, Place

SCHEMA = "output_schema"  # it is set beside the parameters, but is no parameter of a column


class Scope:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.column_key: str | None = None

    @property
    def column(self) -> ModelEntry | None:
        return next((entry for entry in self.document.stored.columns() if entry.key == self.column_key), None)

    def value(self, name: str) -> Any:
        return (self.document.project.output_schema or None) if name == SCHEMA else getattr(self._effective(), name)

    def inherited(self, name: str) -> Any:
        if name == SCHEMA:
            return self.document.stored.output_schema
        return getattr(self._base(), name)

    def overrides(self, name: str) -> bool:
        is_base = self.column is None and self.document.variant == MAIN_VARIANT
        return not is_base and format_json(self.value(name)) != format_json(self.inherited(name))

    def store(self, name: str, value: Any, *, typing: bool = False) -> None:
        """None unsets it. Raises `ProjectError`."""
        project, column = self.document.project, self.column
        if name == SCHEMA:
            if not isinstance(value, dict | None):
                raise ProjectError(tr('A schema is an object, as in {"type": "object"}.'))
            project = edits.update(project, output_schema=value)
        else:
            params = edits.with_param(self._effective(), name, value)
            value = getattr(params, name)
            if column:
                project = edits.update_column(
                    project, column.key, params=override_for(params, base=self._base(), old=column.params)
                )
            else:
                project = edits.update(project, params=params)
        if format_json(value) != format_json(self.value(name)):  # to Python, 0 is false
            self.document.edit(tr("Change {name}", name=name), project, Place("parameter", name), typing=typing)

    def _base(self) -> Params:
        stored, column = self.document.stored, self.column
        variant = stored.variants.get(column.variant_name) if column else None
        return stored.params.overridden_by(variant.params) if variant else stored.params

    def _effective(self) -> Params:
        column = self.column
        return self._base().overridden_by(column.params) if column else self.document.project.params
