"""The long-lived parts, made once for a process and shared by its windows or its command."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import ExitStack, aclosing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.calls.compose import Composition
from workbench.calls.prepare import Call, prepare
from workbench.calls.prices import Prices, with_cost
from workbench.calls.vectors import Vectors
from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.answer import Answer
from workbench.core.chunks import Chunk
from workbench.core.folders import Folders
from workbench.core.i18n import tr, trn
from workbench.history.cache import AnswerCache
from workbench.history.store import History
from workbench.project.consent import Consents
from workbench.project.schema import split_model
from workbench.providers.base import ModelInfo
from workbench.providers.embedded.embeddings import Embedder
from workbench.providers.embedded.engine import EmbeddedEngine
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.local import LocalModels
from workbench.providers.registry import Providers
from workbench.rendering.templates import Templates
from workbench.rendering.workers import RenderWorkers
from workbench.scripts.runner import Scripts

if TYPE_CHECKING:
    from workbench.agent.events import Event
    from workbench.agent.stage import Stage
    from workbench.agent.tools.toolbox import User
    from workbench.evaluation.checks.runtime import CheckRuntime
    from workbench.evaluation.job import Bench


@dataclass(frozen=True, slots=True)
class Probe:
    """What a test of a connection found."""

    summary: str
    models: list[ModelInfo]


class Services:
    def __init__(self, folders: Folders, connections: ConnectionStore | None = None) -> None:
        self.folders = folders
        self.connections = connections or ConnectionStore(folders)
        self.workers = RenderWorkers()
        self.templates = Templates(self.workers)
        self._transport = LazyTransport()
        self._engine = EmbeddedEngine(folders.cache / "models")
        self.local_models = LocalModels(self._engine)
        self._providers = Providers(self._transport, self.local_models)
        self.prices = Prices(folders.config / "prices.json")
        self.history = History(folders)
        self.cache = AnswerCache(folders.cache / "answers.sqlite")
        self.embedder = Embedder(folders.cache / "models")
        self.vectors = Vectors(self.embedder, self.connections, self._providers)
        self.consents = Consents(folders.config)
        self.scripts = Scripts(self.consents)
        self._closing = ExitStack()
        for part in (self._engine, self.embedder, self.scripts, self.workers, self.cache, self.history):
            self._closing.callback(part.close)

    @cached_property
    def checks(self) -> "CheckRuntime":
        from workbench.evaluation.checks.runtime import CheckRuntime

        runtime = CheckRuntime(self.scripts, self.embedder.embed, self.embedder.is_downloaded)
        self._closing.callback(runtime.close)
        return runtime

    @cached_property
    def bench(self) -> "Bench":
        """For evaluations, whose modules load only when one is made."""
        from workbench.evaluation.earlier import EarlierRuns
        from workbench.evaluation.job import Bench

        kept = self.cache, self.history, self.checks, EarlierRuns(self.folders.data / "evaluations"), self.vectors
        return Bench(self.templates, self.connections, self.prepare, self.prices, *kept)

    def prepare(self, composition: Composition, connection: Connection | None = None) -> Call:
        """Without a connection, it looks one up, which may wait for the keyring."""
        connection = connection or self.connections.get(split_model(composition.entry.model)[0])
        return prepare(composition, connection, self._providers)

    def send(self, call: Call, project_path: Path | None = None, *, record: bool = True) -> AsyncGenerator[Chunk, None]:
        from workbench.calls.recording import recorded
        from workbench.calls.send import send

        access = partial(asyncio.to_thread, self.connections.access, call.connection)
        chunks = with_cost(send(call, access), call, self.prices)
        return recorded(chunks, call, project_path, self.history, self.prices) if record else chunks

    def stage(
        self, project_path: Path | None, user: "User", listen: Callable[["Event"], None], *, record: bool = True
    ) -> "Stage":
        """For the loop, with calls that stream and, with `record`, are kept in the history."""
        from workbench.agent.stage import Stage
        from workbench.calls.send import assembler_for

        async def ask(call: Call, pass_on: Callable[[Chunk], None]) -> Answer:
            assembler = assembler_for(call)
            async with aclosing(self.send(call, project_path, record=record)) as chunks:
                async for chunk in chunks:
                    assembler.add(chunk)
                    pass_on(chunk)
            return assembler.answer()

        return Stage(self.templates, self.prepare, self.scripts, self.vectors, ask, user, listen)

    async def probe(self, connection: Connection, **secrets: str | None) -> Probe:
        """Asks the server for its models, which costs nothing. `secrets` are for `ConnectionStore.access`."""
        access = await asyncio.to_thread(self.connections.access, connection, **secrets)
        models = await self._providers.get(connection.wire).list_models(access)
        return Probe(_summary(access, len(models)), models)

    def close(self) -> None:
        self._closing.close()

    async def aclose(self) -> None:
        self.close()
        await self._transport.aclose()


def _summary(access: Access, count: int) -> str:
    connection = access.connection
    summary = trn(
        "{title} answers and lists {n} model. Route: {route}.",
        "{title} answers and lists {n} models. Route: {route}.",
        count,
        title=connection.title,
        route=access.route.description,
    )
    if access.key and connection.vendor.open_model_list:
        summary += " " + tr("It lists them for anyone, so the key was not tested.")
    return summary
