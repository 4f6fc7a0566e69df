"""One promptfoo configuration, with the prompt, its provider, and the cases and checks as tests."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.cases.case import Case
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.messages import joined
from workbench.core.phrases import labelled
from workbench.exchange.exports.calling import refuse_chains, refuse_gaps
from workbench.exchange.exports.outline import Outline
from workbench.exchange.exports.portable.chat import Chat
from workbench.exchange.exports.portable.nunjucks import Nunjucks
from workbench.exchange.exports.portable.settings import prompt_name
from workbench.exchange.exports.portable.shapes import Shapes
from workbench.exchange.exports.portable.yaml_text import yaml_text
from workbench.exchange.exports.promptfoo_checks import assertions
from workbench.exchange.exports.promptfoo_prompt import prompt_text
from workbench.exchange.exports.promptfoo_provider import Target, target_of
from workbench.exchange.exports.promptfoo_values import as_value, is_read_by_loader, json_literal
from workbench.exchange.exports.result import Export
from workbench.providers.writing import given
from workbench.rendering.prompt import RenderedPrompt
from workbench.rendering.render import render
from workbench.rendering.values import gather_values

Test = dict[str, Any]


def write(outline: Outline) -> Export:
    refuse_chains(outline, outline.cases.names)
    refuse_gaps(outline)
    nunjucks = Nunjucks(Shapes.of(outline), outline.drop)
    chat = Chat(outline, Nunjucks(nunjucks.shapes, lambda _: None).text, "blank")
    target = target_of(outline)
    prompt = prompt_text(chat, nunjucks, target)
    chat.note_picture_variables()
    tests = []
    for index, case in enumerate(outline.cases.cases or [Case("", {})]):
        try:
            tests.append(_test(outline, chat, target, case))
        except InputError as error:
            place = outline.cases.place(index) if outline.cases.cases else ""
            raise InputError(labelled(place, error.message)) from None
    if any(case.turns for case in outline.cases.cases):
        outline.drop(tr("A case's earlier turns are not played: promptfoo sends only the last."))
    if any(case.must_pass for case in outline.cases.cases):
        outline.drop(tr("“Must pass” is only metadata, as any failed test fails a promptfoo run."))
    own = {"input", *outline.cases.names, *(slot.variable.name for slot in chat.picture_slots if not slot.is_fixed)}
    config = {
        "description": re.sub(r"\{(?=\{)", "{ ", prompt_name(outline)),
        "prompts": [{"label": outline.order.entry.variant_name, "raw": prompt}],
        "providers": [target.provider],
        "defaultTest": _shared(tests, own),
        "tests": [{name: part for name, part in test.items() if part or name == "vars"} for test in tests],
    }
    return Export(yaml_text(config))


def _test(outline: Outline, chat: Chat, target: Target, case: Case) -> Test:
    project, folder = outline.project, outline.order.folder
    known = gather_values(project, folder, case.values).known
    values = {each.name: outline.usable(each.name, known.get(each.name)) for each in chat.variables}
    for name in (each.name for each in chat.variables if each.required and values[each.name] is None):
        outline.drop(tr("A test has no value for “{name}”, which promptfoo prints as nothing.", name=name))
    options = {}
    if chat.picture_slots or target.prefix_mode == "native":
        rendered = render(project, folder, outline.bench.templates, case.values)
        values |= _pictures(chat, rendered)
        if target.prefix_mode == "native" and (prefix := joined(rendered.prefix)):
            # The checks see the whole answer, of which the model writes only the rest.
            start = json_literal(prefix.rstrip() if target.trims_prefix else prefix)
            options["transform"] = f'typeof output === "string" ? {start} + output : output'
    values = {name: value for name, value in values.items() if value is not None}
    if packed := [name for name, value in values.items() if is_read_by_loader(value)]:
        fields = (f"{name}: JSON.parse(vars[{name}])" for name in map(json.dumps, packed))
        options["transformVars"] = "({" + ", ".join(fields) + "})"
    return {
        "description": case.id if re.fullmatch(r"(?![0-9a-f]{16})[\w .:/-]+", case.id) else None,
        "vars": {name: as_value(value) for name, value in values.items()},
        "options": options,
        "assert": assertions(outline, (*project.checks, *case.checks), known),
        "metadata": given(tags=list(case.tags) or None, must_pass=case.must_pass or None),
    }


def _pictures(chat: Chat, rendered: RenderedPrompt) -> Mapping[str, str | None]:
    blocks = {slot.picture.path.place.block or "": slot.variable.name for slot in chat.picture_slots}
    for problem in rendered.problems:
        if problem.block in blocks and not problem.variable:
            raise InputError(str(problem))
    urls = {image.source.block: image.data_url for message in rendered.messages for image in message.images}
    return {name: urls.get(block) for block, name in blocks.items()}


def _shared(tests: Sequence[Test], own: set[str]) -> Test:
    """Takes what all tests have in common out of them, but for the `own` variables of each."""
    first = tests[0]
    shared: Test = {"vars": {}, "options": {"disableVarExpansion": True}}  # or a list would multiply its test
    for part in ("vars", "options"):
        for name, value in list(first[part].items()):
            if (part == "options" or name not in own) and all(test[part].get(name) == value for test in tests):
                shared[part][name] = value
                for test in tests:
                    del test[part][name]
    shared["assert"] = [each for each in first["assert"] if all(each in test["assert"] for test in tests)]
    for test in tests:
        test["assert"] = [each for each in test["assert"] if each not in shared["assert"]]
    return {name: part for name, part in shared.items() if part}
