"""Token healing: lets the model choose again the token in which a prefix ends.

A space usually belongs to the next word's token, and a line break to that of the indent. A prefix that ends in one,
or inside a word, would give the model a sequence that it has hardly ever seen. So the last token is taken off the
prompt, and the answer is made to begin with the same text.
"""

import numpy as np
from tokenizers import CompiledTokenizer

from workbench.providers.embedded.worker.weights import Floats


class Healer:
    def __init__(self, tokenizer: CompiledTokenizer) -> None:
        # Special tokens decode to nothing, so they never match.
        self._texts = [tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())]

    def loose_end(self, last_token: int) -> str:
        """The text to choose again. Beyond ASCII a token may hold part of a character, and is left as it is."""
        text = self._texts[last_token]
        return text if text.isascii() else ""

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
