"""Turns SmolLM2's checkpoint, a Llama with tied embeddings, into a quantised ONNX graph.

Inputs: `tokens` (the new ones), `length` (of the whole sequence, with them), and `past.N` for the keys and the
values of each layer. Outputs: `logits` (after the last token), and `present.N`.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from workbench.providers.embedded.catalogue import GRAPH, GRAPH_DATA
from workbench.providers.embedded.worker.graph import MICROSOFT, GraphWriter
from workbench.providers.embedded.worker.weights import BLOCK_SIZE, Checkpoint, Floats, quantised

CONFIG, WEIGHTS = "config.json", "model.safetensors"

_INT8_ARITHMETIC = 4  # MatMulNBits's fastest accuracy level


def convert(source: Path, target: Path, bits: int, progress: Callable[[int, int], None]) -> None:
    config = json.loads((source / CONFIG).read_bytes())
    layers = config["num_hidden_layers"]
    steps = layers + 1
    progress(0, steps)
    with (target / GRAPH_DATA).open("wb") as data:
        graph = GraphWriter(data)
        llama = _Llama(graph, config, Checkpoint(source / WEIGHTS), bits)
        state = llama.embedding()
        for layer in range(layers):
            state = graph.node("Add", state, llama.attention(state, layer))
            state = graph.node("Add", state, llama.feed_forward(state, layer))
            progress(layer + 1, steps)
        llama.logits(state)
    graph.save(target / GRAPH)
    progress(steps, steps)


class _Llama:
    def __init__(self, graph: GraphWriter, config: dict[str, Any], checkpoint: Checkpoint, bits: int) -> None:
        self._graph, self._config, self._checkpoint, self._bits = graph, config, checkpoint, bits
        self._head_size = config["hidden_size"] // config["num_attention_heads"]
        self._tokens = graph.input("tokens", TensorProto.INT64, [1, "new"])
        self._length = graph.input("length", TensorProto.INT32, [1])
        self._last_position = graph.node("Sub", self._length, graph.constant(np.array([1], np.int32)))
        frequencies = float(config["rope_theta"]) ** -(np.arange(0, self._head_size, 2) / self._head_size)
        angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
        self._rotation = [graph.constant(table.astype(np.float32)) for table in (np.cos(angles), np.sin(angles))]

    def embedding(self) -> str:
        table = self._graph.constant(self._weight("embed_tokens").astype(np.float16))
        return self._graph.node("Cast", self._graph.node("Gather", table, self._tokens), to=TensorProto.FLOAT)

    def attention(self, state: str, layer: int) -> str:
        graph, heads = self._graph, self._config["num_key_value_heads"]
        shape, slots = [1, heads, "capacity", self._head_size], (2 * layer, 2 * layer + 1)
        projection = np.concatenate([self._weight(f"layers.{layer}.self_attn.{part}_proj") for part in "qkv"])
        attended = graph.node(
            "GroupQueryAttention",
            self._linear(self._normalised(state, f"layers.{layer}.input_layernorm"), projection),
            "",  # the keys and
            "",  # the values are packed with the queries
            *(graph.input(f"past.{slot}", TensorProto.FLOAT, shape) for slot in slots),
            self._last_position,
            self._length,
            *self._rotation,
            more_outputs=[graph.output(f"present.{slot}", TensorProto.FLOAT, shape) for slot in slots],
            domain=MICROSOFT,
            num_heads=self._config["num_attention_heads"],
            kv_num_heads=heads,
            do_rotary=1,
        )
        return self._linear(attended, self._weight(f"layers.{layer}.self_attn.o_proj"))

    def feed_forward(self, state: str, layer: int) -> str:
        graph = self._graph
        normalised = self._normalised(state, f"layers.{layer}.post_attention_layernorm")
        gate = self._linear(normalised, self._weight(f"layers.{layer}.mlp.gate_proj"))
        opened = graph.node("Mul", gate, graph.node("Sigmoid", gate))
        raised = self._linear(normalised, self._weight(f"layers.{layer}.mlp.up_proj"))
        return self._linear(graph.node("Mul", opened, raised), self._weight(f"layers.{layer}.mlp.down_proj"))

    def logits(self, state: str) -> None:
        graph = self._graph
        last = graph.node("Gather", state, graph.constant(np.array([-1], np.int64)), axis=1)
        logits = self._linear(self._normalised(last, "norm"), self._weight("embed_tokens"))
        graph.assign(graph.output("logits", TensorProto.FLOAT, [1, 1, self._config["vocab_size"]]), logits)

    def _normalised(self, state: str, name: str) -> str:
        scale, epsilon = self._graph.constant(self._weight(name)), self._config["rms_norm_eps"]
        return self._graph.node("SimplifiedLayerNormalization", state, scale, epsilon=epsilon, axis=-1)

    def _linear(self, state: str, matrix: Floats) -> str:
        levels, scales = quantised(matrix, self._bits)
        return self._graph.node(
            "MatMulNBits",
            state,
            self._graph.constant(levels),
            self._graph.constant(scales),
            domain=MICROSOFT,
            N=matrix.shape[0],
            K=matrix.shape[1],
            bits=self._bits,
            block_size=BLOCK_SIZE,
            accuracy_level=_INT8_ARITHMETIC,
        )

    def _weight(self, name: str) -> Floats:
        return self._checkpoint[f"model.{name}.weight"]
