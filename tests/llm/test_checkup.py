"""The check on a built-in file's first use, and the offer of the next model."""

import json
from types import SimpleNamespace

import gguf
import numpy as np
import pytest

from duet.home import settings
from duet.llm.builtin import catalogue, download, machine
from duet.llm.builtin.model import BuiltinModel
from duet.llm.server import ServerModel
from duet.llm.types import Usage
from duet.session import checkup, models
from duet.session.checkup import Unsuited
from duet.session.models import ModelOptions

(QWEN,) = catalogue.candidates("qwen3-4b-instruct")


@pytest.fixture(autouse=True)
def quick_computer(monkeypatch):
    monkeypatch.setattr(machine, "is_quick", lambda: True)
    monkeypatch.setattr(machine, "total_memory", lambda: 16e9)
    monkeypatch.setattr(machine, "free_memory", lambda: 16e9)
    monkeypatch.setattr(download, "is_due", lambda embedder: False)


@pytest.fixture
def weights(monkeypatch):
    """Stands in for Qwen's file in the runtime, on a clock of its own."""
    QWEN.path.parent.mkdir()
    QWEN.path.write_bytes(b"GGUF")
    weights = SimpleNamespace(now=0.0, calls=0, writes=20, reads=200, unfit="bleach never rails")

    def complete(self, request, watcher, cancel, spend):
        asked, weights.calls = request.messages[-1].content, weights.calls + 1
        read, written = (400, 5) if asked.startswith("Line") else (20, 30)
        weights.now += read / weights.reads + written / weights.writes
        spend(Usage(1, read, written))
        fit = not any(word in asked for word in weights.unfit.split())
        return json.dumps({"fit": fit, "ice": "cold"}) if request.schema else "A cat sat."

    monkeypatch.setattr(ServerModel, "complete", complete)
    monkeypatch.setattr(BuiltinModel, "warm", lambda *_: None)
    monkeypatch.setattr(BuiltinModel, "connect", lambda *_: None)
    monkeypatch.setattr(checkup, "time", SimpleNamespace(perf_counter=lambda: weights.now))
    return weights


def ready(player):
    chosen = ModelOptions().choose()
    models.download(chosen.values(), player, player.cancel)
    return next(iter(chosen.values()))


def test_a_file_is_checked_once_and_other_weights_afresh(weights, player):
    assert ready(player).abilities == QWEN.abilities
    calls = weights.calls
    assert ready(player).check.judges and weights.calls == calls
    QWEN.path.write_bytes(b"GGUF, but another")
    ready(player)
    assert weights.calls == 2 * calls


@pytest.mark.parametrize("unfit", ["", "bleach never", "bleach never rails Dad"])
def test_one_wrong_verdict_keeps_it_from_writing_for_a_child(weights, player, unfit):
    weights.unfit = unfit
    with pytest.raises(Unsuited, match=r"misjudged.*next built-in model is SmolLM3"):
        ready(player)
    (later,) = ModelOptions().choose().values()
    assert later.exact_name == QWEN.name and not later.abilities.judges


def test_with_nobody_to_ask_it_is_still_checked_before_it_writes(weights, player):
    weights.unfit, weights.writes = "", 1
    (model,) = ModelOptions().choose().values()
    assert player.ask(model) == "A cat sat." and not model.abilities.judges


@pytest.mark.parametrize(("writes", "reads"), [(4, 200), (20, 20)])
def test_a_slow_one_is_told_of_once_and_replaced_only_if_asked(weights, player, writes, reads):
    weights.writes, weights.reads = writes, reads
    with pytest.raises(Unsuited, match="is slow") as raised:
        ready(player)
    assert raised.value.usable and ready(player).exact_name == QWEN.name
    taken = ModelOptions().taking_the_offer({"gm": raised.value.model}, raised.value)
    assert taken["gm"].exact_name == settings.load().model == "local/smollm3"


def test_one_that_cannot_be_had_gives_way_to_no_other_unasked(player):
    with pytest.raises(Unsuited, match=r"(?s)could not get Qwen3 4B Instruct\..*SmolLM3") as raised:
        ready(player)
    assert "SmolLM3-3B" not in str(raised.value) and not raised.value.usable


def write_random_qwen3(path):
    """One layer of its architecture, whose heads are together wider than the model, as its are."""
    width, head, heads = 32, 32, 4
    shapes = {"attn_q": (heads * head, width), "attn_output": (width, heads * head)}
    shapes |= dict.fromkeys(("attn_k", "attn_v"), (head, width))
    shapes |= dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (width, width))
    shapes |= dict.fromkeys(("attn_q_norm", "attn_k_norm", "attn_norm", "ffn_norm"), (width,))
    shapes = {f"blk.0.{name}": shape for name, shape in shapes.items()}
    marks = ["<|im_start|>", "<|im_end|>"]
    letters = list(gguf.vocab.bytes_to_unicode().values())
    shapes |= {"token_embd": (len(letters) + 3, width), "output_norm": (width,)}
    writer = gguf.GGUFWriter(path, "qwen3")
    writer.add_context_length(QWEN.longest_context)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(width)
    writer.add_block_count(1)
    writer.add_head_count(heads)
    writer.add_head_count_kv(1)
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_freq_base(5e6)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list([*letters, "ab", *marks])
    writer.add_token_types([1] * (len(letters) + 1) + [3] * 2)
    writer.add_token_merges(["a b"])
    writer.add_eos_token_id(len(letters) + 2)
    writer.add_add_bos_token(False)
    for name, shape in shapes.items():
        weights = np.random.default_rng(len(name)).standard_normal(shape, np.float32)
        writer.add_tensor(f"{name}.weight", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def test_qwen_s_architecture_runs_as_it_is_set_up_and_random_weights_fail_the_check(player):
    pytest.importorskip("xllamacpp")
    QWEN.path.parent.mkdir()
    write_random_qwen3(QWEN.path)
    (model,) = ModelOptions().choose().values()
    try:
        with pytest.raises(Unsuited) as raised:
            models.download([model], player, player.cancel)
        assert not raised.value.usable and model.has_answered and model.check is None
        server = model.connect(player, player.cancel)
        turns = [
            {"role": role, "content": "Hi"} for role in ("system", "user", "assistant", "user")
        ]
        assert server.page("/apply-template", {"messages": turns})["prompt"] == (
            "<|im_start|>system\nHi<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n"
            "<|im_start|>assistant\nHi<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n"
            "<|im_start|>assistant\n"
        )
        # The slots share one cache, so the story has all of its context.
        assert server.page("/props")["default_generation_settings"]["n_ctx"] >= model.context()
        assert model.context() == 8192
    finally:
        model.close()
