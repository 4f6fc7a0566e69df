"""Runs every rule on a variant. It sends nothing, reads no key and runs none of the project's code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.calls.compose import Composition
from workbench.calls.prepare import Call
from workbench.connections.connection import Connection
from workbench.core.errors import InputError
from workbench.core.layers import LAYERS
from workbench.evaluation.checks.checker import CheckRuntime
from workbench.project.schema import MAIN_VARIANT, ModelEntry, Project, split_model
from workbench.project.variants import apply_variant
from workbench.rendering.render import render
from workbench.rendering.templates import Templates
from workbench.rendering.values import gather_values
from workbench.tuning.lint import braces, fences, invisible, leaks, prefix, size, tags, variables
from workbench.tuning.lint.case_facts import CaseReader
from workbench.tuning.lint.examples import ExampleChecks
from workbench.tuning.lint.findings import Finding
from workbench.tuning.lint.silencing import is_silenced
from workbench.tuning.lint.subject import Subject
from workbench.tuning.lint.usage import usage_of

_RULES = (
    variables.render_errors,
    variables.misspelt_variables,
    braces.single_braces,
    invisible.invisible_characters,
    leaks.cases_in_examples,
)
# A template that failed is shown as its source, which would mislead these.
_RULES_OF_THE_RENDERED = (
    tags.unclosed_tags,
    fences.unclosed_fences,
    prefix.prefix_whitespace,
    prefix.stops_in_prefix,
    size.context_limit,
    size.early_variables,
)


@dataclass(frozen=True, slots=True)
class Scope:
    folder: Path
    variant: str = MAIN_VARIANT
    connections: Mapping[str, Connection] = field(default_factory=dict)  # a model without one has no known limit
    models: Sequence[ModelEntry] = ()  # none means all of the project's
    given: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Report:
    findings: Sequence[Finding] = ()  # in the order of the prompt
    silenced: Sequence[Finding] = ()


class Linter:
    """Keep it for as long as the project is open: it remembers the cases and the examples' marks."""

    def __init__(
        self,
        templates: Templates,
        prepare: Callable[[Composition, Connection], Call],
        checks: Callable[[], CheckRuntime],
    ) -> None:
        self._templates, self._prepare = templates, prepare
        self._cases, self._examples = CaseReader(), ExampleChecks(templates, checks)

    def lint(self, stored: Project, scope: Scope) -> Report:
        """Blocks, so not for a thread that runs an event loop. Raises `InputError` for an unknown variant."""
        subject = self._subject(stored, scope)
        is_broken = any(problem.block and not problem.variable for problem in subject.prompt.problems)
        rules = (*_RULES, self._examples.findings, *(() if is_broken else _RULES_OF_THE_RENDERED))
        found = [finding for rule in rules for finding in rule(subject)]
        found += list(variables.unused_variables(subject, found))
        if subject.cases.failure:
            found.append(Finding("unreadable-cases", subject.cases.failure))
        distinct = {(each.rule, each.location, each.message): replace(each, variant=scope.variant) for each in found}
        ordered = sorted(distinct.values(), key=_position)
        return Report(
            [each for each in ordered if not is_silenced(stored, each)],
            [each for each in ordered if is_silenced(stored, each)],
        )

    def _subject(self, stored: Project, scope: Scope) -> Subject:
        project, folder, given = apply_variant(stored, scope.variant), scope.folder, dict(scope.given)
        usage, prompt = usage_of(stored, folder), render(project, folder, self._templates, given)
        cases = self._cases.read(stored, folder, {"input", *stored.variables, *stored.sources, *prompt.variables})
        known = gather_values(project, folder, given).known
        # A variable that the cases set needs no sample value.
        if borrowed := cases.values(0, prompt.variables.keys() - known.keys()) if len(cases) else {}:
            given |= borrowed
            prompt = render(project, folder, self._templates, given)

        def call(entry: ModelEntry, values: Mapping[str, Any]) -> Call | None:
            if (connection := scope.connections.get(split_model(entry.model)[0])) is None:
                return None
            rendered = render(project, folder, self._templates, {**given, **values}) if values else prompt
            params = project.params.overridden_by(entry.params)
            try:
                return self._prepare(Composition(project, entry, folder, given, rendered, params), connection)
            except InputError:
                return None  # about the model and not the prompt, so the preview and a run report it

        columns = scope.models or project.columns()
        return Subject(project, scope.variant, folder, known | borrowed, prompt, cases, usage, columns, call)


def _position(finding: Finding) -> tuple[int, int, int]:
    location = finding.location
    layer = LAYERS.index(location.layer) if location.layer else len(LAYERS)
    return layer, location.index or 0, location.line or location.example or 0
