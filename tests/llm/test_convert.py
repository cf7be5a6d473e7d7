"""Conversion, of a checkpoint made of a few random weights."""

import json
import struct

import gguf
import numpy as np

from duet.llm.builtin.convert import convert

CONFIG = {
    "model_type": "smollm3",
    "max_position_embeddings": 64,
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_theta": 1e4,
    "rms_norm_eps": 1e-6,
    "vocab_size": 4,
    "bos_token_id": 3,
    "eos_token_id": 3,
}
TOKENIZER = {
    "model": {"vocab": {"b": 1, "a": 0}, "merges": [["a", "b"]]},
    "added_tokens": [
        {"id": 2, "content": "<think>", "special": False},
        {"id": 3, "content": "<end>", "special": True},
    ],
}


def write_shard(path, name, weights):
    content = (weights.view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": weights.shape, "data_offsets": [0, len(content)]}
    header = json.dumps({"__metadata__": {}, name: entry}).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + content)


def test_every_shard_and_every_added_token_is_kept(tmp_path):
    for name, content in ("config", CONFIG), ("tokenizer", TOKENIZER), ("tokenizer_config", {}):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    table = np.random.default_rng(0).random((4, 32), np.float32)
    write_shard(tmp_path / "model-1.safetensors", "model.embed_tokens.weight", table)
    write_shard(tmp_path / "model-2.safetensors", "model.norm.weight", table[0])

    convert(tmp_path, tmp_path / "made.gguf", "Q4_0", lambda share: None)

    made = gguf.GGUFReader(tmp_path / "made.gguf")
    assert made.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "<think>", "<end>"]
    found = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in made.tensors}
    assert np.allclose(found["token_embd.weight"], table, atol=0.01)
    assert np.allclose(found["output_norm.weight"], table[0], atol=0.01)
