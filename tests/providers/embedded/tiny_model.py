"""A model with SmolLM2's architecture and random weights, small enough to download and convert in a moment."""

import json

import numpy as np

SPECIAL_TOKENS = ("<|endoftext|>", "<|im_start|>", "<|im_end|>")
CONFIG = {
    "hidden_size": 64,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 8192,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100000,
    "vocab_size": len(SPECIAL_TOKENS) + 256,
}
_LAYER_SHAPES = {
    "input_layernorm": (64,),
    "post_attention_layernorm": (64,),
    "self_attn.q_proj": (64, 64),
    "self_attn.k_proj": (32, 64),
    "self_attn.v_proj": (32, 64),
    "self_attn.o_proj": (64, 64),
    "mlp.gate_proj": (128, 64),
    "mlp.up_proj": (128, 64),
    "mlp.down_proj": (64, 128),
}


def weights():
    random = np.random.default_rng(0)
    shapes = {"embed_tokens": (CONFIG["vocab_size"], 64), "norm": (64,)}
    for layer in range(CONFIG["num_hidden_layers"]):
        shapes |= {f"layers.{layer}.{name}": shape for name, shape in _LAYER_SHAPES.items()}
    tensors = {
        name: random.normal(1 if len(shape) == 1 else 0, 0.15, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    # Only visible ASCII is ever the likeliest, so a greedy answer is text and does not end by itself.
    tensors["embed_tokens"][: len(SPECIAL_TOKENS)] = 0
    tensors["embed_tokens"][len(SPECIAL_TOKENS) + len(range(33, 127)) :] = 0
    return tensors


def files():
    return {
        "config.json": json.dumps(CONFIG).encode(),
        "tokenizer.json": json.dumps(_tokenizer()).encode(),
        "model.safetensors": _safetensors(weights()),
    }


def _safetensors(tensors):
    index, data = {}, b""
    for name, tensor in tensors.items():
        raw = (tensor.view(np.uint32) >> 16).astype("<u2").tobytes()
        place = [len(data), len(data) + len(raw)]
        index[f"model.{name}.weight"] = {"dtype": "BF16", "shape": tensor.shape, "data_offsets": place}
        data += raw
    header = json.dumps(index).encode()
    return len(header).to_bytes(8, "little") + header + data


def _tokenizer():
    """One token for each byte, under the names that byte-level BPE gives them."""
    alphabet = map(chr, [*range(33, 127), *range(161, 173), *range(174, 324)])
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    vocabulary = {token: number for number, token in enumerate([*SPECIAL_TOKENS, *alphabet])}
    return {
        "version": "1.0",
        "added_tokens": [{"id": vocabulary[token], "content": token, **flags} for token in SPECIAL_TOKENS],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
    }
