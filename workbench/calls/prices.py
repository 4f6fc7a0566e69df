"""What calls cost: by the user's own prices, else by the table of genai-prices."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from workbench.calls.prepare import Call
from workbench.connections.addresses import is_loopback, origin
from workbench.connections.connection import Connection
from workbench.core.chunks import Chunk, Cost, Finish, Note, Usage
from workbench.core.errors import InputError
from workbench.core.files import write_atomically
from workbench.core.formats import read_settings
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.project.schema import split_model

Pricer = Callable[[Usage], float | None]  # None if the price or a count is unknown

_FORMAT = 1
_MILLION = 1_000_000
# What genai-prices calls our presets. It has no prices for Qwen, Hunyuan or ERNIE.
_VENDORS = {
    **{name: name for name in ("openai", "azure", "anthropic", "deepseek", "mistral", "openrouter")},
    "gemini": "google",
    "moonshot": "moonshotai",
    "glm": "zhipuai",
}


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def __post_init__(self) -> None:
        if not all(0 <= dollars < _MILLION**2 for dollars in (self.input, self.output)):
            raise InputError(tr("A price must be 0 or more, and within reason."))

    def __str__(self) -> str:
        return tr("free") if not (self.input or self.output) else f"${self.input:g} / ${self.output:g}"


class Prices:
    """The first look at the table takes a while, so the window asks from a thread."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def own(self) -> dict[str, Price]:
        """The user's, by CONNECTION/MODEL."""
        return read_settings(self.path, _FORMAT, _read_prices) if self.path.exists() else {}

    def trouble(self) -> str:
        """Why the user's prices are left out of costs, if they are. It fails no call."""
        try:
            self.own()
        except InputError as error:
            return tr("Your own prices were not used. {cause}", cause=error.message)
        return ""

    def set(self, model: str, price: Price | None) -> None:
        prices = {name: asdict(each) for name, each in {**self.own(), model: price}.items() if each}
        write_atomically(self.path, format_json({"format": _FORMAT, "prices": prices}).encode() + b"\n")

    def price(self, connection: Connection, model: str) -> Price | None:
        """For short prompts; some models charge more for long ones."""
        sample = 1000
        costs = [self.cost(connection, model, usage) for usage in (Usage(sample, 0), Usage(0, sample))]
        known = [round(cost * _MILLION / sample, 6) for cost in costs if cost is not None]
        return Price(*known) if len(known) == len(costs) else None

    def cost(self, connection: Connection, model: str, usage: Usage) -> float | None:
        return self._pricer(connection, model)(usage)

    def pricer(self, connection: Connection, model: str) -> Pricer:
        """For many calls: it reads no file again, and the table is loaded by the time it returns."""
        price = self._pricer(connection, model)
        price(Usage(1, 1))
        return price

    def _pricer(self, connection: Connection, model: str) -> Pricer:
        own = None
        with suppress(InputError):  # `trouble` tells of it
            own = self.own().get(f"{connection.name}/{model}")
        if own is None and _is_free(connection, model):
            return lambda _: 0

        def price(usage: Usage) -> float | None:
            if usage.input_tokens is None or usage.output_tokens is None:
                return None
            if own:
                return (usage.input_tokens * own.input + usage.output_tokens * own.output) / _MILLION
            return _listed_cost(connection, model, usage)

        return price


def _read_prices(data: dict[str, Any]) -> dict[str, Price]:
    if not isinstance(data.get("prices"), dict):
        raise InputError(tr("It has no object “prices”."))
    prices = {}
    for model, row in data["prices"].items():
        try:
            prices[model] = Price(float(str(row["input"])), float(str(row["output"])))
        except (ValueError, LookupError, TypeError):
            cause = tr("“{model}” needs an “input” and an “output”, each a number of 0 or more.", model=model)
            raise InputError(cause) from None
    return prices


def _is_free(connection: Connection, model: str) -> bool:
    """A model server on this machine. A custom one there may be a gateway, and Ollama passes cloud models on."""
    is_server = not connection.vendor.needs_key and bool(connection.vendor.base_url) and not model.endswith("cloud")
    return connection.is_embedded or (is_server and is_loopback(urlsplit(connection.address).hostname or ""))


def _listed_cost(connection: Connection, model: str, usage: Usage) -> float | None:
    vendor, usual = _VENDORS.get(connection.preset), connection.vendor.base_url
    if vendor is None or (connection.preset != "azure" and origin(connection.address) != origin(usual)):
        return None  # whoever is at another address has prices of their own
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        return float(genai_prices.calc_price(counts, model, provider_id=vendor).total_price)
    except (LookupError, ValueError):
        return None


async def with_cost(chunks: AsyncGenerator[Chunk, None], call: Call, prices: Prices) -> AsyncGenerator[Chunk, None]:
    """Adds the cost before the finish, unless the provider has stated it."""
    usage, is_stated = Usage(), False
    async with aclosing(chunks):
        async for chunk in chunks:
            if isinstance(chunk, Usage):
                usage = chunk
            elif isinstance(chunk, Cost):
                is_stated = True
            elif isinstance(chunk, Finish) and not is_stated:
                dollars = await asyncio.to_thread(prices.cost, call.connection, split_model(call.model)[1], usage)
                if dollars is not None:
                    yield Cost(dollars)
                if trouble := await asyncio.to_thread(prices.trouble):
                    yield Note(trouble)
            yield chunk
