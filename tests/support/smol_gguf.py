"""Downloads a SmolLM2 Instruct model and converts it to an 8-bit GGUF file for llama-server, without PyTorch."""

import json
import tempfile
from pathlib import Path

import gguf
import numpy as np

_TOOLS = Path(__file__).resolve().parents[2] / ".tools"
_SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


class DownloadError(Exception):
    pass


def model_file(size="135M"):
    target = _TOOLS / f"smollm2-{size.lower()}-instruct-q8_0.gguf"
    if not target.exists():
        _TOOLS.mkdir(exist_ok=True)
        # Only a finished file gets the final name.
        with tempfile.TemporaryDirectory(dir=_TOOLS) as name:
            folder = Path(name)
            _download(f"HuggingFaceTB/SmolLM2-{size}-Instruct", folder)
            _convert(folder, folder / target.name)
            (folder / target.name).replace(target)
    return target


def _download(repository, folder):
    try:
        from huggingface_hub import hf_hub_download

        for name in _SOURCE_FILES:
            hf_hub_download(repository, name, local_dir=folder)
    except Exception as error:  # the hub's, its HTTP client's and the system's errors share no other base
        raise DownloadError(f"{repository} could not be downloaded: {error}") from error


def _convert(folder, target):
    config = _read_json(folder / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_architecture(writer, config)
    _add_tokenizer(writer, config, folder)
    _add_weights(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_architecture(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, config, folder):
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda entry: entry[1])]
    control_tokens = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control_tokens else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(folder / "tokenizer_config.json")["chat_template"])


def _add_weights(writer, config, path):
    gguf_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    for source_name, weights in _read_tensors(path):
        name = gguf_names.get_name(source_name.removesuffix(".weight")) + ".weight"
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = _interleave_rotary_pairs(weights, head_size)
        if weights.ndim == 1:  # llama.cpp wants the norms at full precision
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, eight_bit), raw_dtype=eight_bit)


def _interleave_rotary_pairs(weights, head_size):
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    halves = np.arange(len(weights)).reshape(-1, 2, head_size // 2)
    return weights[halves.transpose(0, 2, 1).ravel()]


def _read_tensors(path):
    """Yield the name and float32 values of each tensor in a bfloat16 safetensors file."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            data = np.frombuffer(file.read(end - start), np.uint8)
            yield name, gguf.dequantize(data, gguf.GGMLQuantizationType.BF16).reshape(entry["shape"])


def _read_json(path):
    return json.loads(path.read_bytes())


if __name__ == "__main__":
    print(model_file())
