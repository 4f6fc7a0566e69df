import datetime
import enum
import json
import pickle
import shutil
from types import MappingProxyType

import pytest

import workbench
from tests.support.command import workbench_json
from tests.support.rounds import sent
from tests.support.server import Reply, delta, fails, says
from workbench.api.runtime import close_runtimes
from workbench.core.folders import Folders
from workbench.core.layers import LONG_NAMES
from workbench.core.resources import resource_path
from workbench.history.records import Search
from workbench.history.store import History

TOO_LARGE = "This model's maximum context length is 100 tokens. However, your messages resulted in 250 tokens."


def test_the_request_is_the_one_that_the_command_line_shows(saved, server):
    examples = [{"input": f"about {word}", "output": word} for word in ("cats", "dogs", "owls")]
    path = saved(
        {
            "system": [{"text": "Main.", "id": "s"}],
            "instruction": [{"examples": examples, "select": {"count": 1}}],
            "prefix": "It is",
        },
        models=["test/other", {"model": "test/tiny", "params": {"seed": 4}}],
        params={"temperature": 0},
        variants={"terse": {"blocks": {"s": {"translations": {"zh": "{{ input | length }} 字"}}}}},
    )
    options = ["--model", "test/tiny", "--variant", "terse", "--locale", "zh", "--var", "input=dogs {{ x }}"]
    _, shown = workbench_json("render", path, *options)
    prompt = workbench.load(path, variant="terse", locale="zh")
    rendered = prompt.render({"input": "dogs {{ x }}"}, model="test/tiny")
    assert {**vars(rendered), "notes": list(rendered.notes)} == shown
    assert [each["content"] for each in rendered.messages] == ["12 字", "about dogs", "dogs", "dogs {{ x }}"]
    assert not server.requests
    prompt.complete("dogs {{ x }}", model="test/tiny")
    assert server.requests[0].body == shown["request"]["body"]


async def test_a_stream_adds_up_to_the_answer_that_complete_gives(prompt, server):
    server.script = [says(delta(reasoning_content="Hm."), "Hi ", "\ud83d", "\ude00", "!")]
    chunks = [chunk async for chunk in prompt.stream("Hello")]
    assert [chunk.text for chunk in chunks if chunk.text] == ["Hi ", "😀", "!"]
    assert "".join(chunk.reasoning for chunk in chunks) == "Hm."
    assert [chunk.answer is not None for chunk in chunks] == [False] * 4 + [True]
    for answer in (chunks[-1].answer, await prompt.async_complete("Hello"), prompt.complete("Hello")):
        assert (answer.text, answer.reasoning, answer.finish, answer.model) == ("Hi 😀!", "Hm.", "stop", "test/tiny")
        assert answer.usage == workbench.Usage(input_tokens=11, output_tokens=7)


def test_parameters_win_over_the_column_and_the_project_for_one_call(saved, server):
    column = {"model": "test/tiny", "params": {"seed": 1, "top_p": 0.5}}
    prompt = workbench.load(saved(models=[column], params={"temperature": 1}))
    prompt.complete("Hi", seed=2, temperature=None, stop=("END",))
    prompt.complete("Hi")
    names = ("seed", "top_p", "temperature", "stop")
    assert [[each.body.get(name) for name in names] for each in server.requests] == [
        [2, 0.5, None, ["END"]],
        [1, 0.5, 1, None],
    ]


def test_a_prompt_in_code_takes_the_layers_under_either_name():
    short = workbench.Prompt(**{layer: layer for layer in LONG_NAMES.values()}).render()
    assert short == workbench.Prompt(**LONG_NAMES).render()
    assert short.messages == [
        {"role": "system", "content": "system\n\ninstruction"},
        {"role": "user", "content": "original_desk\n\npurpose\n\nintermediate\n\ncurrent_desk"},
    ]
    assert (short.prefix, short.request) == ("prefix", None)


