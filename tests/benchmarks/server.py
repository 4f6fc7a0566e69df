"""An OpenAI-compatible server. It prints its port, and ends when its input closes.

The model `paced-N` writes N chunks, at 1,000 a second. `line-N` writes N characters on one line, as fast as it can.
Any other answers "positive" at once.
"""

import asyncio
import json
import re
import sys
import time

from tests.support.server import DONE, delta, says, usage

CHUNK_CHARACTERS = 100  # of a `line`
_WORDS = ("The", " answer", " comes", " in", " small", " pieces", ",", " like", " tokens", ".")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
_END = delta(finish="stop") + usage(11, 7) + DONE
_STREAMED = b"".join(says("posi", "tive").parts)
_CHOICE = {"index": 0, "message": {"role": "assistant", "content": "positive"}, "finish_reason": "stop"}
_WHOLE = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}).encode()


def paced_pieces(count):
    return ["\n\n" if number % 61 == 60 else _WORDS[number % len(_WORDS)] for number in range(count)]


async def _write_paced(writer, count):
    events, began, written = [*map(delta, paced_pieces(count)), _END], time.monotonic(), 0
    writer.write(_HEAD % (b"text/event-stream", sum(map(len, events))))
    while written < len(events) and not writer.is_closing():
        await asyncio.sleep(0.001)
        due = int((time.monotonic() - began) * 1000)
        writer.write(b"".join(events[written:due]))
        written = due


async def _reply(writer, body):
    kind, _, size = body["model"].partition("-")
    if kind == "paced":
        await _write_paced(writer, int(size))
    elif kind == "line":
        events = delta(('{"key":12},' * 10)[:CHUNK_CHARACTERS]) * (int(size) // CHUNK_CHARACTERS) + _END
        writer.write(_HEAD % (b"text/event-stream", len(events)) + events)
    elif body.get("stream"):
        writer.write(_HEAD % (b"text/event-stream", len(_STREAMED)) + _STREAMED)
    else:
        writer.write(_HEAD % (b"application/json", len(_WHOLE)) + _WHOLE)


async def _serve(reader, writer):
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            await _reply(writer, json.loads(body))
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main():
    server = await asyncio.start_server(_serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main())
