import pytest

from tests.support.rounds import WITH_ADD, calls, code, played, sent
from tests.support.server import Reply, delta, fails, says
from workbench.project.desk import files_after

FILE = {"a.py": "x = 1\n"}
BAD_EDIT = "<<<<<<< SEARCH\ny = 1\n=======\ny = 2\n>>>>>>> REPLACE"


@pytest.fixture(autouse=True)
def _connected(connect):
    connect()


def now(desk):
    return files_after(desk.original, desk.line(desk.head))


async def test_each_round_sends_the_original_the_purpose_the_log_and_the_current_desk(services, server):
    server.script = [code("x = 2"), says("It is two."), code("x = 3")]
    desk = await played(services, ["Raise it", "What is it?", "Again"], FILE, {"system": "Edit."})
    start = "The desk at the start:\na.py\n```python\nx = 1\n```\n\n"
    assert sent(server, 0) == [
        ("system", "Edit."),
        ("user", f"{start}Raise it\n\nThe desk now:\na.py\n```python\nx = 1\n```"),
    ]
    log = "Done so far:\n1. Raise it\n   Reply: Done.\n   Changed: a.py\n2. What is it?\n   Reply: It is two."
    assert sent(server, 2)[1] == ("user", f"{start}Again\n\n{log}\n\nThe desk now:\na.py\n```python\nx = 2\n```")
    assert (desk.original, now(desk)) == (FILE, {"a.py": "x = 3\n"})


async def test_the_desk_layers_can_be_templated_or_switched_off_and_the_desk_is_data(services, server):
    server.script = [code("{{ input }}")]
    layers = {
        "original_desk": [{"text": "x", "enabled": False}],
        "purpose": "Fix:",
        "intermediate": "[{{ desk.steps }}]",
    }
    await played(services, ["one", "two"], FILE, layers | {"current_desk": "{{ desk.original }}→{{ desk.current }}"})
    assert sent(server) == [
        ("user", "Fix:\n\ntwo\n\n[1. one\n   Reply: Done.\n   Changed: a.py]\n\nx = 1\n→{{ input }}\n")
    ]


async def test_a_conversation_is_examples_then_turns_then_the_input_then_its_steps(services, server):
    server.script = [calls(("add", {"a": 1, "b": 2})), says("```\n3\n```"), calls(("add", {"a": 3, "b": 3})), says("6")]
    instruction = [{"examples": [{"input": "0+0", "output": "0"}]}, {"history": "chat"}]
    sample = {"chat": [{"role": "user", "content": "A sample"}]}
    desk = await played(services, ["1+2", "Twice"], None, {"instruction": instruction}, variables=sample, **WITH_ADD)
    first = [("user", "1+2"), ("assistant", None), ("tool", "3"), ("assistant", "```\n3\n```")]
    assert sent(server) == [
        ("user", "0+0"),
        ("assistant", "0"),
        *first,
        ("user", "Twice"),
        ("assistant", None),
        ("tool", "6"),
    ]
    assert now(desk) == {}


@pytest.mark.parametrize(
    ("reply", "is_logged"),
    [
        (says("```\nx = 9\n```", finish="length"), True),
        (Reply([delta("```\nx = 9\n```")]), False),
        (fails(400, "No."), False),
    ],
)
async def test_an_unfinished_answer_is_never_applied(services, server, reply, is_logged):
    server.script = [reply, says("Fine.")]
    desk = await played(services, ["first", "second"], FILE)
    assert now(desk) == FILE and ("1. first\n   Not applied" in sent(server)[0][1]) == is_logged
    assert "x = 9" not in sent(server)[0][1]


@pytest.mark.parametrize(("rules", "text"), [({}, "x = 1\n"), ({"whole_answers": True}, "Bonjour\n")])
async def test_a_plain_answer_is_a_reply_unless_the_project_says_otherwise(services, server, rules, text):
    server.script = [says("Bonjour")]
    assert now(await played(services, ["Translate"], FILE, desk=rules)) == {"a.py": text}


