"""An answer's figures in words."""

from workbench.core.answer import Answer
from workbench.core.i18n import tr, trn
from workbench.core.money import money
from workbench.core.tokens import estimate_tokens


def describe(answer: Answer, *, brief: bool = False) -> list[str]:
    """Brief figures leave out their words, for a narrow column."""
    figures = []
    if answer.timing.first_token is not None:
        seconds = answer.timing.first_token
        figures.append(tr("{seconds:.2f} s", seconds=seconds) if brief else describe_first_token(seconds))
    reported = answer.usage.output_tokens
    written = answer.reasoning + answer.text[answer.prefix_length :]
    tokens, about = (estimate_tokens(written), "≈") if reported is None else (reported, "")
    if speed := _tokens_per_second(answer, tokens):
        figures.append(tr("{about}{speed:,.0f} tok/s", about=about, speed=speed))
    if answer.usage.input_tokens is not None:
        counts = f"{answer.usage.input_tokens:,} → {about}{tokens:,}"
        figures.append(counts if brief else tr("{counts} tokens", counts=counts))
    elif tokens:
        figures.append(trn("{about}{n:,} token", "{about}{n:,} tokens", tokens, about=about))
    if answer.cost or (tokens and answer.finish != "cancelled"):
        figures.append(tr("cost unknown") if answer.cost is None else money(answer.cost))
    return figures


def describe_first_token(seconds: float) -> str:
    return tr("first token {seconds:.2f} s", seconds=seconds)


def _tokens_per_second(answer: Answer, tokens: int) -> float | None:
    first, last = answer.timing.first_token, answer.timing.last_token
    # An answer that arrived in one piece says nothing about speed.
    if first is None or last is None or tokens < 2 or last - first < 0.01:
        return None
    return (tokens - 1) / (last - first)