def test_a_prompt_in_code_has_a_folder_and_a_schema_that_no_caller_can_change(tmp_path):
    (tmp_path / "rules.txt").write_text("Rules.")
    schema = {"type": "object", "properties": {}}
    prompt = workbench.Prompt(system='{% include "rules.txt" %}', folder=tmp_path, output_schema=schema)
    body = prompt.render("Hi", model="test/tiny").request["body"]
    assert body["messages"][0]["content"] == "Rules."
    schema.clear()
    assert body["response_format"]["json_schema"]["schema"].pop("type") == "object"
    assert prompt.render("Hi", model="test/tiny").request["body"] != body


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"sytem": "x"}, "Did you mean “system”"),
        ({"system": "x", "system_prompt": "y"}, "both of its names"),
        ({"system": [{"text": "x", "rol": "user"}]}, r"system\[0\].rol"),
        ({"params": {"temperature": 3}}, "the most is 2"),
        ({"model": "tiny"}, "CONNECTION/MODEL"),
        ({"trust": "false"}, "True or False"),
        ({"folder": None}, "not a usable file name"),
    ],
)
def test_a_bad_prompt_in_code_is_refused(arguments, words):
    with pytest.raises(workbench.InputError, match=words):
        workbench.Prompt(**arguments)


def test_a_missing_file_or_variant_is_refused_and_an_unknown_field_is_noted(saved, tmp_path):
    with pytest.raises(workbench.InputError, match="does not exist"):
        workbench.load(tmp_path / "none.json")
    path = saved(variants={"terse": {}}, parms={})
    with pytest.raises(workbench.InputError, match="Did you mean “terse”"):
        workbench.load(str(path), variant="ters")
    assert "Did you mean “params”" in workbench.load(path).complete("Hi").notes[0]


