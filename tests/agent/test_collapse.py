import json

import pytest

from tests.support.rounds import answered, calls, code, played, sent
from tests.support.server import fails, says

FILLER = " lorem ipsum" * 40


def size_of(body):
    return len(json.dumps(body["messages"])) // 5


@pytest.fixture
def narrow(server, connect):
    """A server that refuses more than `limit` tokens, as OpenAI words it."""
    connect()

    def set_limit(limit, reply=lambda _: says("ok")):
        def answer(body):
            if size_of(body) > limit:
                words = f"maximum context length is {limit} tokens. However, you requested {size_of(body)} tokens."
                return fails(400, words, code="context_length_exceeded")
            return says("In short.") if str(body["messages"][0]["content"]).startswith("Summarise") else reply(body)

        server.script = [answer]

    return set_limit


def examples(*topics):
    return [{"examples": [{"input": topic + FILLER, "output": "x"} for topic in topics]}]


async def test_the_least_useful_examples_go_first_and_the_rest_keep_their_order(services, server, narrow):
    narrow(280)
    layers = {
        "system": "Rules.",
        "instruction": examples("rain today", "songs", "rain", "flights"),
        "purpose": "rain today?",
    }
    answer = await answered(services, layers)
    assert [text.removesuffix(FILLER) for role, text in sent(server) if role != "assistant"] == [
        "Rules.",
        "rain today",
        "rain",
        "rain today?",
    ]
    assert (answer.text, answer.notes) == (
        "ok",
        ("To fit the context, the least useful examples were dropped; 2 are left.",),
    )


async def test_a_known_context_size_saves_the_failed_call(services, server, narrow, home):
    narrow(280)
    (home / "catalogue.json").write_text(
        json.dumps({"format": 1, "rules": [{"models": ["tiny"], "context_size": 230}]})
    )
    assert (await answered(services, {"instruction": examples(*"abcd"), "purpose": "a"})).text == "ok"
    assert len(server.requests) == 1
    answer = await answered(services, {"purpose": FILLER * 9})
    assert (answer.error.current_size > 700, answer.error.target_size, len(server.requests)) == (True, 230, 1)


async def test_old_history_is_summarised_and_no_call_loses_its_result(services, server, narrow):
    narrow(420)
    call = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]}
    turn = [call, {"role": "tool", "tool_call_id": "c", "content": FILLER}]
    chat = [message for n in range(6) for message in ({"role": "user", "content": f"q{n}"}, *turn)]
    answer = await answered(
        services, {"instruction": [{"history": "chat"}], "purpose": "Now"}, variables={"chat": chat}
    )
    roles = [role for role, _ in sent(server)]
    assert (answer.text, sent(server)[0]) == ("ok", ("system", "Summary of what came before: In short."))
    assert roles[1:] == ["user", "assistant", "tool"] * roles.count("tool") + ["user"] and ("user", "q5") in sent(
        server
    )


async def test_the_original_becomes_a_diff_and_the_current_desk_stays_whole(services, server, narrow):
    text = "\n".join(f"line_{n} = {n}" for n in range(100))
    narrow(460, lambda _: code(text.replace("= 50", "= 51")))
    desk = await played(services, ["one", "two"], {"a.py": text + "\n"}, {"system": "Edit."})
    prompt = sent(server)[1][1]
    assert "-line_50 = 50\n+line_50 = 51" in prompt and prompt.count("line_99") == 1 and "\n\ntwo\n\n" in prompt
    assert "To fit the context, the original desk is shown as a diff." in desk.rounds[1].answer.notes


async def test_a_huge_result_is_cut_but_stays_with_its_call(services, server, narrow):
    narrow(500, lambda body: says("ok") if len(body["messages"]) > 1 else calls(("big", {})))
    answer = await answered(services, tools=[{"name": "big", "mock": FILLER * 20}], agent={})
    assert [role for role, _ in sent(server)] == ["user", "assistant", "tool"] and "left out" in sent(server)[2][1]
    assert (answer.text, answer.tool_calls[0].result) == ("ok", FILLER * 20)


async def test_what_must_not_be_touched_fails_with_both_sizes(services, server, narrow):
    narrow(100)
    answer = await answered(services, {"system": examples("a"), "purpose": FILLER, "current_desk": FILLER})
    assert answer.error.model_dump(exclude={"message"}) == {
        "kind": "context_too_large",
        "current_size": size_of(server.requests[0].body),
        "target_size": 100,
    }
    assert len(server.requests) == 1


async def test_rounds_that_the_prompt_leaves_out_are_not_summarised(services, server, narrow):
    narrow(100)
    layers = {"intermediate": [{"text": "Off", "enabled": False}]}
    desk = await played(services, ["one", FILLER * 2], {"a.py": "x"}, layers)
    assert (desk.rounds[1].answer.error.kind, len(server.requests)) == ("context_too_large", 2)
