"""The engine with the real smollm2-135m."""

import asyncio
import math
from contextlib import closing

import pytest

from tests.providers.embedded.asking import MODEL, advance, ask, body, drain, is_text, says, text_of
from workbench.core.chunks import Finish, Note, Sent, TokenOdds, Usage
from workbench.core.errors import ContextTooLargeError
from workbench.providers.embedded.engine import EmbeddedEngine

FRANCE = "What is the capital of France?"
ENDLESS = {"text": "Count.", "prefix": "1, 2, 3, 4, 5, 6, 7, 8,", "max_tokens": None}


@pytest.fixture(scope="module")
def engine(models_folder):
    with closing(EmbeddedEngine(models_folder)) as engine:
        yield engine


def reading(chunks):
    """The first state of the bar, which starts at the tokens that were reused."""
    return next(filter(says("Reading"), chunks))


async def test_it_answers(engine):
    chunks = await ask(engine, FRANCE, max_tokens=None, reasoning_effort="low")
    assert text_of(chunks) == "The capital of France is Paris."
    assert chunks[-2:] == [Usage(27, 8), Finish("stop")]
    assert isinstance(chunks[0], Note)


async def test_max_tokens_cuts_the_answer(engine):
    chunks = await ask(engine, FRANCE, max_tokens=2)
    assert (text_of(chunks), chunks[-2].output_tokens, chunks[-1]) == ("The capital", 2, Finish("length"))


async def test_a_stop_text_may_span_tokens(engine):
    chunks = await ask(engine, FRANCE, stop=["al of Fr"])
    assert (text_of(chunks), chunks[-1]) == ("The capit", Finish("stop"))


async def test_the_possible_start_of_a_stop_text_is_not_lost(engine):
    assert text_of(await ask(engine, FRANCE, stop=["capital city"], max_tokens=2)) == "The capital"


@pytest.mark.parametrize(
    ("text", "prefix", "continuation"),
    [
        (FRANCE, "", "The capital"),
        (FRANCE, "The capital of France is", " Paris"),
        (FRANCE, "The capital of France is ", "Paris"),
        (FRANCE, "The capital of France is Par", "is"),
        ("Write a Python function that adds a and b.", "```python\ndef add(a, b):\n", "    return a"),
        ("Write a Python function that adds a and b.", "```python\ndef add(a, b):\n    ", "return a"),
    ],
)
async def test_a_prefix_is_continued_wherever_it_ends(engine, text, prefix, continuation):
    assert text_of(await ask(engine, text, prefix, max_tokens=4)).startswith(continuation)


async def test_the_prefix_counts_for_neither_stop_texts_nor_max_tokens(engine):
    chunks = await ask(engine, FRANCE, "The capital of France is", stop=[" is"], max_tokens=1)
    assert text_of(chunks) == " Paris"


async def test_characters_that_span_tokens_come_out_whole(engine):
    chunks = await ask(engine, "Repeat: " + "🦒" * 12, "🦒" * 5, max_tokens=7)
    pieces = [chunk.text for chunk in chunks if is_text(chunk)]
    assert pieces == ["🦒", "🦒"]  # three tokens each, and the unfinished third is dropped


async def test_a_seed_fixes_the_text(engine):
    texts = [text_of(await ask(engine, "Tell a story.", temperature=1.5, seed=seed)) for seed in (1, 2, 1)]
    assert texts[0] == texts[2] != texts[1]


async def test_the_unchanged_start_of_a_prompt_is_reused(engine):
    document = "The sky is blue. " * 20
    first = reading(await ask(engine, document + "Why?", max_tokens=1))
    await ask(engine, "Something else.", max_tokens=1)
    edited = reading(await ask(engine, document + "Really?", max_tokens=1))
    assert first.done < 20
    assert edited.done > 100


async def test_reading_can_be_cancelled_and_what_was_read_is_kept(engine):
    document = "Grass is green. " * 1500
    stream = engine.stream(body(document))
    reached = await advance(stream, lambda chunk: says("Reading")(chunk) and chunk.done > 64)
    await stream.aclose()
    stream = engine.stream(body(document))
    resumed = await advance(stream, says("Reading"))
    await stream.aclose()
    assert reached.done <= resumed.done < resumed.total


async def test_writing_can_be_cancelled_and_the_model_stays_loaded(engine):
    stream = engine.stream(body(**ENDLESS))
    await advance(stream, is_text)
    task = asyncio.create_task(drain(stream))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    chunks = await ask(engine, FRANCE, max_tokens=2)
    assert (chunks[0], text_of(chunks)) == (Sent(), "The capital")


async def test_calls_to_one_model_queue_and_can_leave_the_queue(engine):
    running, leaving, staying = (engine.stream(body(**given)) for given in (ENDLESS, ENDLESS, {"text": FRANCE}))
    await advance(running, is_text)
    for stream in (leaving, staying):
        await advance(stream, says(f"Waiting for {MODEL}"))
    await leaving.aclose()
    await running.aclose()
    assert text_of(await drain(staying)) == "The capital of France is Paris."


async def test_a_prompt_that_does_not_fit_gives_both_sizes(engine):
    with pytest.raises(ContextTooLargeError, match=r"9,020 tokens.*8,192") as caught:
        await ask(engine, "1" * 9000)
    assert (caught.value.current_size, caught.value.target_size) == (9020, 8192)


def odds_of(chunks):
    return [chunk for chunk in chunks if isinstance(chunk, TokenOdds)]


async def test_each_token_has_its_odds_only_on_request(engine):
    assert odds_of(await ask(engine, FRANCE)) == []
    odds = odds_of(await ask(engine, FRANCE, logprobs=True, top_logprobs=3))
    assert [each.token for each in odds] == ["The", " capital", " of", " France", " is", " Paris", "."]
    for each in odds:
        chances = [math.exp(logprob) for _, logprob in each.alternatives]
        assert each.alternatives[0] == (each.token, each.logprob)
        assert chances == sorted(chances, reverse=True) and sum(chances) <= 1
    assert len(odds[0].alternatives) == 3


async def test_the_odds_are_those_before_the_temperature(engine):
    settings = {"logprobs": True, "top_logprobs": 5, "max_tokens": 1, "seed": 1}
    cold, warm = [odds_of(await ask(engine, FRANCE, temperature=each, **settings))[0] for each in (0, 0.7)]
    assert cold.alternatives == warm.alternatives


@pytest.mark.parametrize(
    "settings",
    [
        {"stop": ["al of Fr"]},
        {"stop": [" of"]},
        {"stop": ["capital city"], "max_tokens": 2},
        {"prefix": "The capital of France is "},
        {"prefix": "The capital of France is Par"},
        {"prefix": "def add(a, b):\n    "},
    ],
)
async def test_the_tokens_join_to_the_continuation(engine, settings):
    chunks = await ask(engine, FRANCE, logprobs=True, top_logprobs=20, **settings)
    odds = odds_of(chunks)
    assert "".join(each.token for each in odds) == text_of(chunks) != ""
    assert all(each.token and all(math.isfinite(logprob) for _, logprob in each.alternatives) for each in odds)


async def test_a_character_of_several_tokens_belongs_to_the_last(engine):
    chunks = await ask(engine, "Repeat it.", prefix="🦜🦜🦜🦜🦜🦜🦜🦜", logprobs=True, max_tokens=7)
    tokens = [each.token for each in odds_of(chunks)]
    assert "".join(tokens) == text_of(chunks)
    assert tokens[0] == "" and "🦜" in tokens
