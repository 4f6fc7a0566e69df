import asyncio
import copy
import pickle

import pytest

import workbench
from tests.support.rounds import sent
from tests.support.server import fails, says


def test_turns_replace_the_sample_history_and_share_their_values(saved, server):
    sample = [{"role": "user", "content": "sample"}]
    layers = {"system": "For {{ name }}.", "instruction": [{"history": "history"}]}
    path = saved(layers, variables={"history": sample}, cases=[{"input": "a", "name": "b", "history": sample}])
    chat = workbench.load(path).conversation({"name": "Ada"})
    server.script = [says("One."), says("Two.")]
    chat.complete("First")
    chat.complete({"input": "Second", "name": "Bo"})
    assert [sent(server, 0)[0], *sent(server)] == [
        ("system", "For Ada."),
        ("system", "For Bo."),
        ("user", "First"),
        ("assistant", "One."),
        ("user", "Second"),
    ]
    assert chat.messages[2:] == [{"role": "user", "content": "Second"}, {"role": "assistant", "content": "Two."}]


async def test_the_projects_memory_sums_up_earlier_turns(saved, server):
    chat = workbench.load(saved(memory={"kind": "summary", "keep": 0})).conversation()
    server.script = [says("Hello, Ada."), says("She is Ada."), says("Ada.")]
    assert "".join([chunk.text async for chunk in chat.stream("I am Ada.")]) == "Hello, Ada."
    await chat.async_complete("Who am I?")
    assert sent(server, 2) == [("system", "Summary of what came before: She is Ada."), ("user", "Who am I?")]


async def test_a_turn_that_fails_or_is_left_is_forgotten(prompt, server):
    chat = prompt.conversation()
    server.script = [fails(400, "No."), says("Half", server.gate()), says("Yes.")]
    with pytest.raises(workbench.ProviderError):
        await chat.async_complete("Fails")
    async for _ in chat.stream("Left"):
        break
    await chat.async_complete("Kept")
    assert [each["content"] for each in chat.messages] == ["Kept", "Yes."]
    assert sent(server)[1:] == [("user", "Kept")]


async def test_turns_that_overlap_are_all_kept(prompt, server):
    chat = prompt.conversation()
    await asyncio.gather(*map(chat.async_complete, "abc"))
    await chat.async_complete("d")
    assert sorted(text for role, text in sent(server) if role == "user") == list("abcd")


@pytest.mark.parametrize("twin_of", [copy.copy, lambda chat: pickle.loads(pickle.dumps(chat))])
def test_a_copy_goes_its_own_way(server, twin_of):
    chat = workbench.Prompt(purpose="Reply.", model="test/tiny", tools=[copy.copy]).conversation()
    chat.complete("Shared")
    twin = twin_of(chat)
    twin.complete("Own")
    assert (len(chat.messages), len(twin.messages), sent(server)[-1]) == (2, 4, ("user", "Reply.\n\nOwn"))


def test_each_turn_brings_its_own_input(prompt):
    with pytest.raises(workbench.InputError, match="each turn"):
        prompt.conversation({"input": "Hi"})
    with pytest.raises(workbench.InputError, match="needs a text"):
        prompt.conversation().complete({"input": 4})
