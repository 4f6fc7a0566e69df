"""The baseline: URL CALLS AT_ONCE. It streams each answer, and does nothing else."""

import asyncio
import json
import sys

import httpx


async def _work(client, url, numbers):
    for number in numbers:
        messages = [{"role": "user", "content": f"Classify the sentiment: Review number {number}: I liked it"}]
        text = ""
        async with client.stream("POST", url, json={"model": "a", "messages": messages, "stream": True}) as response:
            async for line in response.aiter_lines():
                if line.startswith("data: {"):
                    for choice in json.loads(line[6:])["choices"]:
                        text += choice["delta"]["content"] or ""
        assert text == "positive"


async def main(url, calls, at_once):
    numbers = iter(range(int(calls)))
    async with httpx.AsyncClient(trust_env=False) as client:
        await asyncio.gather(*(_work(client, url, numbers) for _ in range(int(at_once))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
