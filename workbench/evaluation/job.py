"""What is to be evaluated, and the parts that it takes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from workbench.calls.bulk import BulkCaller, Limits
from workbench.calls.compose import Composition
from workbench.calls.prepare import Call
from workbench.calls.prices import Prices
from workbench.calls.vectors import Vectors
from workbench.connections.connection import Connection
from workbench.connections.store import ConnectionStore
from workbench.core.jsontext import format_json
from workbench.evaluation.checks.checker import CheckRuntime
from workbench.evaluation.earlier import EarlierRuns
from workbench.evaluation.results import Column
from workbench.history.cache import AnswerCache
from workbench.history.store import History
from workbench.project.encode import encode
from workbench.project.schema import MAIN_VARIANT, ModelEntry, Project, split_model
from workbench.rendering.templates import Templates


@dataclass(frozen=True, slots=True)
class Bench:
    templates: Templates
    connections: ConnectionStore
    prepare: Callable[[Composition, Connection], Call]
    prices: Prices
    cache: AnswerCache
    history: History
    checks: CheckRuntime
    earlier: EarlierRuns
    vectors: Vectors

    def caller(self, job: "Job", limits: Limits) -> BulkCaller:
        bill = partial(self.history.add_spending, job.project.id, job.path)
        return BulkCaller(self.connections, self.prices, self.cache, limits, bill)


@dataclass(frozen=True, slots=True)
class Job:
    project: Project
    folder: Path
    path: Path | None = None
    models: Sequence[ModelEntry] = ()  # none means all of the project's
    variants: Sequence[str] = ()  # likewise
    repeats: int = 1
    given: Mapping[str, Any] = field(default_factory=dict)  # over the project's values, and under a case's
    cases_file: Path | None = None  # in place of the project's cases
    renames: Mapping[str, str] = field(default_factory=dict)

    @property
    def variant_names(self) -> list[str]:
        return list(dict.fromkeys(self.variants or [MAIN_VARIANT, *self.project.variants]))

    @property
    def owner(self) -> str:
        """Names the project among the earlier runs. Its id will not do, as copies share it and it comes late."""
        return str(self.path.resolve() if self.path else self.folder)

    def columns(self) -> tuple[Column, ...]:
        """Every variant on the first model, then on the next."""
        setups, variants = model_setups(self.models or self.project.columns()), self.variant_names
        shortened = Counter(split_model(setup)[1] for setup in setups)
        columns: list[Column] = []
        for setup, entry in setups.items():
            first, short = len(columns), split_model(setup)[1]
            model = short if shortened[short] == 1 else setup
            for variant in variants:
                parts = [variant] * (len(variants) > 1 or len(setups) == 1) + [model] * (len(setups) > 1)
                baseline = first if len(columns) > first else 0 if columns else None
                chosen = entry.model_copy(update={"variant": None if variant == MAIN_VARIANT else variant})
                columns.append(Column(chosen, setup, model, " · ".join(parts), baseline))
        return tuple(columns)


def model_setups(entries: Sequence[ModelEntry]) -> dict[str, ModelEntry]:
    """The distinct models, by name. Columns that differ only in their variant are one."""
    distinct: dict[tuple[str, str], ModelEntry] = {}
    for entry in entries:
        distinct.setdefault((entry.model, _own_settings(entry)), entry)
    uses = Counter(model for model, _ in distinct)
    return {f"{model} ({own})" if own and uses[model] > 1 else model: each for (model, own), each in distinct.items()}


def _own_settings(entry: ModelEntry) -> str:
    written = encode(entry.model_copy(update={"variant": None}))
    fields = {name: value for name, value in written.items() if name != "model"} if isinstance(written, dict) else {}
    settings = {**fields.pop("params", {}), **fields}
    return ", ".join(f"{name} {format_json(value, None)}" for name, value in settings.items())
