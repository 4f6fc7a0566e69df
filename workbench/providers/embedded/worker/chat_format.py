"""Turns messages into tokens, as SmolLM2's chat template does."""

from collections.abc import Iterable
from pathlib import Path

from tokenizers import Tokenizer

from workbench.providers.embedded.request import Turn


class ChatFormat:
    """The template's text is never built: only this class can write the tokens that open and close a message."""

    def __init__(self, tokenizer_file: Path) -> None:
        self.tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        special = {token.content: number for number, token in self.tokenizer.added_tokens.items()}
        self._open, self._close = special["<|im_start|>"], special["<|im_end|>"]
        self.end_tokens = frozenset((self._open, self._close, special["<|endoftext|>"]))

    def encode(self, turns: Iterable[Turn], prefix: str) -> list[int]:
        tokens: list[int] = []
        for role, text in turns:
            tokens += [self._open, *self._plain(f"{role}\n{text}"), self._close, *self._plain("\n")]
        return [*tokens, self._open, *self._plain(f"assistant\n{prefix}")]

    def _plain(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)
