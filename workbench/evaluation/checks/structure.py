"""The checks that parse the answer. All but the cheapest are made by the inspector, within its limits."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json
from workbench.evaluation.checks.findings import Finding, Test, Trial
from workbench.evaluation.checks.runtime import CheckRuntime
from workbench.evaluation.checks.settings import Settings


def is_json(_: Settings) -> Test:
    return _parses_as_json


def _parses_as_json(trial: Trial) -> Finding:
    try:
        parse_json(trial.text)
    except InputError as error:
        return Finding(False, error.message)
    return Finding(True, tr("must not be valid {language}", language="JSON"))


def syntax(settings: Settings) -> Test:
    return _inspected(settings.runtime, settings.check.type)


def json_schema(settings: Settings) -> Test:
    schema = settings.schema()
    if objection := settings.runtime.objection("schema", schema):
        raise InputError(tr("The schema is not usable: {cause}.", cause=objection.rstrip(".。")))
    return _inspected(settings.runtime, "json-schema", schema)


def json_path(settings: Settings) -> Test:
    path = settings.text("path").strip()
    if not path:
        raise settings.empty("path")
    if objection := settings.runtime.objection("path", path):
        raise InputError(tr("The path is not usable: {cause}.", cause=objection))
    return _inspected(settings.runtime, "json-path", path, settings.expected(), settings.check.ignore_case)


def sql(settings: Settings) -> Test:
    check = settings.check
    setup = settings.file() if check.file else settings.text("setup") if check.setup else ""
    return _inspected(settings.runtime, "sql", settings.text(), setup)


def _inspected(runtime: CheckRuntime, job: str, *settings: Any) -> Test:
    async def test(trial: Trial) -> Finding:
        holds, reason, labels, _ = await runtime.in_thread(runtime.inspect, job, trial.text, *settings)
        return Finding(holds, reason, labels and tuple(labels))

    return test
