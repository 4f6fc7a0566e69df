"""Lays an answer out as styled text: its prefix, its tokens by how sure the model was, and its tool calls."""

import math
from collections.abc import Iterator

from workbench.core.answer import Answer, Token
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.ui.widgets.styled_text import Piece, Style

_LONGEST_RESULT = 2000
_MOST_SKIPPED = 16  # characters that no token accounts for, as when one is split into bytes


def placed_tokens(answer: Answer) -> dict[int, Token]:
    """By where each starts in the text. Tokens that are not in it, such as those of reasoning, are left out."""
    placed, at = {}, answer.prefix_length
    for token in _after_reasoning(answer):
        skipped = answer.text[at : at + _MOST_SKIPPED + len(token.token)].find(token.token) if token.token else -1
        if skipped == 0 or (skipped > 0 and not answer.text[at : at + skipped].isascii()):
            placed[at + skipped] = token
            at += skipped + len(token.token)
    return placed


def _after_reasoning(answer: Answer) -> Iterator[Token]:
    """Some servers give the odds of the reasoning too, in which the answer's own words may occur."""
    spelt, skipped = "".join(token.token for token in answer.tokens), 0
    if reasoning := answer.reasoning.strip():
        ends = (
            spelt.find(mark) + len(mark) for mark in ("</think>", reasoning) if mark in spelt.removesuffix(answer.text)
        )
        skipped = next(ends, 0)
    for token in answer.tokens:
        if skipped <= 0:
            yield token
        skipped -= len(token.token)


def answer_pieces(answer: Answer) -> Iterator[Piece]:
    """In the order in which it happened. A token's `offset` is its place in the answer's text."""
    for call in (call for call in answer.tool_calls if call.result is not None):
        yield Piece(tr("Tool call:") + " ", "quiet", offset=-1)
        yield Piece(f"{call.name}({format_json(call.arguments, indent=None)})", offset=-1)
        yield Piece(f"\n→ {(call.result or '')[:_LONGEST_RESULT]}\n\n", "quiet", offset=-1)
    done = answer.prefix_length
    yield Piece(answer.text[:done], tint="prefix", offset=-1)
    for start, token in placed_tokens(answer).items():
        yield Piece(answer.text[done:start], offset=-1)
        yield Piece(token.token, _style(token), offset=start)
        done = start + len(token.token)
    yield Piece(answer.text[done:], offset=-1)
    for index, call in enumerate(call for call in answer.tool_calls if call.result is None):
        yield Piece("\n\n" * bool(index or answer.text) + tr("Tool call, not run:") + "\n", "quiet")
        yield Piece(f"{call.name}({format_json(call.arguments, indent=None)})")
    for name, text in (answer.desk or {}).items():
        yield from (Piece("\n\n" + tr("On the final desk, {name}:", name=name) + "\n", "quiet"), Piece(text))


def comparable_text(answer: Answer) -> str:
    """With its tool calls and its desk, which may be all that differs."""
    return "".join(piece.text for piece in answer_pieces(answer))


def describe_odds(token: str, logprob: float) -> str:
    shown = token.replace(" ", "␣").replace("\n", "⏎").replace("\t", "⇥") or "∅"
    return f"{shown}\t{math.exp(logprob):.1%}"


def _style(token: Token) -> Style:
    probability = math.exp(token.logprob)
    return "sure" if probability >= 0.9 else "unsure" if probability >= 0.5 else "doubtful"
