"""The menus of a layer and of a block."""

from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.core.i18n import tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.project import edits
from workbench.project.blocks import Block, ExamplesBlock, HistoryBlock, TextBlock
from workbench.ui.author.editor.block_commands import BlockCommands, add_to, new_blocks
from workbench.ui.author.editor.pictures import clipboard_has_picture
from workbench.ui.widgets.controls import add_item


def engine_titles() -> dict[str, str]:
    return {"jinja2": "Jinja2", "fstring": "f-string", "static": tr("Static")}


def fill_add_menu(commands: BlockCommands, layer: Layer, menu: QMenu) -> None:
    for title, make in new_blocks().items():
        block = make()
        usable = block is not None and edits.accepts(layer, block)
        add_item(menu, title, partial(commands.add, layer, block), enabled=usable)
    add_item(menu, tr("Add a picture…"), partial(commands.choose_picture, layer), enabled=layer != "prefix")
    add_item(
        menu,
        tr("Paste picture"),
        partial(commands.add_picture, layer),
        enabled=layer != "prefix" and clipboard_has_picture(),
    )


def fill_block_menu(commands: BlockCommands, key: str, menu: QMenu) -> None:
    if (found := commands.document.project.find(key)) is None:
        return
    layer, block = found
    blocks = commands.document.project.blocks(layer)
    add_item(menu, tr("Rename…"), partial(commands.rename, key))
    _add_options(commands, layer, block, menu)
    add_item(menu, tr("Lock"), partial(commands.lock, key), checked=block.locked)
    if isinstance(block, TextBlock):
        is_empty = not block.text_for(commands.document.project.locale).strip()
        title = tr("Draft from a description…") if is_empty else tr("Rewrite with a model…")
        add_item(menu, title, partial(commands.rewrite, key))
    menu.addSeparator()
    add_item(menu, tr("Move up"), partial(commands.shift, key, -1), enabled=block is not blocks[0])
    add_item(menu, tr("Move down"), partial(commands.shift, key, 1), enabled=block is not blocks[-1])
    layers = menu.addMenu(tr("Move to layer"))
    for other in LAYERS:
        usable = other != layer and edits.accepts(other, block)
        add_item(layers, layer_title(other), partial(commands.move, key, other), enabled=usable)
    menu.addSeparator()
    add_item(menu, tr("Duplicate"), partial(commands.duplicate, key))
    add_item(menu, tr("Copy block"), partial(commands.copy, key))
    projects = menu.addMenu(tr("Copy to project"))
    for target in commands.other_documents:
        add_item(projects, target.title, partial(add_to, target, layer, block))
    projects.setEnabled(not projects.isEmpty())
    add_item(menu, tr("Remove block"), partial(commands.remove, key))


def fill_engine_menu(commands: BlockCommands, key: str, menu: QMenu) -> None:
    block = commands.block(key)
    for engine, title in engine_titles().items():
        chosen = isinstance(block, TextBlock) and block.engine == engine
        add_item(menu, title, partial(commands.change, tr("Change template kind"), key, engine=engine), checked=chosen)


def fill_locale_menu(commands: BlockCommands, key: str, menu: QMenu) -> None:
    project, block = commands.document.project, commands.block(key)
    if not isinstance(block, TextBlock):
        return
    known = {name for _, each in project.all_blocks() if isinstance(each, TextBlock) for name in each.translations}
    add_item(menu, tr("Default text"), partial(commands.use_locale, None), checked=not project.locale)
    for locale in sorted(known | set(filter(None, [project.locale]))):
        add_item(menu, locale, partial(commands.use_locale, locale), checked=locale == project.locale)
    menu.addSeparator()
    shown_locale = block.locale_for(project.locale)
    if project.locale and not shown_locale:
        add_item(
            menu,
            tr("Translate into {locale}", locale=project.locale),
            partial(commands.translate, key, project.locale),
        )
    add_item(menu, tr("Add a translation…"), partial(commands.add_translation, key))
    if shown_locale:
        others = {name: text for name, text in block.translations.items() if name != shown_locale}
        add_item(
            menu,
            tr("Remove this translation"),
            partial(commands.change, tr("Remove translation"), key, translations=others),
        )


def _add_options(commands: BlockCommands, layer: Layer, block: Block, menu: QMenu) -> None:
    if isinstance(block, TextBlock) and layer != "prefix":
        roles = menu.addMenu(tr("Role"))
        for role in (None, "system", "user", "assistant"):
            title = tr("New {role} message", role=role) if role else tr("That of the layer")
            add_item(
                roles,
                title,
                partial(commands.change, tr("Change role"), block.key, role=role),
                checked=role == block.role,
            )
    if isinstance(block, ExamplesBlock):
        as_text = block.written_as == "text"
        flip = partial(commands.change, tr("Change examples"), block.key, written_as="messages" if as_text else "text")
        add_item(menu, tr("Write as one text"), flip, checked=as_text)
        add_item(menu, tr("Choose examples for each input…"), partial(commands.select_examples, block.key))
    if isinstance(block, ExamplesBlock | HistoryBlock):
        add_item(menu, tr("Labels…"), partial(commands.edit_labels, block))
