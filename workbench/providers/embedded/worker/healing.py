"""Token healing: lets the model choose again the token in which a prefix ends.

A space usually belongs to the next word's token, and a line break to that of the indent. A prefix that ends in one
would give the model a sequence that it has hardly ever seen. So that token is taken off the prompt, and the answer
is made to begin with the same text.
"""

import numpy as np
from tokenizers import CompiledTokenizer

from workbench.providers.embedded.worker.weights import Floats


class Healer:
    def __init__(self, tokenizer: CompiledTokenizer) -> None:
        # Special tokens decode to nothing, so they never match.
        self._texts = [tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())]

    def loose_end(self, last_token: int) -> str:
        """The token's text if it should be chosen again, or else nothing."""
        text = self._texts[last_token]
        return text if text.isascii() and not text[-1:].isalnum() else ""

    def restricted(self, logits: Floats, owed: str) -> Floats:
        """Rules out the tokens that disagree with the text that is still owed."""
        # Indentation is split before its last space, which goes with the word, so it may take several tokens.
        divisible = owed.isspace()
        allowed = [
            token
            for token, text in enumerate(self._texts)
            if text.startswith(owed) or (divisible and text and owed.startswith(text))
        ]
        result = np.full_like(logits, -np.inf)
        result[allowed] = logits[allowed]
        return result

    def still_owed(self, owed: str, token: int) -> str:
        return owed[len(self._texts[token]) :]
