"""What becomes of files that are dropped on the window."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.i18n import tr
from workbench.ui.author.editor.pictures import SUFFIXES as PICTURE_SUFFIXES
from workbench.ui.projects.page import ProjectPage

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_PROMPT_NAME = re.compile(
    r".*\.(prompty|prompt|modelfile)|modelfile(\.[\w-]+)?|.*\.(prompt|promptfoo)\.ya?ml|promptfooconfig.*\.(ya?ml|json)"
    r"|.*\.(langchain|langfuse|deskllm)\.json"
)
_PROMPT_OR_DATA = ("", ".yaml", ".yml", ".jsonl", ".sh", ".txt", ".md", ".markdown")
_WORKBOOKS = (".xlsx", ".xlsm")


async def take_drop(window: "MainWindow", paths: list[Path]) -> None:
    """A file that is named like another tool's prompt is imported in every view. The others go to the view."""
    page = window.workspace.current
    prompts = [path for path in paths if _PROMPT_NAME.fullmatch(path.name.lower())]
    others = [path for path in paths if path not in prompts]
    if len(others) == 1 and others[0].suffix.lower() in _WORKBOOKS:
        page.show_view("test")  # no other view can read one
    if others and page.view == "test":
        window.test.commands.link(others[0])
    elif others and page.view == "desk":
        window.desk.commands.open(others)
    else:
        await _drop_on_editor(window, page, others)
    if prompts:
        await window.importer.import_files(prompts)


async def _drop_on_editor(window: "MainWindow", page: ProjectPage, paths: list[Path]) -> None:
    documents = [path for path in paths if path.suffix.lower() == ".json"]
    for path in (path for path in paths if path not in documents):
        may_be_prompt = path.suffix.lower() in _PROMPT_OR_DATA and path.is_file()
        if path.suffix.lower() in PICTURE_SUFFIXES:
            page.author.layers.add_picture(path)
        elif may_be_prompt and await window.importer.import_if_a_prompt(path):
            continue
        elif page in window.workspace.pages:  # it may have been closed while the file was read
            page.author.variables.add_file(path)
            if may_be_prompt:
                _offer_import(window, page, path)
    if documents:
        await window.files.open(documents, asking=False)


def _offer_import(window: "MainWindow", page: ProjectPage, path: Path) -> None:
    def start() -> None:
        page.notice.hide()
        window.tasks.start(window.importer.import_files([path]))

    page.say(tr("{name} is now a variable.", name=path.name), links=[(tr("Import it as a new project"), start)])
