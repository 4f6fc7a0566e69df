"""Ranks examples by how useful they are for one input."""

import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from workbench.core.tokens import estimate_tokens
from workbench.project.blocks import Example, Selection

Likeness = Callable[[int, int], float]  # of two texts by their index; the input's is -1

_USUAL_COUNT = 4
_NOVELTY = 0.5  # how much a diverse choice weighs being unlike the chosen, against being like the input
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")


def chosen(examples: Sequence[Example], query: str, rule: Selection, vectors: list[list[float]] | None) -> list[int]:
    """The most useful first. `vectors` are those of the inputs and then the query; without them, words are compared."""
    like = _by_words(tuple(each.input for each in examples), query) if vectors is None else _by_vectors(vectors)
    waiting = list(range(len(examples)))
    if rule.by == "random":
        waiting.sort(key=lambda at: hashlib.sha256(ascii([rule.seed, query, examples[at].input]).encode()).digest())
    near = {at: like(at, -1) for at in waiting} if rule.by in ("similar", "diverse") else {}
    waiting.sort(key=lambda at: -near.get(at, 0))
    most, room = rule.count or (len(waiting) if rule.tokens else _USUAL_COUNT), rule.tokens or math.inf
    taken: list[int] = []
    overlap = dict.fromkeys(waiting, 0.0)  # with the most alike of those taken
    while waiting and len(taken) < most:
        best = (
            max(waiting, key=lambda at: (1 - _NOVELTY) * near[at] - _NOVELTY * overlap[at])
            if rule.by == "diverse"
            else waiting[0]
        )
        waiting.remove(best)
        if (size := estimate_tokens(examples[best].input) + estimate_tokens(examples[best].output)) <= room:
            taken.append(best)
            room -= size
            overlap = {at: max(overlap[at], like(at, best)) for at in waiting} if rule.by == "diverse" else overlap
    return taken


def _by_vectors(vectors: list[list[float]]) -> Likeness:
    return lambda one, other: sum(a * b for a, b in zip(vectors[one], vectors[other], strict=True))


def _by_words(texts: tuple[str, ...], query: str) -> Likeness:
    """The cosine of TF-IDF weights."""
    rarity, known = _index(texts)
    weights = [*known, _weights(_terms(query), rarity)]
    return lambda one, other: sum(weight * weights[other].get(term, 0) for term, weight in weights[one].items())


@lru_cache(maxsize=8)
def _index(texts: tuple[str, ...]) -> tuple[dict[str, float], list[dict[str, float]]]:
    terms = [_terms(text) for text in texts]
    holders = Counter(term for each in terms for term in each)
    rarity = {term: math.log(1 + len(texts) / count) for term, count in holders.items()}
    return rarity, [_weights(each, rarity) for each in terms]


def _weights(terms: Counter[str], rarity: dict[str, float]) -> dict[str, float]:
    weights = {term: (1 + math.log(count)) * rarity[term] for term, count in terms.items() if term in rarity}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _terms(text: str) -> Counter[str]:
    """Scripts without spaces give characters and their pairs. A word also gives its start, which its forms share."""
    terms = Counter[str]()
    for word in _WORD.findall(unicodedata.normalize("NFKC", text[:20_000]).casefold()):
        if re.match(f"[{_UNSPACED}]", word):
            terms.update([*word, *(word[at : at + 2] for at in range(len(word) - 1))])
        else:
            terms.update([word, f"{word[:4]}…"] if len(word) > 3 else [word])
    return terms
