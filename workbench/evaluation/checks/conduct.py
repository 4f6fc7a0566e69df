"""The checks of what a call did, rather than of what it said."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import parse_json
from workbench.core.money import money
from workbench.core.phrases import labelled, listed
from workbench.evaluation.checks.comparing import same_json
from workbench.evaluation.checks.findings import Finding, Test, Trial, clipped, quoted, shown
from workbench.evaluation.checks.marks import CheckError
from workbench.evaluation.checks.settings import Settings


def tool_called(settings: Settings) -> Test:
    name, expected, ignore_case = settings.text().strip(), _arguments(settings), settings.check.ignore_case

    def test(trial: Trial) -> Finding:
        calls = trial.subject.answer.tool_calls
        faults = [_wrong_argument(expected, call.arguments, ignore_case) for call in calls if call.name == name]
        if None in faults:
            return Finding(True, tr("must not call {name}", name=quoted(name)))
        if faults:
            return Finding(False, labelled(name, faults[-1] or ""))
        if not calls:
            return Finding(False, tr("expected a call of {name}, but no tool was called", name=quoted(name)))
        called = clipped(listed(dict.fromkeys(call.name for call in calls)))
        return Finding(False, tr("expected a call of {name}, got {given}", name=quoted(name), given=called))

    return test


def _arguments(settings: Settings) -> dict[str, Any]:
    arguments = settings.rendered(settings.check.arguments or {})
    try:
        arguments = parse_json(arguments) if isinstance(arguments, str) else arguments
    except InputError as error:
        raise InputError(tr("Its “arguments” cannot be read. {cause}", cause=error.message)) from None
    if not isinstance(arguments, dict):
        raise InputError(tr("Its “arguments” must be a JSON object."))
    return arguments


def _wrong_argument(expected: dict[str, Any], given: Any, ignore_case: bool) -> str | None:
    for name, value in expected.items():
        if not isinstance(given, dict):
            return tr("the arguments are not a JSON object")
        if name not in given:
            return tr("the argument {name} is missing", name=quoted(name))
        if not same_json(value, given[name], ignore_case):
            return tr("expected {name} = {value}, got {given}", name=name, value=shown(value), given=shown(given[name]))
    return None


def cost(settings: Settings) -> Test:
    most = settings.check.max or 0

    def test(trial: Trial) -> Finding:
        dollars = trial.subject.answer.cost
        if dollars is None:
            raise CheckError(tr("the cost is unknown: the model has no price, or the server counted no tokens"))
        return _within(dollars <= most, money(dollars), money(most))

    return test


def latency(settings: Settings) -> Test:
    most = settings.check.max or 0

    def test(trial: Trial) -> Finding:
        seconds = trial.subject.answer.timing.last_token
        if seconds is None:
            raise CheckError(tr("the answer was not timed"))
        return _within(seconds <= most, tr("{n:g} s", n=round(seconds, 3)), tr("{n:g} s", n=most))

    return test


def _within(holds: bool, amount: str, limit: str) -> Finding:
    if holds:
        return Finding(True, tr("{amount}; it must be more than {limit}", amount=amount, limit=limit))
    return Finding(False, tr("{amount}; the most is {limit}", amount=amount, limit=limit))
