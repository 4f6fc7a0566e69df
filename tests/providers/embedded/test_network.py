"""The converted network and its cache, on the tiny model."""

from dataclasses import replace

import numpy as np
import pytest

from tests.providers.embedded import tiny_model
from tests.providers.embedded.asking import MODEL, body, is_text, says, text_of
from workbench.core.chunks import Finish, Usage
from workbench.providers.embedded.catalogue import GRAPH, embedded_models
from workbench.providers.embedded.request import read_request
from workbench.providers.embedded.worker.conversion import convert
from workbench.providers.embedded.worker.decoder import Decoder
from workbench.providers.embedded.worker.generation import ChatModel
from workbench.providers.embedded.worker.prompt_cache import PromptCache

FIRST, SECOND, THIRD = ([5, 6, 7, *range(start, start + 50)] for start in (10, 70, 130))


@pytest.fixture
def converted(tiny_files, tmp_path):
    def at(bits=8):
        for name, data in tiny_files.items():
            (tmp_path / name).write_bytes(data)
        convert(tmp_path, tmp_path, bits, lambda done, total: None)
        return tmp_path

    return at


def reference_logits(tokens):
    """Llama, written out in numpy without a cache or quantisation."""
    weights, count = tiny_model.weights(), len(tokens)
    angles = np.outer(np.arange(count), tiny_model.CONFIG["rope_theta"] ** -(np.arange(8) / 8))

    def normalised(state, name):
        return state / np.sqrt((state**2).mean(-1, keepdims=True) + 1e-5) * weights[name]

    def rotated(heads):
        turned = (heads[..., :8] + 1j * heads[..., 8:]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], -1)

    state = weights["embed_tokens"][tokens]
    for layer in ("layers.0.", "layers.1."):
        seen = normalised(state, layer + "input_layernorm")
        query, key, value = (
            (seen @ weights[f"{layer}self_attn.{part}_proj"].T).reshape(count, -1, 16).swapaxes(0, 1) for part in "qkv"
        )
        scores = np.tril(np.exp(rotated(query) @ rotated(key).repeat(2, 0).swapaxes(1, 2) / 4))
        attended = (scores / scores.sum(-1, keepdims=True)) @ value.repeat(2, 0)
        state = state + attended.swapaxes(0, 1).reshape(count, -1) @ weights[layer + "self_attn.o_proj"].T
        seen = normalised(state, layer + "post_attention_layernorm")
        gate, up = (seen @ weights[f"{layer}mlp.{part}_proj"].T for part in ("gate", "up"))
        state = state + (gate / (1 + np.exp(-gate)) * up) @ weights[layer + "mlp.down_proj"].T
    return normalised(state[-1], "norm") @ weights["embed_tokens"].T


def read(cache, decoder, tokens):
    reused = cache.resume(tokens)
    if rest := tokens[reused:]:
        decoder.read(rest)
    return reused


@pytest.mark.parametrize(("bits", "least_correlation"), [(8, 0.995), (4, 0.8)])
def test_the_graph_computes_llama(converted, bits, least_correlation):
    decoder = Decoder(converted(bits) / GRAPH)
    tokens = FIRST * 10  # long enough for the buffer to grow
    decoder.read(tokens[:500])
    decoder.read(tokens[500:-1])
    assert np.corrcoef(decoder.step(tokens[-1]), reference_logits(tokens))[0, 1] > least_correlation


def test_prompts_that_take_turns_are_each_reused(converted):
    decoder = Decoder(converted() / GRAPH)
    cache = PromptCache(decoder)
    prompts = (FIRST, SECOND, FIRST, [*SECOND[:40], 9, 9], THIRD)
    assert [read(cache, decoder, tokens) for tokens in prompts] == [0, 3, 53, 40, 3]


def test_the_oldest_prompt_is_forgotten_when_the_budget_is_spent(converted):
    decoder = Decoder(converted() / GRAPH)
    decoder.read(FIRST)
    cache = PromptCache(decoder, budget_bytes=decoder.state().nbytes)
    assert [read(cache, decoder, tokens) for tokens in (SECOND, THIRD, SECOND, FIRST)] == [3, 3, 53, 3]


@pytest.mark.parametrize("known", [20, 52, 53])
def test_reuse_changes_no_bit_of_the_result(converted, known):
    graph = converted() / GRAPH
    fresh, used = Decoder(graph), Decoder(graph)
    fresh.read(FIRST)
    cache = PromptCache(used)
    for tokens in (FIRST[:known] + THIRD, SECOND):
        read(cache, used, tokens)
    assert read(cache, used, FIRST) == known
    assert np.array_equal(used.step(9), fresh.step(9))


def test_an_answer_without_a_limit_ends_when_the_context_is_full(converted):
    model = replace(embedded_models()[MODEL], context_size=100)
    request, _ = read_request(body(max_tokens=None), model)
    *_, usage, finish = ChatModel(model, converted()).answer(request, lambda: False)
    assert (usage, finish) == (Usage(62, 38), Finish("length"))


def test_nothing_is_written_after_a_cancellation(converted):
    model = embedded_models()[MODEL]
    request, _ = read_request(body(), model)
    chunks = []
    for chunk in ChatModel(model, converted()).answer(request, lambda: any(map(is_text, chunks))):
        chunks.append(chunk)
    assert [type(chunk).__name__ for chunk in chunks] == ["Sent", "TextDelta"]


def test_an_earlier_answer_is_read_afresh_so_that_seeds_hold(converted):
    model = embedded_models()[MODEL]
    chat = ChatModel(model, converted())
    first = list(chat.answer(read_request(body("Hello" * 5), model)[0], lambda: False))
    second = chat.answer(read_request(body("Hello" * 5, prefix=text_of(first)), model)[0], lambda: False)
    assert next(filter(says("Reading"), second)).done == first[-2].input_tokens - 1
