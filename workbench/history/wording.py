"""Runs and totals in words, for the window and the command line alike."""

from datetime import datetime

from workbench.core.i18n import tr, trn
from workbench.core.money import money
from workbench.history.records import Summary, Totals


def when(run: Summary) -> datetime:
    return datetime.fromtimestamp(run.started).astimezone()


def outcome(run: Summary) -> str:
    """Empty for an answer that ended as it should."""
    return {
        None: tr("unfinished"),
        "length": tr("cut off"),
        "filtered": tr("refused"),
        "cancelled": tr("stopped"),
        "error": tr("failed"),
    }.get(run.finish, "")


def describe_totals(totals: Totals) -> str:
    parts = [
        trn("{n:,} call", "{n:,} calls", totals.calls),
        tr("{sent:,} → {written:,} tokens", sent=totals.input_tokens, written=totals.output_tokens),
    ]
    if totals.dollars or not totals.unpriced_calls:
        parts.append(money(totals.dollars))
    if totals.unpriced_calls:
        parts.append(trn("{n:,} call at an unknown cost", "{n:,} calls at an unknown cost", totals.unpriced_calls))
    return " · ".join(parts)
