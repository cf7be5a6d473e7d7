"""Turns a checkpoint into the GGUF file that the runtime reads."""

from collections.abc import Callable
from pathlib import Path

import gguf

from duet.llm.builtin import metadata
from duet.llm.builtin.checkpoint import Checkpoint, Weights

_NEVER_QUANTISED = ("position_embd.weight", "token_types.weight")


def convert(source: Path, target: Path, quantisation: str, tick: Callable[[float], None]) -> None:
    """Write `target` from the checkpoint in `source`, reporting the share done to `tick`."""
    checkpoint = Checkpoint(source)
    config = checkpoint.config
    architecture = config["model_type"]
    writer = gguf.GGUFWriter(target, architecture)
    metadata.WRITERS[architecture](writer, checkpoint)
    layers = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[architecture.upper()], layers)
    for name, weights, share in checkpoint.tensors():
        if name.startswith("pooler."):  # A head for classifying, which embeddings do not use.
            continue
        if "q_proj" in name:
            weights = _interleave(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = _interleave(weights, config["num_key_value_heads"])
        new_name = str(names.get_name(name, try_suffixes=(".weight", ".bias")))
        if weights.ndim == 1 or new_name in _NEVER_QUANTISED:
            writer.add_tensor(new_name, weights)
        else:
            # The embedding is also the output layer, where lost precision costs the most.
            kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in name else quantisation]
            writer.add_tensor(new_name, gguf.quants.quantize(weights, kind), raw_dtype=kind)
        tick(share)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleave(weights: Weights, heads: int) -> Weights:
    """Reorder rows for llama.cpp, whose rotary embedding pairs neighbours instead of halves."""
    by_head = weights.reshape(heads, 2, weights.shape[0] // heads // 2, -1)
    return by_head.swapaxes(1, 2).reshape(weights.shape)
