"""What a GGUF file must say of a model's shape and tokenizer, for each architecture."""

from collections.abc import Callable

import gguf

from duet.llm.builtin.checkpoint import Checkpoint


def _shape(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    config = checkpoint.config
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _decoder(writer: gguf.GGUFWriter, checkpoint: Checkpoint, word_splitter: str) -> None:
    _shape(writer, checkpoint)
    config = checkpoint.config
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])

    tokenizer = checkpoint.json("tokenizer.json")
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(word_splitter)
    _vocabulary(writer, checkpoint, str)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := checkpoint.json("tokenizer_config.json").get("chat_template"):
        writer.add_chat_template(template)


def _bert(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    _shape(writer, checkpoint)
    writer.add_layer_norm_eps(checkpoint.config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(checkpoint.config["type_vocab_size"])
    # WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
    _vocabulary(writer, checkpoint, lambda piece: piece[2:] if piece[:2] == "##" else f"▁{piece}")


def _vocabulary(
    writer: gguf.GGUFWriter, checkpoint: Checkpoint, respell: Callable[[str], str]
) -> None:
    tokenizer, kinds = checkpoint.json("tokenizer.json"), gguf.TokenType
    tokens = {n: (respell(text), kinds.NORMAL) for text, n in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = kinds.CONTROL if added["special"] else kinds.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_token_list([tokens[n][0] for n in range(len(tokens))])
    writer.add_token_types([tokens[n][1] for n in range(len(tokens))])


WRITERS: dict[str, Callable[[gguf.GGUFWriter, Checkpoint], None]] = {
    "llama": lambda writer, checkpoint: _decoder(writer, checkpoint, "smollm"),
    "smollm3": lambda writer, checkpoint: _decoder(writer, checkpoint, "llama-bpe"),
    "bert": _bert,
}
"""By the checkpoint's `model_type`, which for these is llama.cpp's name too."""
