"""Turns a SmolLM2 checkpoint (safetensors) into the GGUF file that the runtime reads."""

import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]


def convert(source: Path, target: Path, quantisation: str, tick: Callable[[float], None]) -> None:
    """Write `target` from the checkpoint in `source`, reporting the share done to `tick`."""
    config = _read_json(source / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, source, config)

    checkpoint = source / "model.safetensors"
    with checkpoint.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
    header.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for done, (name, entry) in enumerate(header.items()):
        begin, end = entry["data_offsets"]
        halves = np.fromfile(checkpoint, "<u2", (end - begin) // 2, offset=8 + header_size + begin)
        # A bfloat16 is the top half of a float32.
        weights = (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
        if "q_proj" in name:
            weights = _interleave(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = _interleave(weights, config["num_key_value_heads"])
        new_name = str(names.get_name(name, try_suffixes=(".weight",)))
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            # The embedding is also the output layer, where lost precision costs the most.
            kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in name else quantisation]
            writer.add_tensor(new_name, gguf.quants.quantize(weights, kind), raw_dtype=kind)
        tick(done / len(header))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _interleave(weights: Weights, heads: int) -> Weights:
    """Reorder rows for llama.cpp, whose rotary embedding pairs neighbours instead of halves."""
    by_head = weights.reshape(heads, 2, weights.shape[0] // heads // 2, -1)
    return by_head.swapaxes(1, 2).reshape(weights.shape)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])
