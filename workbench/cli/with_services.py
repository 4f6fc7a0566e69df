"""Runs a command's coroutine, and cleans up after it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from workbench.app.services import Services
from workbench.core.folders import Folders

T = TypeVar("T")


def with_services(work: Callable[[Services], Awaitable[T]], *, trust: bool = False) -> T:
    async def main() -> T:
        async with aclosing(Services(Folders.for_user())) as services:
            services.scripts.trust_all = trust
            return await work(services)

    return asyncio.run(main())
