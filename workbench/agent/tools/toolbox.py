"""The tools of one round: what the model is told of them, and what each call gives."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

from workbench.agent.tools.arguments import ArgumentChecker
from workbench.agent.tools.calculator import calculate
from workbench.agent.tools.desk_files import read_file, save_file
from workbench.agent.tools.mcp import START_SECONDS, start_session
from workbench.agent.tools.mocks import from_table, from_template, with_defaults
from workbench.agent.tools.results import cut, failure, raised
from workbench.agent.tools.scratch import Scratch
from workbench.agent.tools.stopping import stoppable
from workbench.agent.tools.terminal import run_command
from workbench.core.errors import InputError
from workbench.core.i18n import in_english, tr
from workbench.core.jsontext import as_text
from workbench.core.phrases import listed
from workbench.core.suggest import did_you_mean
from workbench.core.tools import ToolResult, ToolSpec
from workbench.project.consent import Code
from workbench.project.desk import Files, ToolUse, changed
from workbench.project.server_command import server_code, server_title
from workbench.project.tool_specs import as_written, tool_specs
from workbench.project.tools import USUAL_SECONDS, Tool
from workbench.rendering.templates import Templates
from workbench.scripts.runner import NotAllowedError, ScriptError, Scripts

if TYPE_CHECKING:
    from workbench.agent.tools.mcp_session import Session

_GRACE_SECONDS = 5  # after which a function's process ends itself, should this one be gone

# Functions of this very process, by the name of the tool whose source they replace. They have no time limit.
Functions = Mapping[str, Callable[[dict[str, Any]], Awaitable[ToolResult]]]


class User(Protocol):
    async def result_of(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        """For a tool that asks. None declines."""

    async def approves(self, command: str) -> bool: ...


class Nobody:
    """For a round that no one attends."""

    async def result_of(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        return None

    async def approves(self, command: str) -> bool:
        return False


def unallowed_code(tools: Sequence[Tool], folder: Path, scripts: Scripts) -> list[Code]:
    """Blocks. Raises `InputError` for code that cannot be read."""
    codes = []
    for tool in tools:
        if tool.python:
            codes.append(scripts.code(folder, tool.python))
        elif tool.mcp:
            codes.append(server_code(tool.mcp, folder))
        elif tool.builtin == "terminal":
            codes.append(Code.of(folder, "terminal", tr("The terminal, which asks before each command"), {}))
    return [code for code in dict.fromkeys(codes) if not scripts.allows(code)]


class _Entry(NamedTuple):
    tool: Tool
    spec: ToolSpec
    session: "Session | None" = None


class Toolbox:
    """Entering it raises `InputError`. `files` is replaced, never changed in place, and may be set between calls."""

    def __init__(
        self,
        tools: Sequence[Tool],
        folder: Path,
        templates: Templates,
        scripts: Scripts,
        user: User,
        files: Files,
        functions: Functions | None = None,
    ) -> None:
        self._tools, self._folder, self._templates, self._scripts, self._user = tools, folder, templates, scripts, user
        self.files, self._functions = dict(files), functions or {}
        self.specs: list[ToolSpec] = []
        self._entries: dict[str, _Entry] = {}
        self._sessions: dict[str, Session] = {}
        self._scratch, self._checker = Scratch(), ArgumentChecker()
        self._scratch_turn = asyncio.Lock()
        self._has_scratch = self._servers_have_desk = False

    async def __aenter__(self) -> Self:
        if not self._tools:
            return self
        for code in await asyncio.to_thread(unallowed_code, self._tools, self._folder, self._scripts):
            raise NotAllowedError(code)
        written = await asyncio.to_thread(tool_specs, self._tools, self._folder)
        named = (tool for tool in self._tools if tool.called)
        self._entries = {spec.name: _Entry(tool, spec) for tool, spec in zip(named, written, strict=True)}
        async with AsyncExitStack() as undo:
            undo.push_async_exit(self.__aexit__)
            await self._start_servers()
            await self._take_servers_tools()
            undo.pop_all()
        self.specs = [entry.spec for entry in self._entries.values()]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._checker.close()
        for session in self._sessions.values():
            session.end()
        try:
            for session in self._sessions.values():
                await session.aclose()
        finally:
            if self._has_scratch:
                await asyncio.shield(asyncio.to_thread(self._scratch.close))

    async def use(self, use: ToolUse) -> ToolUse:
        """Whatever goes wrong becomes the result, for the model to read."""
        approved = None
        try:
            result = await self._refusal(use)
            if result is None and self._entries[use.name].tool.builtin == "terminal":
                approved = await self._user.approves(use.arguments["command"])
                result = None if approved else failure("The user did not allow this command, so it was not run.")
            result = result or await self._run(self._entries[use.name], use.arguments)
        except (InputError, ScriptError) as error:
            result = failure(f"The tool failed: {error}")
        except Exception as error:
            result = raised(error)
        return use.model_copy(update={"result": cut(result.text), "is_error": result.is_error, "approved": approved})

    async def _start_servers(self) -> None:
        servers = {server_title(tool.mcp): tool.mcp for tool in self._tools if tool.mcp}
        self._servers_have_desk = bool(self.files) and any(server.command for server in servers.values())
        try:
            place = await self._lay_out() if self._servers_have_desk else self._folder
        except OSError as error:
            raise InputError(tr("The desk cannot be copied for the tools: {cause}.", cause=error.strerror)) from None
        for title, server in servers.items():
            seconds = max(START_SECONDS, *(tool.timeout or 0 for tool in self._tools if tool.mcp == server))
            self._sessions[title] = await start_session(server, self._folder, place, seconds)

    async def _take_servers_tools(self) -> None:
        for tool, title in ((tool, server_title(tool.mcp)) for tool in self._tools if tool.mcp):
            session = self._sessions[title]
            offered = await session.tools()
            if tool.called:
                self._entries[tool.called] = _Entry(tool, as_written(tool, _pick(offered, tool.called, title)), session)
                continue
            for spec in offered:
                if (other := self._entries.get(spec.name)) is None:
                    self._entries[spec.name] = _Entry(tool, spec, session)
                elif not (other.tool.called and other.tool.mcp and server_title(other.tool.mcp) == title):
                    message = tr("Two tools are called “{name}”. One of them is from the MCP server {server}.")
                    raise InputError(message.format(name=spec.name, server=title))

    async def _refusal(self, use: ToolUse) -> ToolResult | None:
        if use.name not in self._entries:
            known = f"The tools are: {', '.join(self._entries)}." if self._entries else "There are no tools."
            return failure(f'There is no tool "{use.name}". {known}')
        schema = self._entries[use.name].spec.parameters
        if not isinstance(use.arguments, dict):
            example = ", ".join(f'"{name}": …' for name in schema.get("properties", {}))
            return failure(f"The arguments must be a JSON object: {{{example}}}")
        objection = await stoppable(partial(self._checker.objection, schema, use.arguments))
        return failure(objection) if objection else None

    async def _run(self, entry: _Entry, arguments: dict[str, Any]) -> ToolResult:
        tool, spec, _ = entry
        if function := self._functions.get(spec.name):
            return await function(with_defaults(spec, arguments))
        if tool.ask:
            given = await self._user.result_of(spec.name, arguments)
            return failure("The user did not give a result.") if given is None else ToolResult(given)
        with in_english():  # the model reads why a tool failed
            return await self._run_source(entry, arguments)

    async def _run_source(self, entry: _Entry, arguments: dict[str, Any]) -> ToolResult:
        tool, spec, session = entry
        seconds = tool.timeout or USUAL_SECONDS
        if tool.mock is not None:
            render = partial(from_template, tool.mock, spec, arguments, self._templates, self._folder)
            return await _within(seconds, asyncio.to_thread(render))
        if tool.table is not None:
            return from_table(tool.table, spec, arguments)
        if tool.python:
            call = partial(self._call_function, tool.python, arguments, seconds)
            return await (self._in_scratch(call) if self.files else call(self._folder))
        if session:
            if self._servers_have_desk and tool.mcp and tool.mcp.command:
                return await self._in_scratch(lambda _: _within(seconds, session.call(spec.name, arguments)))
            return await _within(seconds, session.call(spec.name, arguments))
        return await self._run_builtin(tool, arguments, seconds)

    async def _run_builtin(self, tool: Tool, arguments: dict[str, Any], seconds: float) -> ToolResult:
        match tool.builtin:
            case "calculator":
                return await _within(seconds, asyncio.to_thread(calculate, arguments["expression"]))
            case "read_file":
                return read_file(self.files, arguments.get("name"))
            case "save_file":
                result, changes = save_file(self.files, arguments["name"], arguments["text"])
                self.files = changed(self.files, [changes])
                return result
            case "terminal":
                command = arguments["command"]
                return await self._in_scratch(lambda place: stoppable(partial(run_command, command, place, seconds)))
        return failure("The tool cannot be run, as the project gives it no source of results.")

    async def _call_function(self, function: str, arguments: dict[str, Any], seconds: float, place: Path) -> ToolResult:
        call = partial(self._scripts.call, self._folder, function, keywords=arguments, place=place)
        limit = seconds + _GRACE_SECONDS
        return await _within(seconds, stoppable(lambda stop: ToolResult(as_text(call(seconds=limit, stopper=stop)))))

    async def _in_scratch(self, work: Callable[[Path], Awaitable[ToolResult]]) -> ToolResult:
        """What it did before it failed counts too, as it would in a real folder."""
        async with self._scratch_turn:
            place = await self._lay_out()
            try:
                return await work(place)
            finally:
                changes = await asyncio.to_thread(self._scratch.changes)
                self.files = changed(self.files, [changes])

    async def _lay_out(self) -> Path:
        self._has_scratch = True
        return await asyncio.to_thread(self._scratch.lay_out, self.files)


async def _within(seconds: float, work: Awaitable[ToolResult]) -> ToolResult:
    try:
        async with asyncio.timeout(seconds):
            return await work
    except TimeoutError:
        return failure(f"The tool was stopped after {seconds:g} seconds.")


def _pick(offered: Sequence[ToolSpec], name: str, server: str) -> ToolSpec:
    for spec in offered:
        if spec.name == name:
            return spec
    names = [spec.name for spec in offered]
    hint = did_you_mean(name, names) or " " + tr("It has: {names}.", names=listed(names) or tr("none"))
    raise InputError(tr("The MCP server {server} has no tool “{name}”.", server=server, name=name) + hint)