async def test_an_edit_that_does_not_apply_is_reported_in_the_next_round_or_at_once_by_the_loop(services, server):
    server.script = [says(BAD_EDIT)]
    desk = await played(services, ["one", "two"], FILE)
    assert (now(desk), len(server.requests)) == (FILE, 2) and "Not applied: Nothing was changed." in sent(server)[0][1]
    server.script = [says(BAD_EDIT), says(BAD_EDIT.replace("y", "x"))]
    desk = await played(services, ["one"], FILE, agent={})
    assert now(desk) == {"a.py": "x = 2\n"} and sent(server)[-1][1].startswith("Your edit was not applied.")


async def test_a_quoted_block_does_not_replace_what_a_tool_saved(services, server):
    saving = calls(("save_file", {"name": "a.py", "text": "x = 5\n"}), text="I will run\n```\nsave\n```")
    server.script = [saving, says("It printed\n```\nok\n```")]
    desk = await played(services, ["Save"], FILE, tools=[{"builtin": "save_file"}], agent={})
    assert now(desk) == {"a.py": "x = 5\n"} and sent(server, 0)[0] == sent(server, 1)[0]


def remembering(body):
    """Answers rounds with "ok", and the memory's calls with what they were shown."""
    first, last = (body["messages"][at]["content"] for at in (0, -1))
    if first.startswith("Keep notes"):
        return says("- **Ada**: likes tea" if "one" in last.partition("New rounds")[2] else "ada: moved\nBo: new")
    return says(f"<{' '.join(last.split())}>" if first.startswith("Summarise") else "ok")


@pytest.mark.parametrize(
    ("kind", "opening", "turns"),
    [
        ("buffer", [], ["one", "two", "three"]),
        ("window", [], ["three"]),
        (
            "summary",
            ["Summary of what came before: <Summary of what came before: <1. one Reply: ok> 2. two Reply: ok>"],
            ["three"],
        ),
        ("facts", ["What is known so far:\nAda: moved\nBo: new"], ["three"]),
    ],
)
async def test_memory(services, server, kind, opening, turns):
    server.script = [remembering]
    await played(services, ["one", "two", "three", "four"], memory={"kind": kind, "keep": 1})
    last = next(index for index, _ in enumerate(server.requests) if sent(server, index)[-1] == ("user", "four"))
    told = [message for turn in turns for message in (("user", turn), ("assistant", "ok"))]
    assert sent(server, last) == [*(("system", text) for text in opening), *told, ("user", "four")]


async def test_a_memory_that_cannot_be_written_forgets_nothing(services, server):
    desk = await played(services, ["one", "two"], memory={"kind": "summary", "keep": 0, "model": "nowhere/x"})
    assert sent(server)[0] == ("user", "one") and "memory was not updated" in desk.rounds[0].answer.notes[0]


async def test_a_summary_that_is_cut_off_does_not_stand_for_its_rounds(services, server):
    server.script = [says("ok"), says("The user", finish="length"), says("ok")]
    desk = await played(services, ["one", "two"], memory={"kind": "summary", "keep": 0})
    assert sent(server, 2)[0] == ("user", "one") and "memory was not updated" in desk.rounds[0].answer.notes[0]


@pytest.mark.parametrize("loop", [{}, {"agent": {"max_steps": 1}}])
async def test_words_beside_a_call_that_is_not_run_do_not_replace_the_file(services, server, loop):
    server.script = [calls(("add", {"a": 1, "b": 2}), text="Let me add.")]
    desk = await played(services, ["Go"], FILE, tools=WITH_ADD["tools"], desk={"whole_answers": True}, **loop)
    assert now(desk) == FILE


async def test_a_react_answer_that_is_cut_off_is_not_retold_as_a_final_one(services, server):
    server.script = [says("Thought: I must", finish="length"), says("Final Answer: 3")]
    await played(services, ["one", "two"], tools=WITH_ADD["tools"], agent={"protocol": "react"})
    assert ("assistant", "Thought: I must") in sent(server)


async def test_a_round_that_is_cut_off_does_not_leave_its_tools_work_half_done(services, server):
    server.script = [calls(("save_file", {"name": "a.py", "text": "half"})), says("And now", finish="length")]
    assert now(await played(services, ["Go"], FILE, tools=[{"builtin": "save_file"}], agent={})) == FILE
