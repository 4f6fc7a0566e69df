"""What `workbench desk` does, once its options are read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from workbench.agent.desk_files import Opened, known_path, open_files, write_files
from workbench.agent.links import code_to_allow
from workbench.agent.names import safe_name
from workbench.agent.rounds import turn_of_series
from workbench.app.services import Services
from workbench.calls.compose import Brief
from workbench.cli.inputs import Inputs
from workbench.cli.output import CALL_FAILED, INTERRUPTED, print_json, say, say_error, warn, write
from workbench.cli.work.streaming import Playing
from workbench.cli.work.terminal_user import TerminalUser
from workbench.cli.work.trust import refuse_unallowed
from workbench.core.diff import unified_diff
from workbench.core.errors import InputError
from workbench.core.files import path_inside
from workbench.core.i18n import tr
from workbench.project.desk import TEXT_NAME, Desk, Files, Round, changes_between, files_after
from workbench.rendering.desk_text import whole


@dataclass(frozen=True, slots=True)
class Rounds:
    inputs: Inputs
    model: str | None
    files: Sequence[Path]
    text: str | None
    purposes: Sequence[str]
    writes: bool
    as_json: bool

    async def carry_out(self, services: Services) -> int:
        inputs = self.inputs
        opened = open_files(self.files, inputs.folder) if self.files else Opened(self._desk_of_text(), {}, [])
        warn(*opened.warnings)
        brief = inputs.compose([inputs.first_entry(self.model)], services.templates)[0].brief
        refuse_unallowed(code_to_allow(brief.project, brief.folder, services.scripts))
        desk, status = await self._play(services, brief, opened.desk)
        current = files_after(desk.original, desk.rounds)
        changes = changes_between(desk.original, current)
        if self.as_json:
            rounds = [_round_json(each) for each in desk.rounds]
            print_json(
                {"original": whole(desk.original), "current": whole(current), "files": current, "rounds": rounds}
            )
        for name in () if self.as_json else changes:
            write("\n" + unified_diff(name, desk.original.get(name, ""), current.get(name, "")))
        if self.writes and not status:
            return self._write(opened, current)
        if changes and self.text is None:
            say(
                tr("No file was written, as a round failed.")
                if self.writes
                else tr("No file was written. --write does that.")
            )
        return status

    def _desk_of_text(self) -> Desk:
        return Desk(original={} if self.text is None else {TEXT_NAME: self.text.replace("\r\n", "\n")})

    async def _play(self, services: Services, brief: Brief, desk: Desk) -> tuple[Desk, int]:
        """It ends at a round that fails, as the later ones build on it."""
        user = TerminalUser()
        for number, purpose in enumerate(self.purposes, 1):
            if not self.as_json:
                say(f"[{number}] {purpose}")
            begin = partial(turn_of_series, brief=brief, desk=desk, purposes=self.purposes)
            playing = Playing(services, self.inputs, user, begin)
            try:
                await playing.show(quiet=self.as_json)
            except asyncio.CancelledError:  # Ctrl+C
                await playing.stop()
                return desk.with_round(playing.turn.so_far()), INTERRUPTED
            desk = desk.with_round(done := playing.turn.so_far())
            if done.report:
                say(tr("Round {n} was not applied: {cause}", n=number, cause=done.report))
            if not done.counts:
                return desk, CALL_FAILED
        return desk, 0

    def _write(self, opened: Opened, current: Files) -> int:
        """A new file goes beside the opened ones, or else into the working folder."""
        desk, folder = opened.desk, self.inputs.folder
        try:
            names = [name for name, text in changes_between(desk.original, current).items() if text is not None]
            targets = {
                name: known_path(desk, name, folder, opened.paths) or path_inside(Path(), safe_name(name))
                for name in names
            }
            write_files(desk, current, targets, folder)
        except InputError as error:
            say_error(error.message)
            return CALL_FAILED
        for path in targets.values():
            say(tr("{name} is saved.", name=path))
        for name in desk.original.keys() - current.keys():
            say(tr("{name} is gone from the desk, but its file was not deleted.", name=name))
        return 0


def _round_json(done: Round) -> dict[str, Any]:
    uses = (use for step in done.steps for use in step.uses)
    return {
        "purpose": done.purpose,
        "answer": done.answer.as_json(),
        "tools": [
            {"name": use.name, "arguments": use.arguments, "result": use.result, "is_error": use.is_error}
            for use in uses
        ],
        "changed": list(done.changes),
        "not_applied": done.report or None,
    }
