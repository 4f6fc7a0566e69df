"""Whatever a page points to exists, and no page or picture is lost."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, anchors, code_spans, links
from tests.docs.screenshots.scenes import SCENES
from workbench.cli.parser import below, command_tree

_SOURCE_FOLDERS = ("", "workbench")
_LARGEST_PICTURE = 100_000
_TREE = command_tree()
_COMMANDS = dict(below(_TREE))


def targets(page):
    """Each link into the repository: as written, its file, and its anchor."""
    for link in links(page):
        if not (parts := urlsplit(link)).scheme:
            path = (ROOT / page).parent / unquote(parts.path) if parts.path else ROOT / page
            yield link, path.resolve(), unquote(parts.fragment)


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_lead_somewhere(page):
    def is_broken(path, anchor):
        return not path.exists() or (anchor and anchor not in anchors(path.relative_to(ROOT).as_posix()))

    assert [link for link, path, anchor in targets(page) if is_broken(path, anchor)] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_are_named_exist(page):
    """Those of a package are named without the leading `workbench/`."""
    roots = [ROOT / folder for folder in _SOURCE_FOLDERS]
    tops = {each.name for root in roots for each in root.iterdir() if each.is_dir()} - {"build", "dist"}
    paths = (span for span in code_spans(page) if re.fullmatch(r"\w[\w-]*/[\w./-]*", span) and span.islower())
    named = [path for path in paths if PurePosixPath(path).parts[0] in tops]
    assert [path for path in named if not any((root / path).exists() for root in roots)] == []


def test_the_classes_of_the_architecture_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "workbench").rglob("*.py"))
    named = {found[0] for span in code_spans("docs/architecture.md") if (found := re.match(r"[A-Z][a-z]\w+", span))}
    assert named - set(re.findall(r"^class (\w+)", source, re.MULTILINE)) == set()


def test_the_readme_lists_every_page():
    assert {ROOT / page for page in PAGES if page != "README.md"} - {
        path for _, path, _ in targets("README.md")
    } == set()


def test_every_picture_is_shown_small_and_made_by_the_script():
    pictures = set((ROOT / "docs" / "images").iterdir())
    assert pictures - {path for page in PAGES for _, path, _ in targets(page)} == set()
    assert {each.name for each in pictures} == {f"{name}.png" for name in SCENES}
    assert [each.name for each in pictures if each.stat().st_size > _LARGEST_PICTURE] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != "docs/development.md"]
)  # it is about other programs
def test_the_commands_and_options_that_are_named_exist(page):
    parameters = [each for command in (_TREE, *_COMMANDS.values()) for each in command.params]
    known = {name for each in parameters for name in (*each.opts, *each.secondary_opts)}
    spans = [each for each in code_spans(page) if each.startswith(("--", "workbench ", *_COMMANDS))]
    named = {option for span in spans for option in re.findall(r"(?<!\S)--[a-z][a-z-]+", span)}
    named |= {found[1] for span in spans if (found := re.match(r"workbench ([a-z]+)(?: |$)", span))}
    assert named - known - _COMMANDS.keys() == set()
