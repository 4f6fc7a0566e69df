"""The menu that chooses, makes and promotes variants."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.i18n import tr
from workbench.project import edits, overrides
from workbench.project.schema import MAIN_VARIANT, MOST_COLUMNS, Project
from workbench.ui.projects.document import Document
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.controls import add_item
from workbench.ui.widgets.dialogs import ask_until_valid


class VariantCommands:
    def __init__(self, document: Document, parent: QWidget) -> None:
        self._document, self._parent = document, parent
        self._tasks = Tasks(parent)

    def fill_menu(self, menu: QMenu) -> None:
        document = self._document
        for name in (MAIN_VARIANT, *document.stored.variants):
            add_item(menu, name, partial(document.choose_variant, name), checked=name == document.variant)
        menu.addSeparator()
        is_variant = document.variant != MAIN_VARIANT
        add_item(menu, tr("New variant…"), self.add)
        add_item(menu, tr("Rename…"), lambda: self._tasks.start(self._rename()), enabled=is_variant)
        add_item(menu, tr("Promote to main"), self.promote, enabled=is_variant)
        add_item(menu, tr("Remove the variant"), self._remove, enabled=is_variant)

    def add(self) -> None:
        self._tasks.start(self._add())

    def promote(self) -> None:
        promoted = overrides.promote(self._document.stored, self._document.variant)
        self._document.edit_variants(tr("Promote to main"), promoted, MAIN_VARIANT)

    def add_column(self) -> None:
        document = self._document
        document.edit_variants(tr("Add column"), _with_column(document.stored, document.variant), document.variant)

    async def _add(self) -> None:
        def added(name: str) -> Project:
            return _with_column(overrides.add_variant(self._document.stored, name, like=self._document.variant), name)

        await self._with_name(tr("New variant"), "", added)

    async def _rename(self) -> None:
        old = self._document.variant
        await self._with_name(
            tr("Rename variant"), old, lambda name: overrides.rename_variant(self._document.stored, old, name)
        )

    async def _with_name(self, title: str, old: str, change: Callable[[str], Project]) -> None:
        def take(name: str) -> None:
            if name not in ("", old):
                self._document.edit_variants(title, change(name), name)

        await ask_until_valid(self._parent, title, tr("Name, such as “terse”"), old, take)

    def _remove(self) -> None:
        without = overrides.remove_variant(self._document.stored, self._document.variant)
        self._document.edit_variants(tr("Remove variant"), without, MAIN_VARIANT)


def _with_column(project: Project, variant: str) -> Project:
    """A twin of the first column, so that the two prompts meet the same model and settings."""
    if len(project.columns()) >= MOST_COLUMNS:
        return project
    return edits.copy_column(project, project.columns()[0].key, variant=None if variant == MAIN_VARIANT else variant)
