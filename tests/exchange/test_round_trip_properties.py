"""Any prompt that is exported and imported sends the same messages, or differs only as a note says."""

import re
from contextlib import closing

import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from tests.exchange.imports.test_round_trip import FILLED_IN, PNG, TEMPLATED
from tests.support import strategies
from tests.support.effort import times
from workbench.app.services import Services
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.exchange.exports.outline import Order
from workbench.exchange.exports.registry import FORMATS, export
from workbench.exchange.imports.conversion import convert_file
from workbench.project.attachments import place_files
from workbench.project.schema import ModelEntry
from workbench.project.variants import apply_variant
from workbench.rendering.render import render

# These get some formats refused, which would hide all else if they were in every other text.
UNFIT = ("\0", strategies.HALF_AN_EMOJI)
TEXTS = strategies.texts_of([piece for piece in strategies.NASTY if piece not in UNFIT] * 5 + [*UNFIT])
EXPORT_REFUSALS = "cannot express|has no escape|The prompt is empty|half of a character"
IMPORT_REFUSALS = "has a NUL byte|is not text|invalid Unicode character escape"


def each_text(change):
    return lambda parts: [(role, change(text), starts) for role, text, starts in parts]


def without_whitespace(parts):
    return [(role, "".join(text.split()), starts) for role, text, starts in parts]


def as_one_message(parts):
    return [("", "".join(f"{role[:1]}{letter}" for role, text, _ in parts for letter in "".join(text.split())), True)]


def without_pictures(parts):
    return as_one_message([part for part in parts if not part[1].startswith("data:image/")])


# What each note allows to differ.
ALLOWANCES = {
    "Its line ends were mixed": each_text(lambda text: re.sub(r"\r*\n|\r", "\n", text)),
    "Prompty turns every line end": each_text(lambda text: "\n".join(text.splitlines()).strip()),
    "the blank line beside it stays": without_whitespace,
    "but not if that is only whitespace": without_whitespace,
    "has no place for a picture": without_pictures,
    "It is not joined to the text before it": as_one_message,
    "starts a new message for the text after a picture": as_one_message,
    "A message that starts with a picture is joined": as_one_message,
    "Dotprompt has one history": lambda _: [],
    "takes these double braces for a variable": lambda _: [],
}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        services = Services(Folders.for_user())
    with closing(services):
        yield services.bench


def sent(bench, project, folder, values):
    """Each text and picture with its role, and whether it starts a message."""
    prompt = render(project, folder, bench.templates, values)
    parts = [("", str(problem), True) for problem in prompt.problems]
    for message in (each.as_json() for each in prompt.messages):
        content = message["content"] if isinstance(message["content"], list) else [{"text": message["content"]}]
        parts += [(message["role"], p.get("text") or p["image_url"]["url"], not at) for at, p in enumerate(content)]
    return parts + [("assistant", prompt.prefix_text, True)] * bool(prompt.prefix)


def check_round_trip(bench, folder, name, project, variant, other_values):
    path = folder / name / f"prompt{FORMATS[name].suffix}"
    entry, ours = ModelEntry(model="mistral/mistral-small-latest", variant=variant), apply_variant(project, variant)
    try:
        exported = export(name, Order(project, folder, entry, path.name), bench)
    except InputError as error:
        assert re.search(EXPORT_REFUSALS, error.message)
        return "refused by the export"
    place_files({str(file.relative_to(folder)): data for file, data in exported.files(path).items()}, folder)
    try:
        imported = convert_file(path)
    except InputError as error:
        is_empty = "It holds no messages" in error.message and not without_pictures(sent(bench, ours, folder, {}))[0][1]
        assert is_empty or re.search(IMPORT_REFUSALS, error.message)
        return "refused by the import"
    assert imported.format == name
    place_files(imported.files, path.parent)
    notes, outcome = " ".join([*exported.dropped, *imported.dropped]), "the same"
    required = {variable: project.variables[variable] for variable in ("input", "turns")}
    for values in (required, other_values) if name in TEMPLATED else ({},):
        history = {"history": values["turns"]} if name == "dotprompt" else {}
        before, after = sent(bench, ours, folder, values), sent(bench, imported.project, path.parent, values | history)
        outcome = outcome if before == after else "different, as noted"
        for allow in (allow for note, allow in ALLOWANCES.items() if note in notes):
            before, after = allow(before), allow(after)
        assert after == before, (name, notes)
    return outcome


@settings(max_examples=times(40, thorough=400))
@given(strategies.sendable_projects(TEXTS), st.sampled_from([None, "other"]), strategies.sendable_values(TEXTS))
def test_every_format_gives_back_the_same_messages_or_says_why_not(bench, tmp_path_factory, project, variant, values):
    folder = tmp_path_factory.mktemp("project")
    (folder / "dot.png").write_bytes(PNG)
    (folder / "tools.py").write_text("def find(colour: str): ...")
    for name in TEMPLATED + FILLED_IN:
        event(f"{name}: {check_round_trip(bench, folder, name, project, variant, values)}")
