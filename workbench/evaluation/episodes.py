"""Cells that take the loop: several turns, a desk, tools, chained prompts, or embeddings."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbench.agent.links import involved, linked_calls
from workbench.agent.rounds import play, setting_of
from workbench.agent.stage import Stage
from workbench.agent.turn import Turn
from workbench.calls.bulk import BulkCaller
from workbench.calls.cache_keys import KEY_BYTES, call_key
from workbench.calls.compose import Brief, Composition
from workbench.calls.health import Health
from workbench.calls.plain import plain_brief
from workbench.calls.prepare import Call
from workbench.cases.case import Case
from workbench.core.answer import Answer, Failure
from workbench.core.chunks import Chunk
from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes
from workbench.core.jsontext import as_text
from workbench.evaluation.job import Bench
from workbench.project.blocks import TextBlock
from workbench.project.desk import Desk, Files
from workbench.project.encode import encode
from workbench.project.includes import included_names
from workbench.project.named_files import named_files
from workbench.project.schema import Project, split_model
from workbench.rendering.templates import Templates
from workbench.rendering.values import gather_values

_NEVER_SENT = ("id", "name", "description", "variants", "cases", "checks", "silenced", "session", "save_session")
_LASTING_ERRORS = ("bad_request", "context_too_large")  # asking again would not mend them


@dataclass(frozen=True, slots=True)
class Episode:
    brief: Brief
    original: Files
    purposes: tuple[str, ...]  # none for a case that is one call of the loop, outside any desk

    @classmethod
    def of(cls, brief: Brief, case: Case) -> "Episode":
        if not (case.turns or case.desk):
            return cls(brief, {}, ())
        last = brief.given.get("input", brief.project.variables.get("input"))
        return cls(brief, case.desk or {}, (*case.turns, as_text(last or "")))

    def first(self, templates: Templates) -> Composition:
        """Blocks."""
        if not self.purposes:
            return self.brief.compose(templates)
        brief, scene = setting_of(self.brief, Desk(original=dict(self.original)), None, self.purposes[0])
        return brief.compose(templates, scene)

    def side_calls(
        self, first: Composition, templates: Templates, prepare: Callable[[Composition], Call]
    ) -> list[Call]:
        """Blocks, and raises `InputError`. Those of its links, and one like those to its memory's own model."""
        calls, memory = linked_calls(first, templates, prepare), self.brief.project.memory
        if memory.model and memory.kind in ("summary", "facts") and len(self.purposes) > 1:
            calls.append(prepare(plain_brief(memory.model, None, {}, purpose="?").compose(templates)))
        return calls

    def key(self, calls: Sequence[Call], sample: int, recipe: str) -> bytes:
        """Blocks. `calls` are the first and its side calls. All that shapes the later ones is taken in too."""
        brief = self.brief
        values = gather_values(brief.project, brief.folder, brief.given)
        # A fragment that only a later round includes has not yet told which variables it reads.
        may_read_any = values.pending or (len(self.purposes) > 1 and _has_fragments(brief.project))
        read = {
            name: value for name, value in values.known.items() if may_read_any or name in calls[0].prompt.variables
        }
        facts = json.dumps([recipe, self.purposes, dict(self.original), read], sort_keys=True)
        return hashlib.sha256(b"".join(call_key(call, sample) for call in calls) + facts.encode()).digest()[:KEY_BYTES]


def _has_fragments(project: Project) -> bool:
    texts = (block.text_for(project.locale) for _, block in project.all_blocks() if isinstance(block, TextBlock))
    return any(map(included_names, texts))


def needs_loop(project: Project) -> bool:
    is_chained = any(source.prompt for source in project.sources.values())
    return bool(project.agent and project.tools) or is_chained or project.needs_vectors


def recipe_of(project: Project, folder: Path) -> str:
    """Blocks. A digest of the prompt, its chained prompts and their files, without what only tests them."""
    digest = hashlib.sha256()
    for number, (each, place) in enumerate(involved(project, folder)):
        left_out = {*_NEVER_SENT, *(() if number else ("variables", "models"))}
        bare = each.model_copy(update={name: Project.model_fields[name].default for name in left_out})
        digest.update(json.dumps(encode(bare)).encode())
        unchained = bare.model_copy(
            update={"sources": {n: source for n, source in bare.sources.items() if source.file}}
        )
        for name in sorted(named_files(unchained, place)):
            try:
                digest.update(read_bytes(path_inside(place, name)))
            except FileError:
                continue  # rendering reports it, if it is needed
    return digest.hexdigest()


class Player:
    """Plays episodes within a run's limits. Nobody is there to answer a tool or approve a command."""

    def __init__(self, bench: Bench, caller: BulkCaller) -> None:
        self._bench, self._caller = bench, caller
        self._connection = cache(bench.connections.get)
        self._room: dict[str, asyncio.Semaphore] = {}

    async def answer(self, episode: Episode, first: Call, key: bytes, sample: int, health: Health) -> Answer:
        """Each call is cached too, so that an episode that broke off goes on from there."""
        mishaps: list[Failure] = []

        async def ask(call: Call, _pass_on: Callable[[Chunk], None]) -> Answer:
            given = await self._caller.shared_answer(call, call_key(call, sample), health)
            if given.error and given.error.kind not in _LASTING_ERRORS:
                mishaps.append(given.error)
            return given

        bench, name = self._bench, first.connection.name
        stage = Stage(bench.templates, self._prepare, bench.checks.scripts, bench.vectors, ask)
        room = self._room.setdefault(name, asyncio.Semaphore(self._caller.most_at_once(first.connection)))
        async with room:  # each may hold servers and a folder of its own
            if episode.purposes:
                answer = await play(stage, episode.brief, episode.original, episode.purposes)
            else:
                answer = (await Turn(stage, episode.brief).complete()).lone_answer
        if mishaps and not answer.error:  # it went on without a summary, which is not the prompt that is being tested
            answer = answer.model_copy(update={"finish": "error", "error": mishaps[0]})
        if not answer.error:
            await bench.cache.put(key, answer)
        return answer

    def _prepare(self, composition: Composition) -> Call:
        return self._bench.prepare(composition, self._connection(split_model(composition.entry.model)[0]))
