"""Estimates token counts without a vocabulary. Show the result with ≈."""

import math
import re
from functools import lru_cache

ASCII_TOKEN = re.compile(r" ?[A-Za-z]{1,10}|[0-9]{1,3}| ?[!-/:-@\[-`{-~]{1,3}\n*|\s+")
TOKENS_PER_OTHER_CHARACTER = 0.8
_SAMPLES, _SAMPLE_SIZE = 16, 1000


def estimate_tokens(text: str) -> int:
    if len(text) <= _SAMPLES * _SAMPLE_SIZE:
        return _count(text)
    # Counting megabytes would hold the interpreter, and so the window, for a noticeable time.
    step = len(text) // _SAMPLES
    sample = "".join(text[index * step : index * step + _SAMPLE_SIZE] for index in range(_SAMPLES))
    return round(_count(sample) * len(text) / len(sample))


@lru_cache(maxsize=1024)
def _count(text: str) -> int:
    others = len(text) - len(text.encode("ascii", "ignore"))
    return len(ASCII_TOKEN.findall(text)) + math.ceil(others * TOKENS_PER_OTHER_CHARACTER)
