"""Fits a call's parameters to what the catalogue says of its model. Each change leaves a note."""

import json
from dataclasses import dataclass
from typing import Any

from workbench.core.i18n import tr
from workbench.core.params import EFFORTS, Effort, Params
from workbench.providers.catalogue import Abilities

_LEAST_BUDGET = 1024
_BUDGETS = {"minimal": _LEAST_BUDGET, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 24576, "max": 24576}


@dataclass(frozen=True, slots=True)
class Fitted:
    params: Params
    own_stops: tuple[str, ...]
    reasoning_fields: dict[str, Any]  # for the request's body
    refused: frozenset[str]  # all that the model does not take in this call
    notes: tuple[str, ...]


def fit_params(params: Params, able: Abilities, model: str) -> Fitted:
    values, notes = params.given(), list[str]()
    refused: set[str] = {*able.lacks, *able.refuses}
    cap = (None if "max_tokens" in refused else params.max_tokens) or able.default_max_tokens
    effort, fields = (None, {}) if "reasoning" in refused else _reasoning(params.reasoning, able, cap, model, notes)
    while_reasoning = able.refuses_while_reasoning if (effort != "none" if effort else able.reasons_by_default) else []
    for name in ("temperature", "top_p", "max_tokens", "seed", "reasoning", "logprobs"):
        if values.get(name) is None:
            continue
        if name in refused:
            notes.append(tr("{model} does not take “{name}” here, so it is not sent.", model=model, name=name))
        elif name in while_reasoning:
            notes.append(tr("{model} refuses “{name}” while it reasons, so it is not sent.", model=model, name=name))
        else:
            continue
        values[name] = None
    refused.update(while_reasoning)
    _fit_sampling(values, able, model, notes)
    stops = params.stop or []
    most = 0 if "stop" in refused else len(stops) if able.most_stops is None else able.most_stops
    if stops[most:] and most:
        message = tr("{model} takes only {most} stop texts; the workbench applies the others to the stream.")
        notes.append(message.format(model=model, most=most))
    elif stops[most:]:
        notes.append(tr("{model} takes no stop texts here; the workbench applies them to the stream.", model=model))
    if cap and not values.get("max_tokens"):
        notes.append(tr("This protocol needs “max_tokens”, so {cap} is sent.", cap=cap))
    values |= {"stop": stops[:most] or None, "max_tokens": cap, "reasoning": effort}
    return Fitted(params.model_copy(update=values), tuple(stops[most:]), fields, frozenset(refused), tuple(notes))


def _fit_sampling(values: dict[str, Any], able: Abilities, model: str, notes: list[str]) -> None:
    if (temperature := values.get("temperature")) is None:
        return
    low, high = able.temperature_range or (temperature, temperature)
    if not low <= temperature <= high:
        values["temperature"] = sent = min(max(temperature, low), high)
        message = tr("{model} takes a temperature from {low:g} to {high:g}, so {sent:g} is sent.")
        notes.append(message.format(model=model, low=low, high=high, sent=sent))
    if able.temperature_excludes_top_p and values.get("top_p") is not None:
        values["top_p"] = None
        notes.append(tr("{model} refuses “top_p” together with “temperature”, so it is not sent.", model=model))


def _reasoning(
    asked: Effort | None, able: Abilities, cap: int | None, model: str, notes: list[str]
) -> tuple[Effort | None, dict[str, Any]]:
    """The effort that is sent, and the fields that say it."""
    if asked is None:
        return None, {}
    # A low effort that the model lacks becomes its least, and never “none”.
    choices = [each for each in able.efforts or EFFORTS if each != "none" or asked == "none"] or [asked]
    effort = min(choices, key=lambda each: abs(EFFORTS.index(each) - EFFORTS.index(asked)))
    if effort != asked:
        message = tr("{model} has no reasoning effort “{asked}”, so “{sent}” is sent.")
        notes.append(message.format(model=model, asked=asked, sent=effort))
    if effort == "none":
        return effort, able.reasoning_off or {}
    template = json.dumps(able.reasoning_on or {})
    if '"$budget"' in template:
        if cap is not None and cap <= _LEAST_BUDGET:
            message = tr("{model} needs “max_tokens” above {least} to reason, so “reasoning” is not sent.")
            notes.append(message.format(model=model, least=_LEAST_BUDGET))
            return None, {}
        budget = _BUDGETS[effort] if cap is None else max(_LEAST_BUDGET, min(_BUDGETS[effort], cap // 2))
        notes.append(
            tr("The reasoning effort “{effort}” is sent as a budget of {n:,} tokens.", effort=effort, n=budget)
        )
        template = template.replace('"$budget"', str(budget))
    elif able.reasoning_on and "$effort" not in template.lower():
        notes.append(tr("The reasoning of {model} is only switched on; it takes no effort.", model=model))
    return effort, json.loads(template.replace("$effort", effort).replace("$EFFORT", effort.upper()))
