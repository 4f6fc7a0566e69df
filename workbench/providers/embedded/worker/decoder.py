"""Runs the network over a growing sequence of tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from workbench.providers.embedded.worker.session import open_session
from workbench.providers.embedded.worker.weights import Floats

_GROWTH = 512  # tokens


class Decoder:
    """Holds the keys and values of `tokens` in one buffer, which the network extends in place."""

    def __init__(self, graph: Path) -> None:
        self._session = open_session(graph)
        self._binding = self._session.io_binding()
        past = [given for given in self._session.get_inputs() if given.name.startswith("past.")]
        _, heads, _, head_size = past[0].shape
        self._buffer: Floats = np.zeros((len(past), heads, 0, head_size), np.float32)
        shape = next(output.shape for output in self._session.get_outputs() if output.name == "logits")
        self._logits: Floats = np.zeros(shape, np.float32)
        self._binding.bind_ortvalue_output("logits", onnxruntime.OrtValue.ortvalue_from_numpy(self._logits))
        self.tokens: list[int] = []

    def read(self, tokens: Sequence[int]) -> None:
        """Append tokens of a prompt. Their state is the same to the last bit, however the prompt is divided."""
        if len(tokens) == 1 and self.tokens:  # onnxruntime rounds differently when it is given a single token
            tokens = [self.tokens.pop(), *tokens]
        self._run(tokens)

    def step(self, token: int) -> Floats:
        """Append one token, and return the logits of the next."""
        self._run([token])
        return self._logits.flatten()

    def rewind(self, length: int) -> None:
        del self.tokens[length:]

    def state(self) -> Floats:
        """A view of the keys and values of `tokens`: (slot, head, token, channel)."""
        return self._buffer[:, :, : len(self.tokens)]

    def restore(self, tokens: Sequence[int], state: Floats) -> None:
        """Go back to `tokens`, with which the sequence behind `state` began."""
        self.rewind(0)
        self._reserve(len(tokens))
        self._buffer[:, :, : len(tokens)] = state[:, :, : len(tokens)]
        self.tokens.extend(tokens)

    def _run(self, tokens: Sequence[int]) -> None:
        length = len(self.tokens) + len(tokens)
        self._reserve(length)
        new, total = np.array([tokens], np.int64), np.array([length], np.int32)
        self._binding.bind_cpu_input("tokens", new)
        self._binding.bind_cpu_input("length", total)
        self._session.run_with_iobinding(self._binding)
        self.tokens.extend(tokens)

    def _reserve(self, length: int) -> None:
        slots, heads, capacity, head_size = self._buffer.shape
        if length <= capacity:
            return
        grown = np.zeros((slots, heads, length + -length % _GROWTH, head_size), np.float32)
        grown[:, :, : len(self.tokens)] = self.state()
        self._buffer = grown
        for slot in range(slots):
            shared = onnxruntime.OrtValue.ortvalue_from_numpy(grown[slot : slot + 1])
            self._binding.bind_ortvalue_input(f"past.{slot}", shared)
            self._binding.bind_ortvalue_output(f"present.{slot}", shared)
