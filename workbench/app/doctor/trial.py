"""Tries in a child process what may crash or hang."""

import asyncio
from typing import Any

from workbench.core.child import Child
from workbench.core.i18n import tr

PATIENCE_SECONDS = 30


async def tried(module: str, *arguments: str) -> dict[str, Any]:
    """The child's one message, or else `failure` with the reason."""
    try:
        child = Child(module, *arguments)
    except OSError as error:
        return {"failure": str(error)}
    try:
        result = await asyncio.wait_for(asyncio.to_thread(child.receive), PATIENCE_SECONDS)
    except TimeoutError:
        return {"failure": tr("no answer within {n} seconds", n=PATIENCE_SECONDS)}
    finally:
        child.kill()
    return result if isinstance(result, dict) else {"failure": tr("the trial crashed")}
