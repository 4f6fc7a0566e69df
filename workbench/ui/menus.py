"""Every action of the window, declared once, in the menu that has it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QUndoStack

from workbench.core.i18n import in_english, tr
from workbench.core.layers import LAYERS, Layer, layer_title
from workbench.project.schema import MAIN_VARIANT, MOST_COLUMNS
from workbench.ui.actions import Action, Group, Item, Submenu, texts_by_id
from workbench.ui.author.answers.column_commands import SAMPLE_COUNTS
from workbench.ui.author.answers.compare import compare_answers, listed_answers
from workbench.ui.author.editor.block_commands import BlockCommands, new_blocks
from workbench.ui.help import show_about, show_layer_guide, show_shortcuts
from workbench.ui.keys import MAKE_VARIABLE_KEYS, MENU_KEYS, RUN_KEYS, STOP_KEYS, TEST_KEYS, TIP_KEYS, for_system
from workbench.ui.language import choose_language, language_choices, language_title
from workbench.ui.projects.page import TUNING_VIEWS
from workbench.ui.theme.theme import TEXT_SIZES, scaled, theme
from workbench.ui.widgets.focus import step_pane
from workbench.ui.widgets.pointing import open_context_menu, show_tips
from workbench.ui.widgets.splitter import ACROSS, DOWN, resize_pane
from workbench.ui.widgets.zoom import Zoom

if TYPE_CHECKING:
    from workbench.ui.test.view import TestView
    from workbench.ui.window import MainWindow

Key = QKeySequence.StandardKey
_EDITING = ("author", "desk", "test")
_WORKING = (*_EDITING, *TUNING_VIEWS)
_PANE_STEP = 40


def menus(window: "MainWindow") -> dict[str, list[Item]]:
    return {
        tr("&File"): _file_menu(window),
        tr("&Edit"): _edit_menu(window),
        tr("&View"): _view_menu(window),
        tr("&Go"): _go_menu(window),
        tr("&Run"): _run_menu(window),
        tr("&Test"): _test_menu(window),
        tr("&Models"): _models_menu(window),
        tr("&Help"): _help_menu(window),
    }


def _anywhere(*items: Item) -> list[Item]:
    return [replace(item, views=()) if isinstance(item, Action) else item for item in items]


def _file_menu(window: "MainWindow") -> list[Item]:
    files, workspace = window.files, window.workspace

    async def export() -> None:
        from workbench.ui.exchange.export_dialog import show_export

        await show_export(window, window.context, workspace.current)

    def has_import_notes() -> bool:
        return bool(workspace.current.import_notes)

    return [
        *_anywhere(
            Action("new", tr("New"), workspace.new, [Key.New]),
            Action("examples", tr("New from an example…"), files.open_example, ["Ctrl+Shift+N"]),
            Action("open", tr("Open…"), files.open, [Key.Open]),
            Submenu(tr("Open recent"), window.fill_recent_menu),
            None,
            Action("save", tr("Save"), lambda: files.save(workspace.current), [Key.Save]),
            Action("save_as", tr("Save as…"), lambda: files.save_as(workspace.current), ["Ctrl+Shift+S"]),
            Action("details", tr("Project details…"), lambda: files.edit_details(workspace.current)),
            None,
            Action("import", tr("Import…"), lambda: window.importer.choose(), ["Ctrl+I"]),
            Action("import_text", tr("Import pasted text…"), lambda: window.importer.paste(), ["Ctrl+Shift+I"]),
            Action("import_notes", tr("Import notes…"), lambda: window.importer.show_notes(), enabled=has_import_notes),
            Action("export", tr("Export…"), export, ["Ctrl+E"]),
            None,
            Action("close", tr("Close project"), lambda: files.close(workspace.current), ["Ctrl+W"]),
            Action("quit", tr("Quit"), window.close, ["Ctrl+Q"]),
        ),
    ]


def _edit_menu(window: "MainWindow") -> list[Item]:
    def on_block(name: str, text: str, command: Callable[[BlockCommands, str], None], keys: str) -> Action:
        def do() -> None:
            command(window.author.layers.commands, window.author.layers.active or "")

        return Action(name, text, do, [keys], lambda: window.author.layers.active is not None)

    def history() -> QUndoStack:
        return window.workspace.current.document.undo_stack

    def find() -> None:
        window.test.cases.begin_search() if window.workspace.current.view == "test" else window.author.find_bar.begin()

    def can_undo() -> bool:
        return history().canUndo() or bool(window.author.invalid_fields())

    return [
        Action("undo", tr("Undo"), lambda: window.author.undo(), [Key.Undo], can_undo, views=_WORKING),
        Action(
            "redo",
            tr("Redo"),
            lambda: history().redo(),
            ["Ctrl+Shift+Z", "Ctrl+Y"],
            lambda: history().canRedo(),
            views=_WORKING,
        ),
        None,
        Action("find", tr("Find…"), find, [Key.Find], views=("author", "test")),
        Action(
            "replace",
            tr("Replace…"),
            lambda: window.author.find_bar.begin(replacing=True),
            [for_system("Ctrl+H", mac="Ctrl+Alt+F")],
        ),
        Action("find_next", tr("Find next"), lambda: window.author.find_bar.step(1), ["F3"]),
        Action("find_previous", tr("Find previous"), lambda: window.author.find_bar.step(-1), ["Shift+F3"]),
        on_block(
            "make_variable",
            tr("Make a variable…"),
            lambda _, key: window.author.layers.make_variable(key),
            MAKE_VARIABLE_KEYS,
        ),
        None,
        Group(
            tr("Add block"),
            [
                on_block(
                    f"add_block_{at}", title, partial(BlockCommands.add_below, make=make), "" if at else "Ctrl+Shift+B"
                )
                for at, (title, make) in enumerate(new_blocks().items())
            ],
        ),
        on_block("rename_block", tr("Rename block…"), BlockCommands.rename, "F2"),
        on_block("duplicate_block", tr("Duplicate block"), BlockCommands.duplicate, "Ctrl+Shift+D"),
        on_block("copy_block", tr("Copy block"), BlockCommands.copy, ""),
        on_block("remove_block", tr("Remove block"), BlockCommands.remove, ""),
        on_block("block_up", tr("Move block up"), partial(BlockCommands.shift, by=-1), "Alt+Up"),
        on_block("block_down", tr("Move block down"), partial(BlockCommands.shift, by=1), "Alt+Down"),
        on_block("switch_block", tr("Switch block on or off"), BlockCommands.switch, "Ctrl+/"),
        on_block("lock_block", tr("Lock or unlock block"), BlockCommands.lock, "Ctrl+L"),
        on_block("rewrite_block", tr("Rewrite or draft block with a model…"), BlockCommands.rewrite, "Ctrl+R"),
        None,
        Action("context_menu", tr("Open the context menu"), open_context_menu, [MENU_KEYS], views=()),
    ]


def _view_menu(window: "MainWindow") -> list[Item]:
    async def palette() -> None:
        from workbench.ui.palette import show_palette

        with in_english():
            english = dict(texts_by_id(item for items in menus(window).values() for item in items))
        await show_palette(window, window.commands.actions, english)

    def preview(view: str, text: str, number: int) -> Action:
        def is_shown() -> bool:
            return window.workspace.current.document.session.preview == view

        keys = for_system(f"Alt+{number}", mac=f"Ctrl+Alt+{number}")
        return Action(view, text, lambda: window.author.preview.choose_view(view), [keys], checked=is_shown)

    def view(name: str, text: str, keys: str) -> Action:
        def show() -> None:
            window.workspace.current.show_view(name)

        return Action(name, text, show, [keys], checked=lambda: window.workspace.current.view == name)

    def switch(choice: str, text: str) -> Action:
        def is_on() -> bool:
            return bool(getattr(window.workspace.current.document.session, choice))

        return Action(
            choice, text, lambda: window.workspace.current.document.set_view(**{choice: not is_on()}), checked=is_on
        )

    return [
        *_anywhere(
            Action("palette", tr("Command palette…"), palette, ["Ctrl+K"]),
            None,
            view("author", tr("Author view"), "Ctrl+Shift+E"),
            view("desk", tr("Desk view"), "Ctrl+Shift+K"),
            view("test", tr("Test view"), "Ctrl+Shift+T"),
            view("history", tr("History view"), "Ctrl+Shift+H"),
        ),
        None,
        Group(
            tr("Preview"),
            [
                preview("messages", tr("Preview as messages"), 1),
                preview("plain", tr("Preview as plain text"), 2),
                preview("request", tr("Preview the request"), 3),
            ],
        ),
        Group(
            tr("Answers"),
            [
                switch("markdown", tr("Answers as Markdown")),
                switch("scroll_together", tr("Scroll the answers together")),
            ],
        ),
        Group(tr("Panes"), _pane_items(window)),
        None,
        Group(tr("Text size"), _text_size_items(window)),
        Group(tr("Theme"), _theme_items(window)),
        Group(language_title(), _language_items(window)),
    ]


def _pane_items(window: "MainWindow") -> list[Item]:
    def zoom() -> Zoom:
        view = window.workspace.current.view
        if view in TUNING_VIEWS:
            return window.workspace.current.tuning[view].zoom
        return window.test.zoom if view == "test" else window.desk.zoom if view == "desk" else window.author.zoom

    def resize(name: str, text: str, arrow: str, orientation: Qt.Orientation, sign: int) -> Action:
        def do() -> None:
            resize_pane(window.focusWidget(), orientation, sign * scaled(_PANE_STEP))

        return Action(name, text, do, [f"Alt+Shift+{arrow}"], views=())

    return [
        Action(
            "zoom",
            tr("Fill the window with this pane"),
            lambda: zoom().toggle(),
            ["Ctrl+Shift+M"],
            checked=lambda: zoom().is_on,
            views=_WORKING,
        ),
        Action(
            "zoom_answers",
            tr("Fill the window with the answers"),
            lambda: window.author.zoom.toggle(window.author.answers),
            ["Ctrl+Shift+A"],
        ),
        None,
        resize("wider", tr("Make this pane wider"), "Right", ACROSS, 1),
        resize("narrower", tr("Make this pane narrower"), "Left", ACROSS, -1),
        resize("taller", tr("Make this pane taller"), "Down", DOWN, 1),
        resize("shorter", tr("Make this pane shorter"), "Up", DOWN, -1),
    ]


def _text_size_items(window: "MainWindow") -> list[Item]:
    def step(by: int) -> None:
        at = TEXT_SIZES.index(theme().text_size) + by
        window.choose_text_size(TEXT_SIZES[min(max(at, 0), len(TEXT_SIZES) - 1)])

    return _anywhere(
        Action("larger_text", tr("Larger text"), partial(step, 1), ["Ctrl++", "Ctrl+="]),
        Action("smaller_text", tr("Smaller text"), partial(step, -1), ["Ctrl+-"]),
        Action("usual_text", tr("Text of the usual size"), partial(window.choose_text_size, 100), ["Ctrl+0"]),
    )


def _theme_items(window: "MainWindow") -> list[Item]:
    def item(name: str, choice: str, text: str) -> Action:
        return Action(name, text, partial(window.choose_theme, choice), checked=lambda: window.theme_choice == choice)

    return _anywhere(
        item("system_theme", "system", tr("Theme of the system")),
        item("light", "light", tr("Light theme")),
        item("dark", "dark", tr("Dark theme")),
    )


def _language_items(window: "MainWindow") -> list[Item]:
    def item(choice: str, text: str) -> Action:
        choose = partial(choose_language, window, choice)
        return Action(f"language_{choice}", text, choose, checked=lambda: window.language_choice == choice)

    return _anywhere(*(item(choice, text) for choice, text in language_choices().items()))


def _go_menu(window: "MainWindow") -> list[Item]:
    def go_to(layer: Layer) -> None:
        window.author.focus_layer(layer, add=True)

    next_keys, fix_keys = ["Ctrl+PgDown", for_system("Ctrl+Tab", mac="Meta+Tab")], ["Ctrl+.", "Alt+Return"]
    return [
        *(
            Action(layer, tr("Go to {layer}", layer=layer_title(layer)), partial(go_to, layer), [f"Ctrl+{number}"])
            for number, layer in enumerate(LAYERS, 1)
        ),
        Action("variables", tr("Go to the variables"), lambda: window.author.focus_variables(), ["Ctrl+8"]),
        None,
        Action("problem", tr("Go to the first problem"), lambda: window.author.go_to_first_obstacle(), ["F8"]),
        Action("lint", tr("Go to the lint findings"), lambda: window.author.lint.go_to_list(), ["Shift+F8"]),
        Action("lint_fix", tr("Fix the nearest lint finding"), lambda: window.author.lint.fix_nearest(), fix_keys),
        None,
        *_anywhere(
            Action("next_pane", tr("Next pane"), partial(step_pane, window, forward=True), ["F6"]),
            Action("previous_pane", tr("Previous pane"), partial(step_pane, window, forward=False), ["Shift+F6"]),
            Action("next_project", tr("Next project"), partial(window.workspace.step, 1), next_keys),
            Action("previous_project", tr("Previous project"), partial(window.workspace.step, -1), ["Ctrl+PgUp"]),
        ),
    ]


def _run_menu(window: "MainWindow") -> list[Item]:
    def sample(times: int) -> None:
        window.author.run(times=times)

    def run() -> None:
        view = window.workspace.current.view
        if view in TUNING_VIEWS:
            window.workspace.current.tuning[view].run()
        elif view == "test":
            window.test.runs.run_selected()
        elif view == "desk":
            window.desk.send()
        else:
            window.author.run()

    async def edit_tools() -> None:
        from workbench.ui.tools import dialog

        await dialog.edit_tools(window, window.context, window.workspace.current.document)

    def has_two_answers() -> bool:
        return len(listed_answers(window.workspace.current.document)) > 1

    def is_in_variant() -> bool:
        return window.workspace.current.document.variant != MAIN_VARIANT

    def has_curl() -> bool:
        return window.author.preview.curl_call is not None

    return [
        Action("run", tr("Run"), run, RUN_KEYS, views=_WORKING),
        Action(
            "stop",
            tr("Stop"),
            lambda: window.workspace.current.stop(),
            [STOP_KEYS],
            lambda: window.workspace.current.is_running,
            views=(),
        ),
        *(Action(f"sample_{n}", tr("Sample {n} times", n=n), partial(sample, n)) for n in SAMPLE_COUNTS),
        Action(
            "compare",
            tr("Compare two answers…"),
            lambda: compare_answers(window, window.workspace.current.document),
            enabled=has_two_answers,
        ),
        None,
        Action("open_on_desk", tr("Open files on the desk…"), lambda: window.desk.commands.open(), views=("desk",)),
        Action("write_desk", tr("Write the desk to its files…"), lambda: window.desk.commands.write(), views=("desk",)),
        None,
        Action("new_variant", tr("New variant…"), lambda: window.author.variants.add()),
        Action(
            "promote",
            tr("Promote the variant to main"),
            lambda: window.author.variants.promote(),
            enabled=is_in_variant,
        ),
        None,
        Action("parameters", tr("Parameters…"), lambda: window.author.toggle_parameters(), ["Ctrl+Shift+P"]),
        Action("tools", tr("Tools…"), edit_tools, views=()),
        Action("curl", tr("Copy as curl"), lambda: window.author.preview.copy_as_curl(), enabled=has_curl),
    ]


def _test_menu(window: "MainWindow") -> list[Item]:
    def action(name: str, text: str, do: Callable[["TestView"], object], keys: Sequence[str] = ()) -> Action:
        return Action(name, text, lambda: do(window.test), keys, views=("test",))

    def tuning(view: str, text: str, keys: str) -> Action:
        def show() -> None:
            window.workspace.current.show_view(view)
            window.header.show_page(window.workspace.current)  # its button stays down on a second click

        return Action(view, text, show, [keys], views=())

    def run_cases() -> None:
        page = window.workspace.current
        window.test.runs.run_all()  # first, as it asks about the cost unless that was on show
        page.show_view("test")

    def save_as_case() -> None:
        next(iter(window.author.answers.columns.values())).save_as_case()

    return [
        Action("run_cases", tr("Run all cases"), run_cases, TEST_KEYS, views=()),
        action("run_failing", tr("Run the failing cases"), lambda view: view.runs.run_failing()),
        None,
        action("checks", tr("Checks…"), lambda view: view.commands.edit_checks()),
        action("link_cases", tr("Link a file of cases…"), lambda view: view.commands.link()),
        action("generate_cases", tr("Generate cases with a model…"), lambda view: view.commands.generate()),
        Action("save_case", tr("Save as test case…"), save_as_case),
        None,
        tuning("ablate", tr("Ablate: what is each block worth?"), "Ctrl+Shift+L"),
        tuning("improve", tr("Improve: search for a better prompt"), "Ctrl+Shift+O"),
        None,
        action("report", tr("Save an HTML report…"), lambda view: view.results.report()),
    ]


def _models_menu(window: "MainWindow") -> list[Item]:
    def has_room() -> bool:
        return len(window.author.answers.columns) < MOST_COLUMNS

    async def edit_connections() -> None:
        from workbench.ui.connections import dialog

        await dialog.edit_connections(window.context, window)

    def change_first() -> None:
        next(iter(window.author.answers.columns.values())).commands.choose_model()

    return [
        Action("model", tr("Change the first model…"), change_first),
        Action(
            "add_model",
            tr("Add a model…"),
            lambda: window.author.answers.add_column(),
            enabled=has_room,
            views=_EDITING,
        ),
        None,
        *_anywhere(
            Action("connections", tr("Connections…"), edit_connections, ["Ctrl+,"]),
        ),
    ]


def _help_menu(window: "MainWindow") -> list[Item]:
    async def check_system() -> None:
        from workbench.ui.doctor import show_doctor

        await show_doctor(window, window.context.services)

    return _anywhere(
        Action("guide", tr("The seven layers"), partial(show_layer_guide, window), ["F1"]),
        Action("shortcuts", tr("Keyboard shortcuts"), lambda: show_shortcuts(window, window.commands.actions)),
        Action("tips", tr("Show the tips of this pane"), show_tips, [TIP_KEYS]),
        None,
        Action("doctor", tr("System check…"), check_system),
        Action("about", tr("About"), partial(show_about, window)),
    )
