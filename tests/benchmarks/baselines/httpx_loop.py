"""URL CALLS AT_ONCE. Streams each answer, and does nothing else. A client for each worker is httpx at its cheapest."""

import asyncio
import json
import ssl
import sys

import httpx


async def _ask(client, url, number):
    messages = [{"role": "user", "content": f"Classify the sentiment: Review number {number}: I liked it"}]
    text = ""
    async with client.stream("POST", url, json={"model": "a", "messages": messages, "stream": True}) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                for choice in json.loads(line[6:])["choices"]:
                    text += choice["delta"]["content"] or ""
    assert text == "positive"


async def _work(url, numbers, tls):
    async with httpx.AsyncClient(trust_env=False, verify=tls) as client:
        for number in numbers:
            await _ask(client, url, number)


async def main(url, calls, at_once):
    numbers, tls = iter(range(int(calls))), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    await asyncio.gather(*(_work(url, numbers, tls) for _ in range(int(at_once))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
