"""One variant of a prompt for one model, as every format sees it."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from jinja2.nodes import Name

from workbench.calls.compose import Brief
from workbench.connections.connection import Connection
from workbench.core.errors import InputError, PromptError
from workbench.core.i18n import tr
from workbench.core.messages import Span
from workbench.core.phrases import quoted_names, sentences
from workbench.evaluation.job import Bench
from workbench.exchange.exports.logic import InexpressibleError, Nodes, Template, frozen, names_in
from workbench.exchange.exports.parts import History, Picture, Words, parts_of
from workbench.exchange.signature import Variable, signature_of
from workbench.project.blocks import HistoryBlock
from workbench.project.schema import ModelEntry, Project, split_model
from workbench.project.tool_specs import tool_specs
from workbench.rendering.history import history_messages
from workbench.rendering.render import DESK, NO_DESK
from workbench.rendering.turns import react_words
from workbench.rendering.values import gather_values

T = TypeVar("T")


class LogicRefusedError(InputError):
    """Freezing would mend it."""


@dataclass(frozen=True, slots=True)
class Order:
    """What the user asks for."""

    project: Project
    folder: Path
    entry: ModelEntry  # it names the variant
    file_name: str  # of the export, which files beside it are named after
    given: Mapping[str, Any] = field(default_factory=dict)  # over the project's values
    freeze: bool = False
    with_test: bool = False


class Outline:
    """Making it blocks, and raises `InputError` for a prompt that could not be sent with any values."""

    def __init__(self, order: Order, bench: Bench, format_title: str) -> None:
        self.order, self.bench, self.format_title = order, bench, format_title
        self.dropped: list[str] = []
        self._frozen: list[tuple[Template, Nodes]] = []
        # A format sets these if they hold for it.
        self.chooses_examples = self.keeps_run_time_settings = False
        self.brief = Brief.of(_with_given(order), order.entry, order.folder)
        self.project = project = self.brief.project
        self.today = self.brief.compose(bench.templates)
        values = gather_values(project, order.folder, {})
        self.values, self.pending = values.known, values.pending  # a pending variable's value is a placeholder
        self._refuse_faults()
        self.params = self.today.params  # the column's, with ReAct's stop text
        self.tools = self.today.prompt.tools  # none under ReAct, whose instruction is among the parts
        words = react_words(project.agent) if project.tools else None
        opening = words.filled(words.instruction, tuple(tool_specs(project.tools, order.folder))) if words else ""
        parts = list(parts_of(project, order.folder, self.today.prompt, opening))
        self.parts = [part for part in parts if part.layer != "prefix"]
        self.prefix = [part.template for part in parts if part.layer == "prefix" and isinstance(part, Words)]
        self.histories = {part.name for part in parts if isinstance(part, History)}
        signature = signature_of(project, order.folder, bench.templates, runs_chains=False)
        self.cases = signature.cases
        self.variables: tuple[Variable, ...] = tuple(map(self._as_exported, signature.variables))

    @property
    def stem(self) -> str:
        return Path(self.order.file_name).stem

    @property
    def files_folder(self) -> str:
        """Beside the export, for its pictures and fragments."""
        return re.sub(r"\W+", "_", self.stem) + "_files"

    def copy_name(self, name: str) -> str:
        """Where the copy of a project's file goes."""
        inner = posixpath.normpath(name.replace("\\", "/"))
        if inner.startswith(("/", "../")) or Path(inner).is_absolute():
            message = tr("{name} cannot be copied into {folder}. Name it from the project's folder, without “..”.")
            raise InputError(message.format(name=name, folder=self.files_folder))
        return f"{self.files_folder}/{inner}"

    @property
    def model(self) -> str:
        """Its name at the provider."""
        return split_model(self.order.entry.model)[1]

    @cached_property
    def connection(self) -> Connection:
        """Raises `InputError` if this machine does not have it."""
        connection = self.bench.connections.get(split_model(self.order.entry.model)[0])
        if not connection.base_url and os.environ.get(variable := connection.vendor.host_variable):
            self.drop(tr("The server's address is the one that {name} has here.", name=variable))
        return connection

    def usable(self, name: str, value: Any) -> Any:
        """A history may be stored in ways that other tools do not read, such as JSON text."""
        if name not in self.histories or value is None:
            return value
        try:
            messages = history_messages(value, HistoryBlock(history=name), Span("", "instruction", ""))
        except InputError as error:
            raise InputError(tr("“{name}” is not a history. {cause}", name=name, cause=error.message)) from None
        return [message.as_json() for message in messages]

    def case_values(self) -> Iterator[dict[str, Any]]:
        """Of each case, those that the prompt reads."""
        for case in self.cases.cases:
            names = (each.name for each in self.variables if each.name in case.values)
            yield {name: self.usable(name, case.values[name]) for name in names}

    def drop(self, note: str) -> None:
        if note not in self.dropped:
            self.dropped.append(note)

    def written(self, template: Template, write: Callable[[Nodes], T]) -> T:
        """`write` raises `InexpressibleError` for what its format cannot say, which is then refused or frozen."""
        try:
            return write(template.nodes)
        except InexpressibleError as error:
            line = error.line
        outcome = self.bench.templates.render(template.engine, template.source, self.values, self.order.folder)
        nodes, fixed = frozen(template, outcome, self.values, (each.name for each in self.variables))
        cause = tr("{format} cannot express this.", format=self.format_title)
        try:
            result = write(nodes)
        except InexpressibleError as error:
            raise InputError(template.at(error.line, cause)) from None
        missing = {fault.get("missing") for fault in outcome["faults"]}
        if lacking := [name for name in fixed if name in missing or name in self.pending]:
            advice = tr("To freeze it, give {names} a value.", names=quoted_names(lacking))
            raise InputError(template.at(line, sentences(cause, advice)))
        if not self.order.freeze:
            advice = tr("Simplify it, or freeze the block at today's values (--freeze).")
            raise LogicRefusedError(template.at(line, sentences(cause, advice)))
        note = tr("Frozen at today's values of {names}.", names=quoted_names(fixed)) if fixed else tr("Frozen.")
        self.drop(template.at(line, note))
        self._frozen.append((template, nodes))
        self._forget_unread()
        return result

    def _templates(self) -> Iterator[Template]:
        yield from (part.template for part in self.parts if isinstance(part, Words))
        yield from (part.path for part in self.parts if isinstance(part, Picture))
        yield from self.prefix

    def _as_exported(self, variable: Variable) -> Variable:
        """One that is always printed and has no value is required too."""
        printed = (node.name for each in self._templates() for node in each.nodes if isinstance(node, Name))
        required = variable.required or (variable.sample is None and variable.name in printed)
        return replace(variable, required=required, sample=self.usable(variable.name, variable.sample))

    def _forget_unread(self) -> None:
        """A variable that is frozen wherever it occurs would be taken, and do nothing."""
        read = set(self.histories)
        for template in self._templates():
            nodes = next((nodes for each, nodes in self._frozen if each is template), None)
            if nodes is None and template.fragments:
                return
            read.update(name.name for name in names_in(template.nodes if nodes is None else nodes))
        self.variables = tuple(each for each in self.variables if each.name in read)

    def _refuse_faults(self) -> None:
        """A variable without a value is no fault here: the program will give one."""
        faults = [
            problem
            for problem in self.today.prompt.problems
            if not problem.variable or problem.variable in self.values or problem.variable in self.project.sources
        ]
        if faults:
            raise PromptError("\n".join(map(str, faults)))
        if not self.today.prompt.variables:
            self.today.prompt.check()


def _with_given(order: Order) -> Project:
    """Outside the Desk view, `desk` is a variable like any other."""
    project = order.project
    variables = {**project.variables, **order.given}
    sources = {name: source for name, source in project.sources.items() if name not in order.given}
    variables |= {DESK: NO_DESK} if variables.get(DESK) is None and DESK not in sources else {}
    return project.model_copy(update={"variables": variables, "sources": sources})