def circular():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        ({"tone": "dry"}, {}, "needs a value for “input”"),
        ({"input": "Hi"}, {}, "needs a value for “tone”"),
        ({"input": "Hi", "tonee": "dry"}, {}, "Did you mean “tone”"),
        ({"input": [{"day": datetime.date.min}]}, {}, r"“input\[0\].day” has the type date"),
        ({"input": float("nan")}, {}, "not a number"),
        ({"input": 10**5000}, {}, "not a number"),
        ({"input": {1: 2}}, {}, "key 1 in “input”"),
        ({"input": circular()}, {}, "holds itself"),
        (["Hi"], {}, "must be a dict"),
        ("Hi", {"temperature": 9}, "the most is 2"),
        ("Hi", {"max_token": 9}, "Did you mean “max_tokens”"),
        ("Hi", {"response_format": {}}, "prefix layer"),
        ("Hi", {"model": ""}, "CONNECTION/MODEL"),
        ({"input": "Hi", "tone": "dry"}, {"model": "tesst/tiny"}, "Did you mean “test”"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_is_a_value_error_and_sends_nothing(saved, server, values, options, words):
    samples = {"input": "sample", "tone": "sample", "shop": "Lamps"}
    path = saved({"system": "{{ shop }} {{ tone }}"}, variables=samples, cases=[{"input": "a", "tone": "b"}])
    for ask in (workbench.load(path).render, workbench.load(path).complete):
        with pytest.raises(ValueError, match=words) as caught:
            ask(values, **options)
        assert (type(caught.value), caught.value.kind) == (workbench.InputError, "bad_input")
    assert not server.requests


def test_values_are_taken_as_plain_data_and_anew_for_each_call():
    class Size(enum.Enum):
        BIG = "big"

    prompt = workbench.Prompt(purpose="{{ shop }} {{ rows | tojson }}", variables={"shop": "Lamps"})
    rows = [(1, 2.5), MappingProxyType({"size": Size.BIG})]
    assert prompt.render({"rows": rows}).messages[0]["content"] == 'Lamps [[1, 2.5], {"size": "big"}]'
    rows[:] = [None]
    assert prompt.render({"rows": rows}).messages[0]["content"] == "Lamps [null]"


def test_every_example_of_the_gallery_renders_its_samples(tmp_path):
    paths = sorted(shutil.copytree(resource_path("examples"), tmp_path / "gallery").glob("en/*.json"))
    assert paths
    for path in paths:
        assert workbench.load(path).render(json.loads(path.read_bytes())["variables"]).messages


async def test_a_broken_stream_keeps_its_text_also_through_a_pickle(prompt, server):
    server.script, texts = [Reply([delta("Half")])], []
    with pytest.raises(workbench.ProviderError) as caught:
        async for chunk in prompt.stream("Hi"):
            texts.append(chunk.text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (texts, error.kind, error.answer.text, error.answer.finish) == (["Half"], "stream_error", "Half", "error")
    assert (type(error), str(error)) == (workbench.ProviderError, str(caught.value))
    assert b"workbench.api" not in pickle.dumps(error)


def test_an_answer_that_was_cut_off_is_no_failure(prompt, server):
    server.script = [says("Half", finish="length")]
    assert prompt.complete("Hi").finish == "length"


@pytest.mark.parametrize("in_link", [False, True])
def test_a_prompt_that_is_too_large_says_both_sizes(saved, server, in_link):
    saved(file="first.json", models=["test/small"])
    path = saved({"purpose": "{{ gist }}"}, sources={"gist": {"prompt": "first.json"}}) if in_link else saved()
    server.script = [fails(400, TOO_LARGE, code="context_length_exceeded")]
    with pytest.raises(workbench.ContextTooLargeError) as caught:
        workbench.load(path).complete("Hi")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.current_size, error.target_size) == (250, 100)
    assert error.model_name == ("test/small" if in_link else "test/tiny")


def test_a_prompt_that_is_too_large_is_shortened_and_sent_again(server):
    examples = [{"input": f"question {n} " * 20, "output": "yes"} for n in range(6)]
    prompt, events = workbench.Prompt(instruction=[{"examples": examples}], model="test/tiny"), []
    server.script = [fails(400, TOO_LARGE, code="context_length_exceeded"), says("Fits.")]
    assert prompt.complete("Hi", on_event=events.append).text == "Fits."
    assert [event.kind for event in events] == ["call_started", "shortened", "call_started", "text", "finished"]
    assert len(sent(server, 1)) < len(sent(server, 0))


async def test_only_the_last_prompt_of_a_chain_is_streamed(saved, server):
    saved({"purpose": "Sum up {{ input }}"}, file="first.json")
    prompt = workbench.load(saved({"purpose": "Translate {{ gist }}"}, sources={"gist": {"prompt": "first.json"}}))
    server.script = [says("gist"), says("Kern")]
    chunks = [chunk async for chunk in prompt.stream("this")]
    assert [sent(server, 0), sent(server, 1)] == [[("user", "Sum up this")], [("user", "Translate gist")]]
    assert ("".join(chunk.text for chunk in chunks), chunks[-1].answer.usage.input_tokens) == ("Kern", 22)


def test_calls_reach_the_history_only_when_asked(saved, home):
    before = set(home.rglob("*"))
    workbench.load(saved()).complete("Hi")
    assert set(home.rglob("*")) == before
    workbench.load(saved(), record=True).complete("Hi")
    close_runtimes()
    assert len(History(Folders.for_user()).find(Search())) == 1


def test_a_fragments_variables_are_known_though_the_samples_do_not_reach_them(tmp_path):
    (tmp_path / "a.txt").write_text("{{ city }}{% if loud %}!{% endif %}")
    purpose = "In {% if known %}{% include 'a.txt' %}{% endif %}"
    prompt = workbench.Prompt(purpose=purpose, variables={"known": False}, folder=tmp_path)
    assert prompt.render({"known": True, "city": "Oslo", "loud": True}).messages[0]["content"] == "In Oslo!"
