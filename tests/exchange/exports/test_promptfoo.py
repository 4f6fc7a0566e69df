from dataclasses import replace

import pytest
import yaml

from tests.exchange.exports import samples
from tests.exchange.exports.promptfoo_runs import OWN_KEY, VENDOR_KEY, connect
from tests.exchange.exports.samples import LOGIC, TEXTS, VALUES, by_name, exported, notes_with, our_messages, sample
from tests.support.projects import project_of
from workbench.calls.compose import compose
from workbench.cases.load import load_cases
from workbench.core.errors import InputError
from workbench.exchange.exports.outline import LogicRefusedError
from workbench.project.encode import encode
from workbench.project.schema import ModelEntry

REFUSED = ("methods", "definitions", "tojson")
NESTED = [{"role": "user", "content": text} for text in VALUES.values()]
CALLS = [
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}],
    },
    {"role": "tool", "content": "", "tool_call_id": "1"},
]


def with_cases(each):
    """promptfoo gets values only from tests, so the rows become the project's cases."""
    names = {name for row in each.rows for name in row}
    usual = {name: value for name, value in each.project.variables.items() if name in (*names, "input")}
    written = encode(each.project) | {"cases": [usual | row for row in each.rows]}
    return replace(each, project=project_of(**written))


SAME = [
    *map(samples.with_literal, TEXTS),
    *map(samples.with_default, TEXTS),
    samples.NAMES,
    sample("indented", {"purpose": "{{ items | tojson(2) }}"}, variables={"items": ["a", {"b": None}]}),
    *(with_cases(each) for name, each in LOGIC.items() if name not in REFUSED),
    with_cases(samples.VANISHING.with_rows(*samples.VANISHING.rows, {"first": " ", "second": "", "input": ""})),
    with_cases(samples.CONVERSATION.with_rows(*samples.CONVERSATION.rows, {"turns": NESTED}, {"turns": CALLS})),
    with_cases(sample("reference", {"purpose": "{{ a['$ref'] }}"}, {"a": {"$ref": "#/nowhere"}})),
    sample(
        "captured",
        {"system": [{"text": "{% if a %} {% else %}{{ input }}{% endif %}"}, {"text": "Go."}]},
        variables={"a": 1, "input": "Hi"},
    ),
    with_cases(
        sample(
            "photo",
            {"purpose": [{"image": "{{ photo }}"}, {"text": "What?"}]},
            {"photo": "profile.png"},
            {"photo": "../en/profile.png"},
        )
    ),
]
TOGETHER = [*samples.gallery(), *SAME, *(replace(LOGIC[name], name=f"frozen {name}") for name in REFUSED)]
PROTOCOLS = {"vllm": "custom", "deepseek": "deepseek", "anthropic": "anthropic", "gemini": "gemini", "ollama": "ollama"}
CALLED = [
    replace(each, name=f"{preset}-{each.name}")
    for preset in PROTOCOLS
    for each in (
        with_cases(samples.CONVERSATION.with_rows({"turns": samples.HISTORY})),
        samples.STRUCTURED,
        replace(SAME[-1], name="photo"),
    )
]


def model_of(each):
    return each.name.replace(" ", "-")


@pytest.fixture(scope="module", autouse=True)
def connections(bench):
    connect(bench, "test", "custom")
    for name, preset in PROTOCOLS.items():
        connect(bench, f"my-{name}", preset, key_variable="OWN_KEY")


def entry_of(each):
    return {"model": f"my-{each.name.partition('-')[0]}/{each.name}"}


@pytest.fixture(scope="module")
def run(bench, promptfoo):
    results = [
        exported(bench, "promptfoo", each, model=f"test/{model_of(each)}", prefix="native", freeze=each not in SAME)
        for each in TOGETHER
    ]
    results += [exported(bench, "promptfoo", each, **entry_of(each)) for each in CALLED]
    return promptfoo.run_together(result.text for result in results)


def rows_of(each):
    cases = load_cases(each.project, each.folder, list(each.project.variables)).cases
    return [case.values for case in cases] or [{}]


@pytest.mark.parametrize(**by_name(TOGETHER))
def test_sends_our_messages(bench, run, each):
    sent = [request["body"]["messages"] for request in run.sent_to(model_of(each))]
    assert sent == [our_messages(bench, each, row) for row in rows_of(each)]


@pytest.mark.parametrize(**by_name(CALLED))
def test_sends_our_request_with_the_connections_key(bench, run, each):
    entry = ModelEntry(**entry_of(each), params={"stream": False})
    composition = compose(each.project, entry, each.folder, bench.templates, rows_of(each)[0])
    ours = bench.prepare(composition, bench.connections.get(entry.model.partition("/")[0])).request
    sent = run.sent_to(each.name)[0]
    assert ours.url.endswith(sent["path"])
    if each.name.startswith("anthropic") and "temperature" not in ours.body:
        assert notes_with("a temperature of 0", exported(bench, "promptfoo", each, **entry_of(each)))
        ours.body["temperature"] = 0
    assert evened(sent["body"]) == evened(ours.body)
    assert (OWN_KEY in str(sent["headers"])) == ("ollama" not in each.name)


def evened(value):
    """Without the differences in spelling that mean the same to a provider."""
    if isinstance(value, list):
        is_text = all(isinstance(part, dict) and "text" in part for part in value)
        return "\n\n".join(part["text"] for part in value) if is_text else list(map(evened, value))
    if not isinstance(value, dict):
        return value
    return {key.replace("_", "").lower(): evened(item) for key, item in value.items() if key != "stream" and item != {}}


def test_no_vendors_key_goes_to_another_address(run):
    assert VENDOR_KEY not in str(run.requests)


def test_the_file_as_it_is_sends_every_value_unchanged(bench, promptfoo):
    each = with_cases(samples.with_values(*VALUES))
    sent = promptfoo.run(exported(bench, "promptfoo", each, model="test/tiny").text).requests
    assert [request["body"] for request in sent] == [
        {"model": "tiny", "messages": our_messages(bench, each, row)} for row in each.rows
    ]


@pytest.mark.parametrize("name", REFUSED)
def test_other_logic_is_refused_with_its_line(bench, name):
    with pytest.raises(LogicRefusedError, match="line 2"):
        exported(bench, "promptfoo", LOGIC[name])


def test_the_embedded_model_gets_an_echo_and_a_note(bench):
    result = exported(bench, "promptfoo", samples.CONVERSATION, model="local/smollm2-360m")
    assert yaml.safe_load(result.text)["providers"] == [{"id": "echo", "config": samples.PARAMS}]
    assert notes_with("cannot call local/smollm2-360m", result)


def test_a_setting_that_promptfoo_would_fill_in_is_refused(bench):
    with pytest.raises(InputError, match="no escape"):
        exported(bench, "promptfoo", sample("stop", {}, params={"stop": "{{ env.HOME }}"}))


def test_a_schema_that_refers_to_itself_is_left_out_with_a_note(bench):
    schema = {"type": "object", "properties": {"next": {"$ref": "#"}}}
    result = exported(bench, "promptfoo", sample("tree", {}, output_schema=schema))
    assert "$ref" not in result.text
    assert notes_with("references in the output schema", result)
