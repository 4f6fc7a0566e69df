"""Short ways to ask the engine and to read its chunks."""

import asyncio

from workbench.core.chunks import Progress, TextDelta

MODEL = "smollm2-135m"


def body(text="Hello", prefix=None, **settings):
    messages = [{"role": "system", "content": "You are a helpful assistant."}, {"role": "user", "content": text}]
    if prefix is not None:
        messages.append({"role": "assistant", "content": prefix})
        settings["continue_final_message"] = True
    return {"model": MODEL, "messages": messages, "temperature": 0, "max_tokens": 8, **settings}


async def drain(stream):
    return [chunk async for chunk in stream]


async def ask(engine, *arguments, **settings):
    return await drain(engine.stream(body(*arguments, **settings)))


async def advance(stream, is_wanted):
    """Read up to the first chunk that is wanted, and leave the stream open."""
    async for chunk in stream:
        if is_wanted(chunk):
            return chunk
    raise AssertionError("The stream ended without the chunk.")


async def ended(child):
    while child.alive:  # noqa: ASYNC110 (a process has no event to wait for)
        await asyncio.sleep(0.01)


def says(word):
    return lambda chunk: isinstance(chunk, Progress) and chunk.message.startswith(word)


def is_text(chunk):
    return isinstance(chunk, TextDelta)


def text_of(chunks):
    return "".join(chunk.text for chunk in chunks if is_text(chunk))
